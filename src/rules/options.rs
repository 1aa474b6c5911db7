//! How far the rules go. A profile sets these; a rule never asks which engine it stands for.

use crate::plan::JoinKind;

#[derive(Clone, Debug)]
pub struct Options {
    /// Hive's words: "preserved row" and "null supplying" tables, "during-join" and "after-join" predicates.
    pub hive_terms: bool,
    /// One volatile conjunct keeps the others of its filter in place too.
    pub volatile_holds_whole_filter: bool,
    /// Filters pass a select list even when they read a computed column.
    pub push_through_computed_columns: bool,
    /// An inner join may have a condition with no equality in it.
    pub joins_without_equality: bool,

    /// Narrowing works out constants, so that `COALESCE(x, 0) > 10` rejects NULL.
    pub narrow_by_folding: bool,
    /// A join's key narrows an outer join below it.
    pub narrow_by_join_keys: bool,
    /// A condition that also reads the preserved side can narrow.
    pub narrow_by_two_sided_conditions: bool,

    /// Inference starts from conditions inside derived tables and subqueries, and on equal columns of one input.
    pub infer_from_inside: bool,
    pub infer_across_expressions: bool,
    pub infer_across_semi_joins: bool,
    /// An ON condition on an outer join's preserved side is copied to the other side.
    pub infer_from_outer_on: bool,
    /// What holds of a padded side wherever it is not NULL crosses a later equality.
    pub infer_from_padded_side: bool,

    /// Correlated conditions other than equalities become part of a join's condition.
    pub lift_any_correlation: bool,
    /// An uncorrelated scalar subquery becomes a join too.
    pub join_uncorrelated_scalars: bool,
    /// An aggregate's values for an empty group come from a joined row, not from COALESCE.
    pub join_empty_group_row: bool,
    /// Matches are counted over an inner join where only rows with a match are kept.
    pub count_matches_by_inner_join: bool,
    /// `COUNT(*) = 0` becomes NOT EXISTS, as `COUNT(*) > 0` becomes EXISTS.
    pub zero_count_to_not_exists: bool,
    /// Only IN and EXISTS of these kinds become semi, anti and mark joins.
    pub direct_joins: DirectJoins,
    /// Only a join to a DISTINCT or GROUP BY that did not come from EXISTS becomes a semi join.
    pub semi_join_needs_grouping: bool,
    /// A left join to an empty input is replaced by its left input.
    pub drop_join_to_empty: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DirectJoins {
    All,
    /// All but an uncorrelated EXISTS, which stays an expression.
    ExceptUncorrelatedExists,
    OnlyUncorrelatedIn,
    /// IN and EXISTS with no OR in their correlation, and only if every such test of the filter is a conjunct.
    OnlyPlainFilters,
}

impl Options {
    /// Every sound move.
    pub const DEFAULT: Options = Options {
        hive_terms: false,
        volatile_holds_whole_filter: false,
        push_through_computed_columns: true,
        joins_without_equality: true,
        narrow_by_folding: true,
        narrow_by_join_keys: true,
        narrow_by_two_sided_conditions: true,
        infer_from_inside: true,
        infer_across_expressions: true,
        infer_across_semi_joins: true,
        infer_from_outer_on: true,
        infer_from_padded_side: true,
        lift_any_correlation: true,
        join_uncorrelated_scalars: true,
        join_empty_group_row: false,
        count_matches_by_inner_join: false,
        zero_count_to_not_exists: true,
        direct_joins: DirectJoins::All,
        semi_join_needs_grouping: false,
        drop_join_to_empty: true,
    };

    /// "the preserved side" of a join of this kind, in the profile's words.
    pub fn preserved(&self, kind: JoinKind) -> String {
        format!("{} {}", article(kind), if self.hive_terms { "preserved row table" } else { "preserved side" })
    }

    pub fn null_supplying(&self, kind: JoinKind) -> String {
        format!("{} {}", article(kind), if self.hive_terms { "null supplying table" } else { "null-supplying side" })
    }

    pub fn on_condition(&self) -> &'static str {
        if self.hive_terms { "a during-join predicate (ON)" } else { "an ON condition" }
    }

    pub fn where_condition(&self) -> &'static str {
        if self.hive_terms { "an after-join predicate (WHERE)" } else { "a filter after the join" }
    }
}

/// Each side of a full join is both preserved and null-supplying.
fn article(kind: JoinKind) -> &'static str {
    if kind == JoinKind::Full { "a" } else { "the" }
}
