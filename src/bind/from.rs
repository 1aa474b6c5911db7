//! The things that FROM can name: tables, derived tables, table functions, and what we do not model.

use std::rc::Rc;
use std::sync::Arc;

use sqlparser::ast::{self, TableFactor as T};

use super::binder::{Binder, Result};
use super::bound::{Bound, Source};
use super::scope::{Field, OwnerKind, Reach, Scope};
use super::table_alias::Alias;
use super::table_function::Numbering;
use super::tree::{call, call_on};
use crate::catalog::{Name, Relation, Table, Type};
use crate::plan::*;
use crate::source::{Span, closest};

/// Whether a derived table can read the tables before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lateral {
    /// It follows APPLY.
    Always,
    /// If it says LATERAL, or the dialect needs no such word.
    Possibly,
    /// It is the right side of a right or full join, so only if it says LATERAL.
    IfWritten,
}

impl Binder<'_> {
    /// `left` holds the tables before this one, which a lateral one may read.
    pub(super) fn factor(&mut self, factor: &T, left: &[Field], lateral: Lateral) -> Result<Source> {
        let source = self.plain_factor(factor, left, lateral)?;
        let is_join = matches!(factor, T::NestedJoin { alias: None, .. });
        Ok(if is_join { source } else { self.with_whole_row(source) })
    }

    fn plain_factor(&mut self, factor: &T, left: &[Field], lateral: Lateral) -> Result<Source> {
        match factor {
            T::Table { name, alias, args: Some(ast::TableFunctionArgs { args, .. }), with_ordinality, .. }
            | T::Function { name, args, alias, with_ordinality, .. } => {
                self.table_function(&call(name, args), alias.as_ref(), left, Numbering::if_ordinality(*with_ordinality))
            }
            T::TableFunction { expr, alias } => self.table_function(expr, alias.as_ref(), left, Numbering::None),
            T::UNNEST { alias, array_exprs, with_offset, with_offset_alias, with_ordinality } => {
                let numbering = match with_offset_alias {
                    Some(name) => Numbering::Offset(name.into()),
                    None if *with_offset => Numbering::Offset(Name::new("offset")),
                    None => Numbering::if_ordinality(*with_ordinality),
                };
                self.table_function(&call_on("unnest", array_exprs), alias.as_ref(), left, numbering)
            }
            T::Table { name, alias, sample, version, .. } => {
                let source = self.named(name, alias.as_ref(), version.as_ref(), left)?;
                Ok(self.sampled(source, sample.as_ref()))
            }
            T::Derived { lateral: written_lateral, subquery, alias, sample } => {
                let visible = match lateral {
                    _ if *written_lateral => Scope::over(left.to_vec()),
                    Lateral::Always => Scope::over(left.to_vec()),
                    Lateral::Possibly if self.source.trusted_dialect().has_implicit_lateral() => {
                        Scope { is_implicit: true, ..Scope::over(left.to_vec()) }
                    }
                    _ => Scope::default(),
                };
                let (bound, _) = self.in_scope(visible, |binder| binder.query(subquery))?;
                let alias = self.alias(alias.as_ref(), &[Name::new("derived")]);
                let bound = bound.behind(Boundary { alias: alias.shown, definition: None }, &alias.columns);
                Ok(self.sampled(Source::of(alias.owner, bound), sample.as_ref()))
            }
            T::NestedJoin { table_with_joins, alias } => {
                let source = self.nested(|binder| binder.joined(table_with_joins, left))?;
                match alias {
                    Some(alias) => self.join_as_table(source, alias),
                    None => Ok(source),
                }
            }
            T::Pivot { table, alias, .. } => self.reshaped("PIVOT", factor, table, alias.as_ref(), left),
            T::Unpivot { table, alias, .. } => self.reshaped("UNPIVOT", factor, table, alias.as_ref(), left),
            T::MatchRecognize { table, alias, .. } => {
                self.reshaped("MATCH_RECOGNIZE", factor, table, alias.as_ref(), left)
            }
            T::JsonTable { json_expr, alias, .. } => self.table_function(
                &call_on("json_table", std::slice::from_ref(json_expr)),
                alias.as_ref(),
                left,
                Numbering::None,
            ),
            T::OpenJsonTable { json_expr, alias, .. } => self.table_function(
                &call_on("openjson", std::slice::from_ref(json_expr)),
                alias.as_ref(),
                left,
                Numbering::None,
            ),
            T::XmlTable { row_expression, alias, .. } => self.table_function(
                &call_on("xmltable", std::slice::from_ref(row_expression)),
                alias.as_ref(),
                left,
                Numbering::None,
            ),
            T::UnpivotExpr { .. } | T::SemanticView { .. } => self.error("this kind of table is not supported"),
        }
    }

    fn named(
        &mut self,
        name: &ast::ObjectName,
        alias: Option<&ast::TableAlias>,
        version: Option<&ast::TableVersion>,
        left: &[Field],
    ) -> Result<Source> {
        let idents: Vec<ast::Ident> = name.0.iter().filter_map(|part| part.as_ident().cloned()).collect();
        let span = self.touch(sqlparser::tokenizer::Span::union_iter(idents.iter().map(|ident| ident.span)));
        if let Some(unexpanded) = idents.first().and_then(|name| self.unexpanded(name)) {
            let alias = self.alias(alias, &[Name::new(unexpanded.name())]);
            return Ok(Source::of(alias.owner, self.unexpanded_table(&unexpanded, &alias.shown)));
        }
        let path = Name::path(name);
        // BigQuery and Redshift unnest an array that is named as if it were a table.
        if path.len() >= 2
            && path[0] != path[1]
            && self.catalog.find(&path).is_none()
            && self.source.dialect.unnests_paths()
            && left.iter().any(|field| field.table() == path.first())
        {
            return self.table_function(
                &call_on("unnest", &[ast::Expr::CompoundIdentifier(idents)]),
                alias,
                left,
                Numbering::None,
            );
        }
        let Some(last) = path.last() else { return self.error("a table needs a name") };
        let mut alias = self.alias(alias, &path);
        let naming = self.source.trusted_dialect();
        if path.len() == 1
            && let Some(cte) = self.ctes.find(last, naming)
        {
            return Ok(Source::of(alias.owner, cte.read(&alias.shown, &alias.columns, span)));
        }
        let mut candidates = self.catalog.candidates(&path);
        if let Some(reference) = span.file.reference_at(span.range()) {
            let node = if reference.is_stored { None } else { reference.node.as_ref() };
            if let Some(view) = node.and_then(|node| self.catalog.model(node)) {
                return Ok(Source::of(alias.owner, self.view(view, &alias.shown, &alias.columns, span.clone())?));
            }
            // dbt has said what this is, so it is not a model that merely has the same name.
            candidates.retain(|relation| !matches!(relation, Relation::View(view) if view.node.is_some()));
        }
        if let [_, .., chosen] = candidates.as_slice() {
            let dotted =
                |relation: &Relation| relation.path().iter().map(Name::to_string).collect::<Vec<_>>().join(".");
            let others = and_list(candidates[..candidates.len() - 1].iter().map(|other| dotted(other)));
            self.assume(format!("{name} means {}, not {others}", dotted(chosen)));
        }
        let bound = match candidates.last() {
            Some(Relation::View(view)) => self.view(view, &alias.shown, &alias.columns, span)?,
            Some(Relation::Table(table)) => {
                alias.owner.kind = OwnerKind::Declared(Arc::clone(table));
                let mut scanned = self.undeclared.additions.with_pseudo_columns(table);
                if version.is_some() {
                    scanned = Arc::new(scanned.in_the_past());
                }
                let bound = scan(scanned, &path, &alias, span);
                let mut source = Source::of(alias.owner, bound);
                let pseudo_columns = table.columns.len()..source.fields.len();
                for position in table.hidden.iter().copied().chain(pseudo_columns) {
                    source.fields[position].reach = Reach::Named;
                }
                return Ok(source);
            }
            None => {
                if last.as_str().len() > 3
                    && let Some(near) = closest(last.as_str(), self.catalog.names())
                {
                    self.assume(format!("{last} is not in the schema (did you mean {near}?)"));
                }
                scan(self.undeclared.table(&path, true), &path, &alias, span)
            }
        };
        Ok(Source::of(alias.owner, bound))
    }

    /// `(a JOIN b ...) AS j (x, y)`: the alias hides the tables, and may rename their columns in order.
    fn join_as_table(&mut self, mut source: Source, alias: &ast::TableAlias) -> Result<Source> {
        let alias = self.alias(Some(alias), &[]);
        source.fields.retain(|field| field.reach == Reach::Always);
        if !alias.columns.is_empty() && source.fields.iter().any(|field| field.open_table().is_some()) {
            let bound = Bound { columns: source.columns(), plan: source.plan };
            let bound = bound.behind(Boundary { alias: alias.shown, definition: None }, &alias.columns);
            return Ok(Source::of(alias.owner, bound));
        }
        if alias.columns.len() > source.fields.len() {
            let names = alias.columns.len();
            let columns = source.fields.len();
            return self.error(format!("{} names {names} columns, but the join has {columns}", alias.owner.name));
        }
        let owner = Rc::new(alias.owner);
        for (position, field) in source.fields.iter_mut().enumerate() {
            field.owner = Some(Rc::clone(&owner));
            field.is_padded = false;
            if let Some(name) = alias.columns.get(position) {
                field.name = name.clone();
            }
        }
        Ok(source)
    }

    /// The columns of something whose result we cannot know: whichever the query mentions.
    pub(super) fn open_columns(&mut self, what: &str, alias: &Name) -> Vec<Column> {
        let path = [Name::new(what), alias.clone()];
        table_columns(&self.undeclared.table(&path, false), alias, &[])
    }

    fn reshaped(
        &mut self,
        what: &str,
        whole: &T,
        input: &T,
        alias: Option<&ast::TableAlias>,
        left: &[Field],
    ) -> Result<Source> {
        let source = self.nested(|binder| binder.plain_factor(input, left, Lateral::IfWritten))?;
        // Its result takes its place.
        self.shown_tables.pop();
        let written = whole.to_string();
        let suffix = written.strip_prefix(&input.to_string()).and_then(|rest| Some(rest[..=rest.rfind(')')?].trim()));
        let form = match suffix {
            Some(suffix) if alias.is_none_or(|alias| alias.columns.is_empty()) => OpaqueForm::Suffix(suffix.into()),
            _ => OpaqueForm::Unwritable,
        };
        let input_name =
            source.fields.iter().find_map(|field| field.table().cloned()).unwrap_or_else(|| Name::new("pivoted"));
        let alias = self.alias(alias, &[input_name]);
        let columns = self.open_columns(what, &alias.shown);
        let opaque = Opaque {
            what: what.into(),
            form,
            alias: alias.shown,
            columns: columns.clone(),
            reads: vec![source.columns()],
            volatile: false,
        };
        Ok(Source::of(
            alias.owner,
            Bound { plan: Plan::new(Operator::Opaque(opaque), vec![source.plan], Some(self.here())), columns },
        ))
    }

    fn sampled(&mut self, source: Source, sample: Option<&ast::TableSampleKind>) -> Source {
        let Some(ast::TableSampleKind::BeforeTableAlias(sample) | ast::TableSampleKind::AfterTableAlias(sample)) =
            sample
        else {
            return source;
        };
        self.sample(source, OpaqueForm::Suffix(sample.to_string().trim().into()))
    }

    pub(super) fn sample(&mut self, source: Source, form: OpaqueForm) -> Source {
        let mut sample = self.opaque("sample", form, vec![source], None);
        if let Operator::Opaque(opaque) = sample.plan.operator() {
            sample.plan = sample.plan.with_operator(Operator::Opaque(Opaque { volatile: true, ..opaque.clone() }));
        }
        sample
    }

    /// An operator that we do not model, which passes on its inputs' columns and perhaps adds one.
    pub(super) fn opaque(&mut self, what: &str, form: OpaqueForm, inputs: Vec<Source>, added: Option<Name>) -> Source {
        let reads: Vec<Vec<Column>> = inputs.iter().map(Source::columns).collect();
        let added = Vec::from_iter(added.map(|name| Column::new(name, None, Type::Unknown, ColumnKind::Named)));
        let fields: Vec<Field> =
            inputs.iter().flat_map(|input| input.fields.clone()).chain(Field::of(None, &added)).collect();
        let alias = fields.iter().find_map(|field| field.table().cloned()).unwrap_or_else(|| Name::new(what));
        let opaque = Opaque {
            what: what.into(),
            form,
            alias,
            columns: [reads.concat(), added].concat(),
            reads,
            volatile: false,
        };
        Source {
            plan: Plan::new(
                Operator::Opaque(opaque),
                inputs.into_iter().map(|input| input.plan).collect(),
                Some(self.here()),
            ),
            fields,
        }
    }
}

fn table_columns(table: &Table, alias: &Name, names: &[Name]) -> Vec<Column> {
    let column = |(at, definition): (usize, &crate::catalog::ColumnDefinition)| {
        let kind = match table.declared {
            true => ColumnKind::Named,
            false if at + 1 == table.columns.len() => ColumnKind::Rest(table.path.clone().into()),
            false => ColumnKind::Mentioned,
        };
        Column::new(names.get(at).unwrap_or(&definition.name).clone(), Some(alias.clone()), definition.ty, kind)
    };
    table.columns.iter().enumerate().map(column).collect()
}

fn scan(table: Arc<Table>, path: &[Name], alias: &Alias, span: Span) -> Bound {
    let declared = table.declared;
    let columns = table_columns(&table, &alias.shown, if declared { &alias.columns } else { &[] });
    let scan = Scan {
        id: MentionId::fresh(),
        table,
        path: path.into(),
        alias: alias.shown.clone(),
        columns: columns.iter().cloned().enumerate().collect(),
        pruned: false,
        filters: Vec::new(),
        dynamic_filters: Vec::new(),
    };
    let bound = Bound { plan: Plan::new(Operator::Scan(scan), Vec::new(), Some(span)), columns };
    if declared || alias.columns.is_empty() {
        bound
    } else {
        bound.behind(Boundary { alias: alias.shown.clone(), definition: None }, &alias.columns)
    }
}
