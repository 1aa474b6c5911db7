//! The phases that profiles are made of.

use crate::rules::Stage;

/// Rules that run together until none fires.
pub struct Phase {
    pub stages: &'static [Stage],
    pub walk: Walk,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Walk {
    /// An operator before its inputs, and again whenever they change.
    Down,
    /// An operator after its inputs.
    Up,
    /// As `Down`, but inference runs only on the way down: a filter is copied while it is pushed through a join.
    Sweep,
    RootOnly,
}

pub(super) const fn down(stages: &'static [Stage]) -> Phase {
    Phase { stages, walk: Walk::Down }
}

pub(super) const fn sweep(stages: &'static [Stage]) -> Phase {
    Phase { stages, walk: Walk::Sweep }
}

pub(super) const SIMPLIFY: Phase = down(&[Stage::Simplify]);
pub(super) const UNNEST: Phase = Phase { stages: &[Stage::Unnest, Stage::UnnestScalar], walk: Walk::Up };
pub(super) const DECORRELATE: Phase = down(&[Stage::Decorrelate]);
pub(super) const LOWER: Phase = down(&[Stage::Lower]);
pub(super) const PUSH: Phase = down(&[Stage::Simplify, Stage::Push]);
pub(super) const INFER: Phase = down(&[Stage::Simplify, Stage::Push, Stage::Infer, Stage::Constants]);
pub(super) const CONSTANTS: Phase = down(&[Stage::Simplify, Stage::Push, Stage::Constants]);
pub(super) const PRUNE: Phase = Phase { stages: &[Stage::Prune], walk: Walk::RootOnly };
pub(super) const RESHAPE: Phase = down(&[Stage::Reshape, Stage::Simplify, Stage::Push, Stage::Infer, Stage::Constants]);
pub(super) const PREPARE: Phase = down(&[Stage::Prepare]);
pub(super) const INTO_SCANS: Phase = down(&[Stage::IntoScan]);
pub(super) const RUNTIME: Phase = down(&[Stage::Runtime]);
