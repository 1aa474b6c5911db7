//! How far the rules go. A profile sets these; a rule never asks which engine it stands for.
//!
//! Each option names the part of an engine that behaves so.

use crate::plan::{Depth, JoinKind};

#[derive(Clone, Debug)]
pub struct Options {
    /// Hive's words: "preserved row" and "null supplying" tables, "during-join" and "after-join" predicates.
    pub hive_terms: bool,
    pub push: PushOptions,
    pub narrow: NarrowOptions,
    pub infer: InferOptions,
    pub unnest: UnnestOptions,
    /// An inner join may have a condition with no equality in it. Presto and Hive make it a cross join under a filter.
    pub joins_without_equality: bool,
    /// An inner join becomes a semi join only as in Calcite's `SemiJoinRule.PROJECT`: under a select list, and on just
    /// the keys of a grouping that is its right input.
    pub semi_join_only_to_grouping: bool,
    /// A left join to an empty input is replaced by its left input. Trino, Calcite and PostgreSQL keep the join.
    pub drop_join_to_empty: bool,
    /// A join that only repeats rows is dropped even below another join. Spark's `EliminateOuterJoin` and DuckDB's
    /// `JoinElimination` look only just below the grouping.
    pub drop_joins_below_joins: bool,
}

#[derive(Clone, Debug)]
pub struct PushOptions {
    /// One volatile conjunct keeps the others of its filter in place too (Hive's `FilterPPD`).
    pub volatile_holds_whole_filter: bool,
    /// One volatile item of a select list keeps every filter above it (Spark's `PushPredicateThroughNonJoin`).
    pub volatile_holds_whole_select_list: bool,
    /// Filters pass a select list or a grouping even when they read a computed column. Hive's `ExprWalkerProcFactory`
    /// follows only columns and constants.
    pub through_computed_columns: bool,
    /// Filters pass ROLLUP and its kin, on keys that are in every set. Spark's `Expand` gives those new columns.
    pub through_grouping_sets: bool,
    /// PostgreSQL's `subquery_is_pushdown_safe` refuses EXCEPT.
    pub into_except: bool,
    /// Only what the query writes in WHERE or ON enters a grouping, a window or a set operation. MySQL's derived
    /// condition pushdown runs before any inference, and leaves HAVING alone.
    pub only_written_filters_into_blocks: bool,
    /// A condition on an outer query's column is pushed like any other. Spark's `PullupCorrelatedPredicates` has taken
    /// it out of the subquery by then.
    pub correlated_conditions: bool,
}

#[derive(Clone, Debug)]
pub struct NarrowOptions {
    /// Constants are worked out, so that `COALESCE(x, 0) > 10` rejects NULL. Calcite's `Strong`, PostgreSQL's
    /// `find_nonnullable_rels` and MySQL's `not_null_tables` only follow NULLs.
    pub by_folding: bool,
    /// The condition of a join narrows an outer join below it. Elsewhere only a filter that has reached it does.
    pub by_join_conditions: bool,
    /// A condition can narrow although it reads the other side, or a subquery. Spark's `EliminateOuterJoin` runs the
    /// condition on a row of NULLs, so it can do neither.
    pub by_open_conditions: bool,
    /// The ON of an outer join narrows one below it. DuckDB's `FilterPushdown` takes only an inner join's as filters.
    pub by_outer_on: bool,
    /// NULL is followed through named functions. Calcite's `Strong` lists only operators.
    pub by_functions: bool,
    pub by_ranges_and_lists: RangesAndLists,
    /// DuckDB's `FilterPushdown` leaves a full join alone.
    pub full_joins: bool,
}

/// Which IN lists and ranges narrow a join. Calcite's simplifier makes each a SEARCH, which `Strong` does not follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RangesAndLists {
    All,
    /// Only inference simplifies.
    Written,
    Never,
}

#[derive(Clone, Debug)]
pub struct InferOptions {
    pub across_inner_joins: Copyable,
    pub across_outer_joins: Copyable,
    /// A copy that was pushed into an outer join's input is copied on across it. Spark's `InferFiltersFromConstraints`
    /// runs once, on what each join knows from below.
    pub copies_across_outer_joins: bool,
    /// IS NOT DISTINCT FROM is an equality to copy across. Spark's `inferAdditionalConstraints` reads only `=`.
    pub across_null_safe_keys: bool,
    /// Flink and DuckDB push the outer query's filters below a subquery before its join has keys.
    pub across_subquery_joins: bool,
    pub expression_keys: ExpressionKeys,
    /// How deep in an input a condition can lie and still be copied.
    pub from_depth: Depth,
    /// An ON condition on an outer join's preserved side is copied to the other side.
    pub from_outer_on: bool,
    /// What holds of a padded side wherever it is not NULL crosses a later equality (Presto's
    /// `EffectivePredicateExtractor`).
    pub from_padded_side: bool,
    /// A constant crosses an equality of texts. MySQL's `check_simple_equality` asks the collation, whose default says
    /// no.
    pub text_constants: bool,
    /// An OR in a filter above an outer join gives a filter. Spark and Flink look only at join conditions.
    pub from_or_above_outer_joins: bool,
    /// An OR in the ON of an outer join gives a filter. In Flink and DuckDB only an inner join's does.
    pub from_or_in_outer_on: bool,
    /// An OR gives a filter to the second input too. MySQL's `make_cond_for_table` helps only tables read before the
    /// last one that the OR needs.
    pub from_or_for_both_inputs: bool,
    /// An OR gives a filter however many terms it has. Presto's `ExtractCommonPredicatesExpressionRewriter` multiplies
    /// it out only if that no more than doubles them.
    pub from_or_of_any_size: bool,
    /// Above an outer join, a branch of an OR that needs a match speaks of the other side's key too. No engine sees that.
    pub from_or_across_outer_keys: bool,
    pub constants_into_subqueries: SubqueryConstants,
    /// A constant is put into a join's inequality, and not only into an equality as by Trino's `EqualityInference`.
    pub constants_into_inequalities: bool,
}

/// Where `infer-constant` crosses the join that stands for a subquery.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubqueryConstants {
    Always,
    /// Spark's `ConstantPropagation` rewrites the correlation that EXISTS carries, and not the operand of IN.
    IntoExists,
    /// Flink's `JOIN_REDUCE_EXPRESSIONS` leaves an anti join's condition alone.
    ExceptAntiJoins,
}

/// The conditions on one key of a join that are copied to the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Copyable {
    Any,
    /// Comparisons with a constant, and BETWEEN (DuckDB's `FilterCombiner`).
    Ranges,
    /// One comparison with a constant (`FlinkFilterJoinRule`, at an outer join).
    OneComparison,
}

/// What inference does with a join key that is not a plain column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExpressionKeys {
    BothWays,
    /// Presto and Calcite compute the key below the join, so a filter on the same expression is not seen to be on it.
    OnlyReceive,
    Never,
}

#[derive(Clone, Debug)]
pub struct UnnestOptions {
    pub direct_joins: DirectJoins,
    /// Correlated conditions other than equalities become part of a join's condition. Calcite's `RelDecorrelator` and
    /// DuckDB's `Deliminator` keep the distinct outer values for those.
    pub lift_any_correlation: bool,
    pub uncorrelated_scalars: UncorrelatedScalars,
    /// An aggregate's values for an empty group come from a joined row (Trino's `PushAggregationThroughOuterJoin`).
    pub join_empty_group_row: bool,
    /// Matches are counted over an inner join where only rows with a match are kept (Trino).
    pub count_matches_by_inner_join: bool,
    /// `COUNT(*) = 0` becomes NOT EXISTS. `FlinkRewriteSubQueryRule` rewrites only `COUNT(*) > 0`.
    pub zero_count_to_not_exists: bool,
}

/// The IN and EXISTS that become semi, anti and mark joins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DirectJoins {
    All,
    /// Spark leaves an uncorrelated EXISTS as an expression.
    ExceptUncorrelatedExists,
    /// Presto's `SemiJoinNode` has one key and no other condition.
    OnlyUncorrelatedIn,
    /// `FlinkSubQueryRemoveRule`: no OR in a correlation, and every such test of the filter is a conjunct.
    OnlyPlainFilters,
    /// PostgreSQL's `pull_up_sublinks`: not in HAVING, and EXISTS only if it is correlated and has no grouping.
    OnlySublinks,
    /// MySQL's semijoin conditions: not in HAVING, and the subquery has no grouping, set operation or LIMIT.
    OnlySimpleSubqueries,
    /// DuckDB makes a mark join of each. Its `Deliminator` makes that a semi or anti join only for equalities, and an
    /// anti join only where no other condition shares the filter.
    OnlyEqualities,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UncorrelatedScalars {
    /// A cross join, if the subquery always has one row.
    CrossJoin,
    /// Calcite's `SubQueryRemoveRule` always makes a left join on TRUE.
    LeftJoin,
    Stay,
}

impl Options {
    /// Every sound move.
    pub const DEFAULT: Options = Options {
        hive_terms: false,
        push: PushOptions::ALL,
        narrow: NarrowOptions::ALL,
        infer: InferOptions::ALL,
        unnest: UnnestOptions::ALL,
        joins_without_equality: true,
        semi_join_only_to_grouping: false,
        drop_join_to_empty: true,
        drop_joins_below_joins: true,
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

impl PushOptions {
    pub const ALL: Self = Self {
        volatile_holds_whole_filter: false,
        volatile_holds_whole_select_list: false,
        through_computed_columns: true,
        through_grouping_sets: true,
        into_except: true,
        only_written_filters_into_blocks: false,
        correlated_conditions: true,
    };
}

impl NarrowOptions {
    pub const ALL: Self = Self {
        by_folding: true,
        by_join_conditions: true,
        by_open_conditions: true,
        by_outer_on: true,
        by_functions: true,
        by_ranges_and_lists: RangesAndLists::All,
        full_joins: true,
    };
}

impl InferOptions {
    pub const ALL: Self = Self {
        across_inner_joins: Copyable::Any,
        across_outer_joins: Copyable::Any,
        copies_across_outer_joins: true,
        across_null_safe_keys: true,
        across_subquery_joins: true,
        expression_keys: ExpressionKeys::BothWays,
        from_depth: Depth::Alternatives,
        from_outer_on: true,
        from_padded_side: true,
        text_constants: true,
        from_or_above_outer_joins: true,
        from_or_in_outer_on: true,
        from_or_for_both_inputs: true,
        from_or_of_any_size: true,
        from_or_across_outer_keys: true,
        constants_into_subqueries: SubqueryConstants::Always,
        constants_into_inequalities: true,
    };
}

impl UnnestOptions {
    pub const ALL: Self = Self {
        direct_joins: DirectJoins::All,
        lift_any_correlation: true,
        uncorrelated_scalars: UncorrelatedScalars::CrossJoin,
        join_empty_group_row: false,
        count_matches_by_inner_join: false,
        zero_count_to_not_exists: true,
    };
}

/// Each side of a full join is both preserved and null-supplying.
fn article(kind: JoinKind) -> &'static str {
    if kind == JoinKind::Full { "a" } else { "the" }
}
