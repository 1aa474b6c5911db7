//! What each operator means in the input's dialect, in terms of what the embedded SQLite can compute.

use rustc_hash::FxHashSet;

use super::calls;
use super::helper::{Helper, Numbers, TimeUnit};
use super::texts::ignores_case;
use crate::catalog::{Family, Type, Value};
use crate::dialect::{Dialect, Function, Role};
use crate::plan::{Arithmetic, Column, Expr, Literal, Op, Plan};

pub enum Translation {
    /// SQLite reads the usual spelling correctly.
    Native,
    Helper(Helper, Vec<Expr>),
    /// Another expression with the same value, which may need translating in turn.
    Reworded(Expr),
    /// We cannot compute it. It is shown under this name, and treats NULL as this function does.
    StandIn(String, Function),
}

/// The dialect of a plan, and what SQLite's values do not show of its types.
pub struct Translator {
    pub dialect: Dialect,
    /// Columns that are decimals or floats, though a whole value in one may be stored as an integer.
    fractions: FxHashSet<Column>,
    /// Columns that SQLite converts nothing for, since they are not a table's own.
    computed: FxHashSet<Column>,
}

impl Translator {
    /// For expressions over stored columns.
    pub fn plain(dialect: Dialect) -> Self {
        Self { dialect, fractions: FxHashSet::default(), computed: FxHashSet::default() }
    }

    pub fn new(plan: &Plan, dialect: Dialect) -> Self {
        let mut translator = Self::plain(dialect);
        let nodes: Vec<&Plan> = plan.nodes().collect();
        for node in nodes.into_iter().rev() {
            translator.note_definitions(node);
        }
        translator
    }

    fn note_definitions(&mut self, node: &Plan) {
        for (column, value) in node.operator().definitions() {
            if self.is_fraction(&value) {
                self.fractions.insert(column.clone());
            }
            if self.dialect == Dialect::Sqlite && !self.has_affinity(&value) {
                self.computed.insert(column.clone());
            }
        }
    }

    /// Whether it is known to be a decimal or a float. In SQLite each value has its own type, so none is.
    pub fn is_fraction(&self, expr: &Expr) -> bool {
        if self.dialect == Dialect::Sqlite || !matches!(expr.ty().family(), None | Some(Family::Number)) {
            return false;
        }
        let is_postgres = self.dialect == Dialect::Postgres;
        let any_operand = || expr.args().iter().any(|arg| self.is_fraction(arg));
        match (expr.op(), expr.role()) {
            _ if matches!(expr.ty(), Type::Decimal { .. } | Type::Numeric | Type::Real | Type::Float) => true,
            (Op::Column(column), _) => self.fractions.contains(column),
            (Op::Subquery(subquery), _) => subquery.columns.iter().any(|column| self.is_fraction(&column.into())),
            (_, Some(Role::Extract)) => is_postgres,
            (_, Some(Role::Sum)) if is_postgres && expr.args().first().map(Expr::ty) == Some(Type::BIGINT) => true,
            (_, Some(Role::Avg)) => !self.dialect.truncates_average() || any_operand(),
            _ if matches!(expr.ty(), Type::Integer { .. }) => false,
            (Op::Arithmetic(Arithmetic::Divide), _) => !self.dialect.truncates_division() || any_operand(),
            _ => any_operand(),
        }
    }

    pub fn translate(&self, expr: &Expr) -> Translation {
        let args = expr.args();
        match expr.op() {
            Op::Literal(Literal::Typed(name, text)) => {
                self.cast(&Expr::literal(Literal::Text(text.clone())), name, expr.ty(), false)
            }
            Op::Cast { to, lenient } => self.cast(&args[0], to, expr.ty(), *lenient),
            Op::Interval(unit) => {
                let unit = Expr::literal(Literal::Text(format!(" {unit}").into()));
                Translation::Helper(Helper::Concat { skips_nulls: false }, vec![args[0].clone(), unit])
            }
            Op::Arithmetic(operator) => self.arithmetic(expr, *operator),
            Op::Concat if args.iter().any(|arg| arg.ty().family() == Some(Family::Other)) => {
                Translation::StandIn("||".into(), Function::LENIENT)
            }
            Op::Concat => reworded(expr, |arg| self.as_text(arg, self.dialect.keeps_padding())),
            Op::Like { negated: true, ignore_case } => {
                let like = Op::Like { negated: false, ignore_case: *ignore_case };
                Translation::Reworded(Expr::new(like, args.to_vec()).negation())
            }
            Op::Like { ignore_case, .. } => self.like(args, *ignore_case),
            Op::Compare(_) | Op::Between { .. } | Op::In { .. } | Op::Same { .. } => self.comparison(expr),
            Op::Case => {
                let mut position = 0;
                reworded(expr, |arg| {
                    position += 1;
                    let is_result = position % 2 == 0 || position == args.len();
                    if is_result { self.as_branch(arg, expr.ty()) } else { arg.clone() }
                })
            }
            Op::Call(call) => calls::translate(self, expr, call),
            Op::Syntax(_) if expr.has_role(Role::Collate) => Translation::Reworded(args[0].clone()),
            Op::Syntax(_) if expr.has_role(Role::TakesAffinity) || expr.has_role(Role::DropsAffinity) => {
                Translation::Reworded(args[0].clone())
            }
            Op::Syntax(syntax) if expr.has_role(Role::Extract) && args.len() == 1 => {
                let unit = syntax.pieces[0].trim_start_matches("EXTRACT(").split([' ', ',']).next().unwrap_or_default();
                match TimeUnit::named(unit) {
                    Some(unit) => Translation::Helper(Helper::TimePart(unit), args.to_vec()),
                    None => {
                        Translation::StandIn(format!("EXTRACT({} FROM ...)", unit.to_lowercase()), Function::STRICT)
                    }
                }
            }
            Op::Syntax(syntax) => Translation::StandIn(syntax.pieces.join("x"), syntax.function),
            _ => Translation::Native,
        }
    }

    /// One of the values that a CASE or a COALESCE of type `whole` may give. A literal takes that type.
    pub(super) fn as_branch(&self, branch: &Expr, whole: Type) -> Expr {
        // These two give text where one branch is text.
        if matches!(self.dialect, Dialect::Sqlite | Dialect::MySql) {
            return branch.clone();
        }
        match (branch.as_literal(), whole) {
            (Some(Literal::Text(text)), Type::Char { .. }) => {
                Expr::literal(Literal::Text(text.trim_end_matches(' ').into()))
            }
            (Some(Literal::Text(_)), _)
                if whole.is_nameable()
                    && matches!(whole.family(), Some(Family::Number | Family::Time | Family::Boolean)) =>
            {
                branch.clone().cast(whole)
            }
            _ => branch.clone(),
        }
    }

    /// An operand of a function of text. With `pads`, the function sees the spaces of a CHAR(n).
    pub(super) fn as_text(&self, operand: &Expr, pads: bool) -> Expr {
        match operand.ty() {
            Type::Char { length } if pads => Expr::call("rpad", vec![operand.clone(), Expr::integer(length.into())]),
            Type::Integer { .. } => operand.clone(),
            ty if matches!(ty.family(), None | Some(Family::Text)) => operand.clone(),
            _ => operand.clone().cast(Type::Text),
        }
    }

    fn cast(&self, value: &Expr, spelling: &str, to: Type, lenient: bool) -> Translation {
        let stand_in = || Translation::StandIn(format!("CAST(... AS {spelling})"), Function::STRICT);
        let from = value.ty();
        if value.as_literal() == Some(&Literal::Null) {
            return Translation::Reworded(value.clone());
        }
        if self.dialect == Dialect::Sqlite {
            return Translation::Native;
        }
        let convert = |to: Type| {
            let is_float = matches!(from, Type::Real | Type::Float) && matches!(to, Type::Integer { .. });
            let rounding = match to {
                Type::Integer { .. } => self.dialect.rounding_of_cast(is_float),
                _ => self.dialect.rounding_of_round(false),
            };
            Translation::Helper(Helper::Convert { to, rounding, lenient }, vec![value.clone()])
        };
        match (to.family(), from.family()) {
            (_, Some(Family::Other)) | (None | Some(Family::Other), _) => stand_in(),
            (Some(Family::Text), _) => self.printed(value, spelling).unwrap_or_else(stand_in),
            (Some(Family::Number), Some(Family::Time)) | (Some(Family::Time), Some(Family::Number)) => stand_in(),
            // What DECIMAL and FLOAT mean with no size depends on the dialect.
            _ => match Type::declared(spelling, self.dialect) {
                Type::Derived(_) if to.family() == Some(Family::Number) => convert(Type::Float),
                declared => convert(declared),
            },
        }
    }

    /// A cast to text, where we know how the dialect writes the value.
    fn printed(&self, value: &Expr, spelling: &str) -> Option<Translation> {
        let length = spelling.split(['(', ')']).nth(1).and_then(|digits| digits.trim().parse::<u16>().ok());
        let most = match length {
            Some(length) if self.dialect.cast_cuts_text()? => Some(length),
            _ => None,
        };
        let from = match value.ty() {
            Type::Boolean if self.dialect.prints_truth_as_number() => Type::INT,
            Type::Timestamp if !self.dialect.prints_plain_timestamps() => return None,
            ty @ (Type::Boolean | Type::Decimal { .. } | Type::Date | Type::Timestamp) => ty,
            _ if self.is_fraction(value) || value.ty().family() == Some(Family::Time) => return None,
            _ => Type::Text,
        };
        let trims = matches!(Type::declared(spelling, self.dialect), Type::Char { .. });
        Some(Translation::Helper(Helper::Print { from, most, trims }, vec![value.clone()]))
    }

    fn arithmetic(&self, expr: &Expr, operator: Arithmetic) -> Translation {
        let [left, right] = [&expr.args()[0], &expr.args()[1]];
        let is = |operand: &Expr, family| operand.ty().family() == Some(family);
        if self.dialect == Dialect::Sqlite {
            return Translation::Native;
        }
        if expr.args().iter().any(|arg| is(arg, Family::Time) || is(arg, Family::Other)) {
            return self.time_arithmetic(operator, left, right);
        }
        if self.dialect == Dialect::TSql
            && operator == Arithmetic::Add
            && is(left, Family::Text)
            && is(right, Family::Text)
        {
            return Translation::Reworded(Expr::new(Op::Concat, expr.args().to_vec()));
        }
        let zero_gives_null = self.dialect.divides_by_zero_to_null();
        let has_float = expr.args().iter().any(|arg| matches!(arg.ty(), Type::Real | Type::Float));
        let helper = match operator {
            Arithmetic::Divide => {
                let truncates =
                    self.dialect.truncates_division() && !self.is_fraction(left) && !self.is_fraction(right);
                let places = scale(left)
                    .zip(scale(right))
                    .and_then(|(ours, theirs)| self.dialect.places_of_quotient(ours, theirs));
                Helper::Divide { truncates, places, zero_gives_null }
            }
            Arithmetic::Remainder => Helper::Remainder { zero_gives_null },
            _ if has_float => Helper::Calculate(operator, Numbers::Floats),
            _ if expr.ty() == Type::INT && self.dialect.overflows_int() => Helper::Calculate(operator, Numbers::Narrow),
            _ if left.ty() == Type::Unknown && self.dialect.subtracts_dates_to_days() => {
                Helper::Calculate(operator, Numbers::ExactOrDays)
            }
            _ => Helper::Calculate(operator, Numbers::Exact),
        };
        Translation::Helper(helper, expr.args().to_vec())
    }

    fn time_arithmetic(&self, operator: Arithmetic, left: &Expr, right: &Expr) -> Translation {
        let shifts = |time: &Expr, amount: &Expr| match (time.ty(), amount.ty()) {
            (Type::Date, Type::Integer { .. } | Type::Unknown) => self.dialect.adds_days_to_dates(),
            (ty, Type::Interval) => ty.family() != Some(Family::Other) && matches!(amount.op(), Op::Interval(_)),
            _ => false,
        };
        let shifted = |time: &Expr, amount: &Expr| {
            let forwards = operator == Arithmetic::Add;
            Translation::Helper(Helper::ShiftTime { forwards }, vec![time.clone(), amount.clone()])
        };
        let are_dates = left.ty() == Type::Date && right.ty() == Type::Date;
        match operator {
            Arithmetic::Add | Arithmetic::Subtract if shifts(left, right) => shifted(left, right),
            Arithmetic::Add if shifts(right, left) => shifted(right, left),
            Arithmetic::Subtract if are_dates && self.dialect.subtracts_dates_to_days() => {
                Translation::Helper(Helper::DaysBetween, vec![left.clone(), right.clone()])
            }
            _ => {
                let name = format!("the {} of {} and {}", result_name(operator), left.ty(), right.ty());
                Translation::StandIn(name, Function::STRICT)
            }
        }
    }

    fn like(&self, args: &[Expr], ignore_case: bool) -> Translation {
        let is_plain_pattern = matches!(args[1].as_literal(), Some(Literal::Text(pattern)) if !pattern.contains('['));
        if self.dialect == Dialect::TSql && !is_plain_pattern {
            return Translation::StandIn("LIKE with [...]".into(), Function::STRICT);
        }
        let by_collation = ignores_case(args[0].ty(), self.dialect) == Some(true);
        let ignores_case = ignore_case || self.dialect == Dialect::Sqlite || by_collation;
        let mut operands = args.to_vec();
        operands[0] = self.as_text(&args[0], self.dialect.matches_padding());
        Translation::Helper(Helper::Like { ignores_case, escape: self.dialect.like_escape() }, operands)
    }

    /// SQLite converts nothing here, where other databases bring the operands to one type.
    fn comparison(&self, expr: &Expr) -> Translation {
        let args = expr.args();
        if args.iter().all(|arg| *arg.op() == Op::Row && arg.args().len() == args[0].args().len()) {
            if self.dialect.compares_nulls_in_rows() {
                return Translation::StandIn("the comparison of rows".into(), Function::LENIENT);
            }
            let mut rows = vec![Vec::new(); args.len()];
            for at in 0..args[0].args().len() {
                let fields: Vec<Expr> = args.iter().map(|row| row.args()[at].clone()).collect();
                rows.iter_mut().zip(&fields).for_each(|(row, field)| row.push(self.compared(field, &fields)));
            }
            let mut rows = rows.into_iter();
            return reworded(expr, |_| Expr::new(Op::Row, rows.next().unwrap_or_default()));
        }
        // A long list has few types.
        let mut others: Vec<Expr> = args.to_vec();
        others.dedup_by_key(|arg| arg.ty());
        reworded(expr, |arg| self.compared(arg, &others))
    }

    /// An operand as it is converted to be compared with the others.
    pub(super) fn compared(&self, operand: &Expr, others: &[Expr]) -> Expr {
        let other_type = |wanted: &dyn Fn(Type) -> bool| others.iter().map(Expr::ty).find(|ty| wanted(*ty));
        let other_of = |family| other_type(&|ty| ty.family() == Some(family));
        let cast = |ty| operand.clone().cast(ty);
        let is_text = operand.ty().family() == Some(Family::Text);
        if self.dialect == Dialect::Sqlite {
            return self.with_affinity(operand, others);
        }
        if let Some(Literal::Text(text)) = operand.as_literal()
            && other_type(&|ty| matches!(ty, Type::Char { .. })).is_some()
        {
            return Expr::literal(Literal::Text(text.trim_end_matches(' ').into()));
        }
        // A column with no declared type that is compared with a time is given times, which have one spelling.
        if let Some(Literal::Text(text)) = operand.as_literal()
            && other_type(&|ty| ty == Type::Unknown).is_some()
            && let Some(time) = Value::Text(text.to_string()).as_time()
        {
            return Expr::literal(Literal::Text(Value::time(time).to_string().into()));
        }
        match operand.ty() {
            _ if is_text
                && self.dialect == Dialect::DuckDb
                && matches!(other_of(Family::Number), Some(Type::Integer { .. })) =>
            {
                cast(Type::BIGINT)
            }
            _ if is_text && other_of(Family::Number).is_some() => cast(Type::Float),
            _ if is_text && other_of(Family::Boolean).is_some() => cast(Type::Boolean),
            _ if is_text && other_of(Family::Time) == Some(Type::ZonedTimestamp) => cast(Type::ZonedTimestamp),
            _ if is_text && other_of(Family::Time).is_some() => {
                let has_clock = other_type(&|ty| ty.family() == Some(Family::Time) && ty != Type::Date).is_some();
                cast(if has_clock || !self.dialect.reads_text_as_date() { Type::Timestamp } else { Type::Date })
            }
            Type::Decimal { .. } | Type::Numeric
                if self.dialect.compares_in_single_precision() && other_type(&|ty| ty == Type::Real).is_some() =>
            {
                cast(Type::Real)
            }
            Type::BIGINT if other_type(&|ty| matches!(ty, Type::Real | Type::Float)).is_some() => cast(Type::Float),
            _ => operand.clone(),
        }
    }

    /// SQLite converts a value to the kind of a declared column that it is compared with. Our tables declare no types.
    fn with_affinity(&self, operand: &Expr, others: &[Expr]) -> Expr {
        let has_column_of =
            |family| others.iter().any(|other| self.has_affinity(other) && other.ty().family() == Some(family));
        match operand.ty().family() {
            // To SQLite, DATE and BOOLEAN are kinds of number.
            Some(Family::Text) if [Family::Number, Family::Time, Family::Boolean].into_iter().any(has_column_of) => {
                Expr::call("numeric_affinity", vec![operand.clone()])
            }
            Some(Family::Number) if !self.has_affinity(operand) && has_column_of(Family::Text) => {
                operand.clone().cast(Type::Text)
            }
            _ => operand.clone(),
        }
    }

    fn has_affinity(&self, value: &Expr) -> bool {
        value.as_column().is_some_and(|column| !self.computed.contains(column))
    }
}

/// The expression with each operand changed, if that changes any.
pub(super) fn reworded(expr: &Expr, change: impl FnMut(&Expr) -> Expr) -> Translation {
    let changed = expr.map_args(change);
    if changed == *expr { Translation::Native } else { Translation::Reworded(changed) }
}

/// The number of places of an exact number, where its type gives that.
pub(super) fn scale(expr: &Expr) -> Option<u8> {
    match expr.ty() {
        Type::Integer { .. } => Some(0),
        Type::Decimal { scale, .. } => Some(scale),
        _ => None,
    }
}

fn result_name(operator: Arithmetic) -> &'static str {
    match operator {
        Arithmetic::Add => "sum",
        Arithmetic::Subtract => "difference",
        Arithmetic::Multiply => "product",
        Arithmetic::Divide => "quotient",
        Arithmetic::Remainder => "remainder",
    }
}
