//! The things that FROM can name: tables, derived tables, table functions, and what we do not model.

use std::sync::Arc;

use sqlparser::ast::{self, TableFactor as T};

use super::binder::{Binder, Result};
use super::bound::{Bound, Source};
use super::scope::{Field, Scope};
use super::tree::{call, call_on};
use crate::catalog::{Name, Relation, Table, Type};
use crate::plan::*;
use crate::source::{Span, closest};

/// The name that the query uses for a table, the one we show, and any new names for its columns.
pub struct Alias {
    pub written: Name,
    pub shown: Name,
    pub columns: Vec<Name>,
}

impl Binder<'_> {
    pub(super) fn alias(&mut self, alias: Option<&ast::TableAlias>, default: &Name) -> Alias {
        alias.inspect(|alias| drop(self.touch(alias.name.span)));
        let written = alias.map_or_else(|| default.clone(), |alias| Name::from(&alias.name));
        let columns = alias.iter().flat_map(|alias| &alias.columns).map(|column| Name::from(&column.name)).collect();
        Alias { shown: self.display_name(&written), written, columns }
    }

    /// `left` holds the tables before this one, which a lateral one may read.
    pub(super) fn factor(&mut self, factor: &T, left: &[Field], lateral: bool) -> Result<Source> {
        match factor {
            T::Table { name, alias, args: Some(arguments), .. } => {
                self.table_function(&call(name, &arguments.args), alias.as_ref(), left)
            }
            T::Function { name, args, alias, .. } => self.table_function(&call(name, args), alias.as_ref(), left),
            T::TableFunction { expr, alias } => self.table_function(expr, alias.as_ref(), left),
            T::UNNEST { alias, array_exprs, with_offset, with_offset_alias, .. } => {
                let mut source = self.table_function(&call_on("unnest", array_exprs), alias.as_ref(), left)?;
                if *with_offset {
                    let name = with_offset_alias.as_ref().map_or_else(|| Name::new("offset"), Name::from);
                    source = self.opaque("WITH OFFSET", OpaqueForm::Unwritable, vec![source], Some(name));
                }
                Ok(source)
            }
            T::Table { name, alias, sample, .. } => {
                let source = self.named(name, alias.as_ref(), left)?;
                Ok(self.sampled(source, sample.as_ref()))
            }
            T::Derived { lateral: written_lateral, subquery, alias, sample } => {
                let visible = Scope::over(if lateral || *written_lateral { left.to_vec() } else { Vec::new() });
                let (bound, _) = self.in_scope(visible, |binder| binder.query(subquery))?;
                let alias = self.alias(alias.as_ref(), &Name::new("derived"));
                let source = Source::of(
                    &alias.written,
                    bound.behind(Boundary { alias: alias.shown, definition: None }, &alias.columns),
                );
                Ok(self.sampled(source, sample.as_ref()))
            }
            T::NestedJoin { table_with_joins, alias } => {
                let mut source = self.nested(|binder| binder.joined(table_with_joins, left))?;
                if let Some(alias) = alias {
                    source.fields.retain(|field| !field.merged);
                    source.fields.iter_mut().for_each(|field| field.table = Some(Name::from(&alias.name)));
                }
                Ok(source)
            }
            T::Pivot { table, alias, .. } => self.reshaped("PIVOT", factor, table, alias.as_ref(), left),
            T::Unpivot { table, alias, .. } => self.reshaped("UNPIVOT", factor, table, alias.as_ref(), left),
            T::MatchRecognize { table, alias, .. } => {
                self.reshaped("MATCH_RECOGNIZE", factor, table, alias.as_ref(), left)
            }
            T::JsonTable { json_expr, alias, .. } => {
                self.table_function(&call_on("json_table", std::slice::from_ref(json_expr)), alias.as_ref(), left)
            }
            T::OpenJsonTable { json_expr, alias, .. } => {
                self.table_function(&call_on("openjson", std::slice::from_ref(json_expr)), alias.as_ref(), left)
            }
            T::XmlTable { row_expression, alias, .. } => {
                self.table_function(&call_on("xmltable", std::slice::from_ref(row_expression)), alias.as_ref(), left)
            }
            T::UnpivotExpr { .. } | T::SemanticView { .. } => self.error("this kind of table is not supported"),
        }
    }

    fn named(&mut self, name: &ast::ObjectName, alias: Option<&ast::TableAlias>, left: &[Field]) -> Result<Source> {
        let idents: Vec<ast::Ident> = name.0.iter().filter_map(|part| part.as_ident().cloned()).collect();
        let span = self.touch(sqlparser::tokenizer::Span::union_iter(idents.iter().map(|ident| ident.span)));
        let path = Name::path(name);
        // BigQuery and Redshift unnest an array that is named as if it were a table.
        if path.len() == 2
            && path[0] != path[1]
            && self.catalog.find(&path).is_none()
            && self.source.dialect.unnests_paths()
            && left.iter().any(|field| field.table.as_ref() == path.first())
        {
            return self.table_function(&call_on("unnest", &[ast::Expr::CompoundIdentifier(idents)]), alias, left);
        }
        let Some(last) = path.last() else { return self.error("a table needs a name") };
        let alias = self.alias(alias, last);
        let cte = (path.len() == 1).then(|| self.ctes.read(last, &alias.shown, &alias.columns, span.clone())).flatten();
        let bound = match (cte, self.catalog.find(&path)) {
            (Some(bound), _) => bound,
            (None, Some(Relation::View(view))) => self.view(view, &alias.shown, &alias.columns, span)?,
            (None, Some(Relation::Table(table))) => scan(Arc::clone(table), &path, &alias, span),
            (None, None) => {
                if let Some(near) = closest(last.as_str(), self.catalog.names()).filter(|_| last.as_str().len() > 3) {
                    self.assume(format!("{last} is not in the schema (did you mean {near}?)"));
                }
                scan(self.undeclared.table(&path, true), &path, &alias, span)
            }
        };
        Ok(Source::of(&alias.written, bound))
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
        let source = self.nested(|binder| binder.factor(input, left, false))?;
        let written = whole.to_string();
        let suffix = written.strip_prefix(&input.to_string()).and_then(|rest| Some(rest[..=rest.rfind(')')?].trim()));
        let form = suffix
            .filter(|_| alias.is_none_or(|alias| alias.columns.is_empty()))
            .map_or(OpaqueForm::Unwritable, |suffix| OpaqueForm::Suffix(suffix.into()));
        let input_name =
            source.fields.iter().find_map(|field| field.table.clone()).unwrap_or_else(|| Name::new("pivoted"));
        let alias = self.alias(alias, &input_name);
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
            &alias.written,
            Bound { plan: Plan::new(Operator::Opaque(opaque), vec![source.plan], Some(self.here())), columns },
        ))
    }

    fn sampled(&mut self, source: Source, sample: Option<&ast::TableSampleKind>) -> Source {
        let Some(ast::TableSampleKind::BeforeTableAlias(sample) | ast::TableSampleKind::AfterTableAlias(sample)) =
            sample
        else {
            return source;
        };
        self.opaque("sample", OpaqueForm::Suffix(sample.to_string().trim().into()), vec![source], None)
    }

    /// An operator that we do not model, which passes on its inputs' columns and perhaps adds one.
    pub(super) fn opaque(&mut self, what: &str, form: OpaqueForm, inputs: Vec<Source>, added: Option<Name>) -> Source {
        let reads: Vec<Vec<Column>> = inputs.iter().map(Source::columns).collect();
        let added = Vec::from_iter(added.map(|name| Column::new(name, None, Type::Unknown, ColumnKind::Named)));
        let fields: Vec<Field> =
            inputs.iter().flat_map(|input| input.fields.clone()).chain(Field::of(None, &added)).collect();
        let alias = fields.iter().find_map(|field| field.table.clone()).unwrap_or_else(|| Name::new(what));
        let opaque = Opaque {
            what: what.into(),
            form,
            alias,
            columns: [reads.concat(), added].concat(),
            reads,
            volatile: what == "sample",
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
            false if at + 1 == table.columns.len() => ColumnKind::Rest(table.path.as_slice().into()),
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
