//! What a plan needs to know of a function or operator.

/// How a function behaves. The binder puts one in each call, so that nothing after it reads a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Function {
    kind: FunctionKind,
    known: bool,
    volatile: bool,
    may_fail: bool,
    depends_on_row_order: bool,
    nulls: Nulls,
    returns: Returns,
    role: Option<Role>,
    period: Option<Period>,
}

/// A stretch of the calendar that means the same in every dialect. A week does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Period {
    Year,
    Quarter,
    Month,
    Day,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FunctionKind {
    Scalar,
    Aggregate(OnEmpty),
    /// Has a value only with OVER.
    Window,
    /// Turns one row into any number of rows.
    SetReturning,
}

/// What an aggregate gives for no rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OnEmpty {
    Null,
    Zero,
    /// Another value, or one that we do not know.
    Unknown,
}

/// What a scalar function does with a NULL argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Nulls {
    /// Any NULL argument gives NULL.
    Strict,
    /// A NULL first argument gives NULL.
    StrictInFirst,
    /// It gives its first argument that is not NULL.
    FirstNotNull,
    /// It leaves out the arguments that are NULL.
    Skipped,
    /// It may turn NULL into a value.
    Unknown,
}

/// How the type of the result follows from those of the arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Returns {
    Unknown,
    Boolean,
    Integer,
    /// A float, unless the first argument is a time.
    Float,
    Text,
    Date,
    /// A timestamp, with or without a zone.
    Time,
    /// A date or a timestamp, if an argument is one.
    TimeLikeArgument,
    /// An integer, a decimal or a double.
    Number,
    FirstArgument,
    /// The first argument's type, at least as wide as BIGINT.
    WidenedFirstArgument,
    /// The type that all the arguments convert to.
    CommonArgument,
    /// The type that all the arguments after the first convert to.
    CommonBranch,
}

/// The few functions and forms that logic must recognise, under whatever name a dialect gives them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Count,
    Sum,
    Avg,
    Min,
    Max,
    AnyValue,
    /// A column that SQLite takes from the row that has the MAX or MIN of another.
    ValueAtMax,
    ValueAtMin,
    /// GROUPING and GROUPING_ID.
    Grouping,
    RowNumber,
    Rank,
    DenseRank,
    Lag,
    Lead,
    /// FIRST_VALUE, LAST_VALUE and NTH_VALUE.
    FrameValue,
    Coalesce,
    NullIf,
    /// `IF(condition, then [, else])`.
    If,
    /// `NVL2(value, then, else)`.
    IfNotNull,
    /// `DECODE(value, search, result, ... [, default])`.
    Decode,
    ZeroIfNull,
    IsNull,
    IsNotNull,
    /// Equality under which NULL matches NULL.
    Same,
    Greatest,
    Least,
    /// `value = ANY (array)`, with any comparison.
    AnyOf,
    AllOf,
    Abs,
    /// ROUND, FLOOR and CEILING.
    Round,
    Upper,
    Lower,
    Trim,
    Length,
    Concat,
    Year,
    /// `DATE(value)`.
    ToDate,
    /// `DATE_TRUNC`, with its unit before or after its value.
    TruncateTime,
    /// `DATE_PART(unit, value)`.
    DatePart,
    /// A time plus or minus an amount, or the distance between two times.
    ShiftTime,
    /// A time as text, by a pattern.
    FormatTime,
    /// `EXTRACT(unit FROM value)`.
    Extract,
    /// `value = ANY (array)`, or `value IN UNNEST(array)`.
    Member,
    /// `STARTS_WITH(value, prefix)`.
    StartsWith,
    /// A path into a struct or an array.
    Field,
    /// MySQL's `@variable := value`.
    Assignment,
    /// `value COLLATE name`.
    Collate,
    /// A constant that SQLite converts only if it is compared with a table's column.
    TakesAffinity,
    /// SQLite's unary plus, which makes a column a computed value.
    DropsAffinity,
    /// A template's macro that could not be expanded. Its arguments are the columns that it may read.
    Macro,
    /// An operator that the plan does not model. Unlike a function, it cannot be an aggregate.
    Operator,
}

impl Function {
    /// What is assumed of a function that is not listed: a deterministic scalar that may turn NULL into a value.
    pub const UNKNOWN: Function = Function {
        kind: FunctionKind::Scalar,
        known: false,
        volatile: false,
        may_fail: false,
        depends_on_row_order: false,
        nulls: Nulls::Unknown,
        returns: Returns::Unknown,
        role: None,
        period: None,
    };
    /// A deterministic scalar that never fails, and may turn NULL into a value.
    pub const LENIENT: Function = Function { known: true, ..Function::UNKNOWN };
    /// A scalar that never fails, and gives NULL for any NULL argument.
    pub const STRICT: Function = Function::LENIENT.with_nulls(Nulls::Strict);
    /// A scalar that may fail, and gives NULL for a NULL first argument.
    pub const PARTIAL: Function = Function::LENIENT.with_nulls(Nulls::StrictInFirst).fallible();
    pub const VOLATILE: Function = Function { volatile: true, ..Function::LENIENT };
    pub const SET_RETURNING: Function = Function::LENIENT.with_kind(FunctionKind::SetReturning);

    pub const fn aggregate(on_empty: OnEmpty) -> Function {
        Function::LENIENT.with_kind(FunctionKind::Aggregate(on_empty))
    }

    pub const fn with_kind(self, kind: FunctionKind) -> Function {
        Function { kind, ..self }
    }

    pub const fn with_nulls(self, nulls: Nulls) -> Function {
        Function { nulls, ..self }
    }

    pub const fn with_role(self, role: Role) -> Function {
        Function { role: Some(role), ..self }
    }

    pub const fn returning(self, returns: Returns) -> Function {
        Function { returns, ..self }
    }

    pub const fn fallible(self) -> Function {
        Function { may_fail: true, ..self }
    }

    pub const fn infallible(self) -> Function {
        Function { may_fail: false, ..self }
    }

    pub const fn volatile(self) -> Function {
        Function { volatile: true, ..self }
    }

    /// What holds of a call that may be of either function.
    pub fn or(self, other: Function) -> Function {
        let kind = match (self.kind, other.kind) {
            (ours, theirs) if ours == theirs => ours,
            (FunctionKind::Aggregate(_), _) | (_, FunctionKind::Aggregate(_)) => {
                FunctionKind::Aggregate(OnEmpty::Unknown)
            }
            (FunctionKind::Scalar, kind) | (kind, _) => kind,
        };
        let is_strict_in_first = |nulls| matches!(nulls, Nulls::Strict | Nulls::StrictInFirst);
        let nulls = match (self.nulls, other.nulls) {
            (ours, theirs) if ours == theirs => ours,
            (ours, theirs) if is_strict_in_first(ours) && is_strict_in_first(theirs) => Nulls::StrictInFirst,
            _ => Nulls::Unknown,
        };
        Function {
            kind,
            known: self.known && other.known,
            volatile: self.volatile || other.volatile,
            may_fail: self.may_fail || other.may_fail,
            depends_on_row_order: self.depends_on_row_order || other.depends_on_row_order,
            nulls,
            returns: if self.returns == other.returns { self.returns } else { Returns::Unknown },
            role: if self.role == other.role { self.role } else { None },
            period: None,
        }
    }

    pub const fn order_dependent(self) -> Function {
        Function { depends_on_row_order: true, ..self }
    }

    /// For a call that has this word or text among its arguments, which may be a unit of time or a pattern.
    pub fn with_unit(self, word: &str) -> Function {
        let period = match (self.role, word.to_lowercase().as_str()) {
            (Some(Role::Extract | Role::DatePart | Role::TruncateTime), "year") => Period::Year,
            (Some(Role::Extract), "date") | (Some(Role::TruncateTime), "day") => Period::Day,
            (Some(Role::TruncateTime), "quarter") => Period::Quarter,
            (Some(Role::TruncateTime), "month") => Period::Month,
            (Some(Role::FormatTime), _) => match word {
                "%Y" | "YYYY" | "yyyy" => Period::Year,
                "%Y-%m" | "YYYY-MM" | "yyyy-MM" => Period::Month,
                "%Y-%m-%d" | "%F" | "%Y%m%d" | "YYYY-MM-DD" | "yyyy-MM-dd" => Period::Day,
                _ => return self,
            },
            _ => return self,
        };
        Function { period: Some(period), ..self }
    }

    /// If the call gives one value for all the times in a period, and greater values for later ones: that period.
    pub fn period(self) -> Option<Period> {
        match self.role {
            Some(Role::Year) => Some(Period::Year),
            Some(Role::ToDate) => Some(Period::Day),
            _ => self.period,
        }
    }

    pub fn is_aggregate(self) -> bool {
        self.on_empty().is_some()
    }

    /// For an aggregate: what it gives for no rows.
    pub fn on_empty(self) -> Option<OnEmpty> {
        match self.kind {
            FunctionKind::Aggregate(on_empty) => Some(on_empty),
            _ => None,
        }
    }

    /// Whether it has a value only with OVER.
    pub fn needs_window(self) -> bool {
        self.kind == FunctionKind::Window
    }

    pub fn returns_set(self) -> bool {
        self.kind == FunctionKind::SetReturning
    }

    /// False when its properties are assumed.
    pub fn is_known(self) -> bool {
        self.known
    }

    /// Whether two calls with the same arguments may give different answers.
    pub fn is_volatile(self) -> bool {
        self.volatile
    }

    /// Whether some values make it raise an error.
    pub fn may_fail(self) -> bool {
        self.may_fail
    }

    /// Whether an aggregate or window function may give another answer when tied rows arrive in another order.
    pub fn depends_on_row_order(self) -> bool {
        self.depends_on_row_order
    }

    pub fn nulls(self) -> Nulls {
        self.nulls
    }

    pub fn returns(self) -> Returns {
        self.returns
    }

    pub fn role(self) -> Option<Role> {
        self.role
    }
}
