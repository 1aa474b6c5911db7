//! What a name means: a variable, a macro, a package, or something that dbt provides.

use std::sync::LazyLock;

use minijinja::Value;
use rustc_hash::FxHashMap;

use super::machine::{Machine, Result, Stop, failed};
use crate::dialect::Dialect;
use crate::source::template::context::MacroSource;
use crate::source::template::marks::Lack;
use crate::source::template::value::{Arguments, Callable, Dict, Home, Provided, deep_copy, items_of};

const DBT: &str = "dbt";

static CROSS_DATABASE: LazyLock<FxHashMap<String, MacroSource>> = LazyLock::new(|| {
    MacroSource::all_in("cross_database.jinja", include_str!("cross_database.jinja")).into_iter().collect()
});

/// The functions and objects of dbt's own that `call_provided` and `member` know.
const PROVIDED: &str = "adapter api builtins config context dbt dict env_var exceptions flags fromjson fromyaml \
    get_column_schema_from_query get_columns_in_query is_incremental load_cached_relation load_relation load_result local_md5 log model modules \
    namespace print range ref render return run_query set set_strict should_full_refresh source statement target \
    tojson toyaml var zip zip_strict";
const PROVIDED_FOR_FIRST_FORMAT: &str =
    "config dict env_var is_incremental log namespace print range ref return source var";
const KNOWN_AT_RUN_TIME: [&str; 7] = [
    "run_started_at",
    "invocation_id",
    "invocation_args_dict",
    "dbt_version",
    "graph",
    "selected_resources",
    "thread_id",
];

fn is_among(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

/// A value from `--var`, as the type that it looks like.
pub fn given(text: &str) -> Value {
    let number = text.parse::<i64>().ok().filter(|number| number.to_string() == text).map(Value::from);
    number.or(text.to_lowercase().parse::<bool>().ok().map(Value::from)).unwrap_or_else(|| text.into())
}

/// dbt's name for the adapter that speaks a dialect.
fn adapter_of(dialect: Dialect) -> Option<&'static str> {
    Some(match dialect {
        Dialect::Postgres => "postgres",
        Dialect::MySql => "mysql",
        Dialect::Sqlite => "sqlite",
        Dialect::DuckDb => "duckdb",
        Dialect::Hive => "hive",
        Dialect::Spark => "spark",
        Dialect::Presto | Dialect::Trino => "trino",
        Dialect::BigQuery => "bigquery",
        Dialect::Snowflake => "snowflake",
        Dialect::Redshift => "redshift",
        Dialect::TSql => "sqlserver",
        Dialect::Generic => return None,
    })
}

/// The adapter whose macros serve where this one has none.
fn parent_of(adapter: &str) -> Option<&'static str> {
    match adapter {
        "redshift" | "materialize" => Some("postgres"),
        "databricks" => Some("spark"),
        "sqlserver" | "synapse" => Some("fabric"),
        _ => None,
    }
}

impl Machine<'_> {
    pub(super) fn lookup(&mut self, name: &str) -> Result<Value> {
        if let Some(value) = self.local(name) {
            return Ok(value);
        }
        let packages = self.context().and_then(|context| context.packages());
        let current = self.current_package();
        for package in packages.into_iter().flat_map(|packages| [packages.own, packages.root]).chain(current.as_deref())
        {
            if let Some(found) = self.macro_in(package, name)? {
                return Ok(found);
            }
        }
        if let Some(provided) = self.provided(name)? {
            return Ok(provided);
        }
        if self.context().is_some_and(|context| context.has_package(name)) {
            return Ok(Provided::named(name));
        }
        if let Some(value) = self.flag_variable(name) {
            return Ok(value);
        }
        // In a project we know every name that dbt does.
        if self.is_in_project() {
            return Ok(self.cross_database(name)?.unwrap_or_default());
        }
        Ok(self.unknown(name, Lack::Name))
    }

    /// `--var name=...`, or the fields given as `--var name.field=...`.
    fn flag_variable(&self, name: &str) -> Option<Value> {
        if let Some(text) = self.options.variables.get(name) {
            return Some(given(text));
        }
        let prefix = format!("{name}.");
        let field = |(key, text): (&String, &String)| Some((key.strip_prefix(&prefix)?.to_owned(), given(text)));
        let fields: Vec<_> = self.options.variables.iter().filter_map(field).collect();
        if fields.is_empty() { None } else { Some(Dict::of(fields)) }
    }

    fn provided(&mut self, name: &str) -> Result<Option<Value>> {
        let is_overridden = self.options.variables.contains_key(name) && name != "is_incremental";
        Ok(Some(match name {
            "execute" => true.into(),
            "this" => self.this()?,
            _ if self.options.as_for_first_format && !is_among(PROVIDED_FOR_FIRST_FORMAT, name) => return Ok(None),
            _ if is_overridden && !self.is_in_project() => return Ok(None),
            "project_name" if self.is_in_project() => self.member("model", "package_name")?,
            _ if KNOWN_AT_RUN_TIME.contains(&name) && !is_overridden => self.unknown(name, Lack::RunTime),
            _ if is_among(PROVIDED, name) => Provided::named(name),
            _ => return Ok(None),
        }))
    }

    /// A field of something provided.
    pub(super) fn member(&mut self, owner: &str, field: &str) -> Result<Value> {
        let path = format!("{owner}.{field}");
        if let Some(text) = self.options.variables.get(&path) {
            return Ok(given(text));
        }
        let packages = self.context().and_then(|context| context.packages());
        match (owner, field) {
            ("context", "get") => {}
            ("context", _) => return self.lookup(field),
            ("builtins", _) => return Ok(self.provided(field)?.unwrap_or_default()),
            (DBT, _) => return Ok(self.cross_database(field)?.or(self.provided(field)?).unwrap_or_default()),
            ("target", _) => return self.target(field),
            ("flags", "WHICH") => return Ok("run".into()),
            ("flags", "FULL_REFRESH" | "EMPTY") => return Ok(self.unknown(&path, Lack::Variable)),
            ("model", "name") => return Ok(self.own_name().into()),
            ("model", "config") => return Ok(Provided::named("config")),
            ("model", "resource_type") => return Ok("model".into()),
            ("model", "package_name") if packages.is_some() => return Ok(packages.map(|packages| packages.own).into()),
            ("config", "get" | "require" | "set" | "meta_get") => {}
            ("config", _) => return Ok(self.setting(field)?.unwrap_or_default()),
            ("var", "has_var") => {}
            // Airflow's `var.value.x`.
            ("var" | "model" | "flags", _) => return Ok(self.unknown(&path, Lack::Variable)),
            _ if field != "get" && self.context().is_some_and(|context| context.has_package(owner)) => {
                return Ok(self.macro_in(owner, field)?.unwrap_or_default());
            }
            _ => {}
        }
        Ok(Provided::named(path))
    }

    pub(super) fn adapter(&self) -> Option<String> {
        let flag = self.options.variables.get("target.type").map(String::as_str);
        let profile = self.context().and_then(|context| context.target("type"));
        flag.or(profile).or(self.options.dialect.and_then(adapter_of)).map(str::to_owned)
    }

    pub(super) fn target(&mut self, field: &str) -> Result<Value> {
        let known = match field {
            "get" => return Ok(Provided::named("target.get")),
            "type" => self.adapter(),
            _ => self.context().and_then(|context| context.target(field)).map(str::to_owned),
        };
        let Some(known) = known else { return Ok(self.unknown(&format!("target.{field}"), Lack::Variable)) };
        if field == "name" {
            self.choices
                .add(format!("target.name is '{known}', the profile's default; --var target.name=... overrides."));
        }
        Ok(known.into())
    }

    /// What `config()` has set so far, or else what the project sets.
    pub(super) fn setting(&mut self, name: &str) -> Result<Option<Value>> {
        if let Some(value) = self.config.get(name) {
            return Ok(Some(value.clone()));
        }
        match self.context().and_then(|context| context.setting(name)) {
            Some(value) => self.rendered(&deep_copy(&value)).map(Some),
            None => Ok(None),
        }
    }

    fn macro_in(&self, package: &str, name: &str) -> Result<Option<Value>> {
        let source = match package {
            DBT => CROSS_DATABASE.get(name),
            _ => self.context().and_then(|context| context.find_macro(package, name)),
        };
        let Some(source) = source else { return Ok(None) };
        let definition = source.definition().map_err(Stop::Failed)?;
        Ok(Some(Value::from_object(Callable { definition, home: Home::Package(package.into()), captured: Vec::new() })))
    }

    /// One of dbt's own macros, in the form for the adapter, or as the project overrides it.
    fn cross_database(&mut self, name: &str) -> Result<Option<Value>> {
        if CROSS_DATABASE.contains_key(&format!("default__{name}")) {
            self.dispatched(name, Some(DBT))
        } else {
            self.macro_in(DBT, name)
        }
    }

    pub(super) fn dispatch(&mut self, arguments: &Arguments) -> Result<Value> {
        let name = arguments.text(0, "macro_name");
        // Before dbt 0.20 the namespace was a list of packages.
        let old_style = arguments.given(1, "packages").and_then(|packages| items_of(packages).pop());
        let namespace = old_style.or(arguments.given(1, "macro_namespace").cloned()).map(|value| value.to_string());
        match self.dispatched(&name, namespace.as_deref())? {
            Some(found) => Ok(found),
            None if self.adapter().is_none() => {
                failed(format!("{name} has no default form, and --dialect names no adapter"))
            }
            None => failed(format!("{name} has no form for this adapter")),
        }
    }

    /// dbt tries each package in turn, and in each the adapter's prefix, its parent's, and `default`.
    fn dispatched(&mut self, name: &str, namespace: Option<&str>) -> Result<Option<Value>> {
        let context = self.context();
        let packages = context.and_then(|context| context.packages());
        let current = self.current_package();
        let configured = context.zip(namespace).and_then(|(context, namespace)| context.search_order(namespace));
        let order: Vec<&str> = match (configured, namespace) {
            (Some(order), _) => order.iter().map(String::as_str).collect(),
            (None, Some(namespace)) => packages.map(|packages| packages.root).into_iter().chain([namespace]).collect(),
            (None, None) => {
                let nearest = packages.into_iter().flat_map(|packages| [packages.own, packages.root]);
                nearest.chain(current.as_deref()).chain([DBT]).collect()
            }
        };
        let adapter = self.adapter();
        let prefixes = [adapter.as_deref(), adapter.as_deref().and_then(parent_of), Some("default")];
        for package in order {
            for prefix in prefixes.iter().flatten() {
                let prefixed = format!("{prefix}__{name}");
                let in_this_file = if packages.is_none() { self.local(&prefixed) } else { None };
                if let Some(found) = self.macro_in(package, &prefixed)?.or(in_this_file) {
                    if adapter.is_none() {
                        self.choices.add(
                            "No profile or --dialect names the adapter, so macros take their default form.".into(),
                        );
                    }
                    return Ok(Some(found));
                }
            }
        }
        Ok(None)
    }
}
