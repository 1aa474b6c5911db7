//! Remedies as edits of the user's own text. Each is applied, bound and planned, and offered only if it then helps.

mod adviser;
mod by_hand;
mod conditions;
mod editor;
mod fix;
mod inside;
mod joins;
mod not_exists;
mod proposal;
mod select;
#[cfg(test)]
mod tests;
mod unwrap;

pub use adviser::Adviser;
pub use fix::{Fix, TextEdit};
