//! dbt projects, with no flag and with `--manifest`.

use serde_json::{Value, json};

use crate::support::{self, Project, filtered, list, text};

const SETTINGS: &str = "name: shop\n";
const UP: &str = "select * from {{ source('web', 'visits') }}";
const READS_UP: &str = "select * from {{ ref('up') }} where day = 1";

fn project(model: &str, others: &[(&str, &str)]) -> Project {
    Project::new(&[&[("dbt_project.yml", SETTINGS), ("models/model.sql", model)], others].concat())
}

fn query(project: &Project, flags: &[&str]) -> Value {
    project.run(&[&["models/model.sql", "--format", "json"], flags].concat()).exits(0).queries().remove(0)
}

fn filters(model: &str, others: &[(&str, &str)]) -> Vec<String> {
    filtered(&query(&project(model, others), &[]))
}

fn assumes(query: &Value, words: &str) -> bool {
    list(&query["assumptions"]).iter().any(|sentence| text(sentence).contains(words))
}

#[test]
fn only_views_and_ephemeral_models_are_read_through() {
    let configured = |materialized: &str| format!("{{{{ config(materialized={materialized}) }}}} {UP}");
    let tables = "name: shop\nmodels: {+materialized: table}";
    let in_properties = ("models/p.yml", "models:\n- name: up\n  config: {materialized: view}");
    for (files, expected) in [
        (&[("models/up.sql", UP)][..], "visits.day"),
        (&[("models/up.sql", &configured("'ephemeral'"))], "visits.day"),
        (&[("models/up.sql", &configured("'incremental'"))], "up.day"),
        (&[("models/up.sql", &configured("var('how')"))], "up.day"),
        (&[("models/up.sql", UP), ("dbt_project.yml", tables)], "up.day"),
        (&[("models/up.sql", UP), ("dbt_project.yml", tables), in_properties], "visits.day"),
        (&[("models/up.sql", &configured("'table'")), in_properties], "up.day"),
        (
            &[
                ("models/a/b/up.sql", UP),
                ("dbt_project.yml", "name: shop\nmodels: {shop: {a: {materialized: table, b: {+materialized: view}}}}"),
            ],
            "visits.day",
        ),
        (
            &[
                ("models/up.sql", UP),
                (
                    "dbt_project.yml",
                    "name: shop\nvars: {big: true}\nmodels: {+materialized: \"{{ 'table' if var('big') else 'view' }}\"}",
                ),
            ],
            "up.day",
        ),
        (&[("models/up.py", "def model(dbt, session): pass")], "up.day"),
        (&[("seeds/up.csv", "day\n1")], "up.day"),
        (&[("snapshots/s.sql", "{% snapshot up %} select 1 as day {% endsnapshot %}")], "up.day"),
    ] {
        let query = query(&project(READS_UP, files), &[]);
        assert_eq!(filtered(&query), [expected], "{files:?}");
        assert!(!assumes(&query, "does not hold"), "{files:?}");
    }
}

#[test]
fn the_root_project_overrides_a_packages_config_and_variables() {
    let package = [
        ("dbt_packages/kit/dbt_project.yml", "name: kit\nvars: {kit: {column: a}}"),
        (
            "dbt_packages/kit/models/up.sql",
            "{{ config(materialized='table') }} select * from t where {{ var('column') }} = 1",
        ),
    ];
    assert_eq!(filters(READS_UP, &package), ["up.day"]);
    let settings = ("dbt_project.yml", "name: shop\nvars: {column: b}\nmodels: {kit: {+materialized: view}}");
    assert_eq!(filters(READS_UP, &[package[0], package[1], settings]), ["t.b", "t.day"]);
}

#[test]
fn a_ref_finds_its_version() {
    let files = [
        (
            "models/p.yml",
            "models:\n- name: up\n  latest_version: 2\n  versions: [{v: 1, defined_in: old}, {v: 2}, {v: 3}]",
        ),
        ("models/old.sql", "select * from one"),
        ("models/up.sql", "select * from two"),
        ("models/up_v3.sql", "select * from three"),
    ];
    for (arguments, expected) in [("", "two.day"), (", v=1", "one.day"), (", version='3'", "three.day")] {
        assert_eq!(filters(&READS_UP.replace("'up'", &format!("'up'{arguments}")), &files), [expected]);
    }
}

#[test]
fn dispatch_follows_the_adapter_and_the_search_order() {
    let kit = "{% macro live() %}{{ return(adapter.dispatch('live', 'kit')()) }}{% endmacro %}
        {% macro default__live() %}a{% endmacro %}{% macro postgres__live() %}b{% endmacro %}";
    let project = project(
        "select * from t where {{ kit.live() }}",
        &[("dbt_packages/kit/dbt_project.yml", "name: kit"), ("dbt_packages/kit/macros/m.sql", kit)],
    );
    let default = query(&project, &[]);
    assert!(filtered(&default) == ["t.a"] && assumes(&default, "macros take their default form"));
    assert_eq!(filtered(&query(&project, &["--dialect", "redshift"])), ["t.b"]);
    project.write("dbt_project.yml", "name: shop\nprofile: p");
    project.write("profiles.yml", "p: {target: dev, outputs: {dev: {type: postgres, password: hush}}}");
    assert_eq!(filtered(&query(&project, &[])), ["t.b"]);
    project.write("macros/own.sql", "{% macro default__live() %}c{% endmacro %}");
    assert_eq!(filtered(&query(&project, &[])), ["t.c"]);
    project.write("dbt_project.yml", "name: shop\ndispatch: [{macro_namespace: kit, search_order: [kit]}]");
    assert_eq!(filtered(&query(&project, &[])), ["t.a"]);
}

#[test]
fn a_template_sees_neither_the_environment_nor_a_profiles_secrets() {
    let profile = ("profiles.yml", "p: {target: dev, outputs: {dev: {type: postgres, password: hush}}}");
    let model = "select * from t where a = '{{ target.password }}' and b = '{{ env_var('PATH') }}'";
    let run = project(model, &[profile, ("dbt_project.yml", "name: shop\nprofile: p")]).run(&["models/model.sql"]);
    assert!(!run.exits(0).says(":target_password").says(":PATH").has("hush"));
}

#[test]
fn a_broken_upstream_model_is_a_stored_table() {
    for broken in ["select from from", "{% if %}", "select x.a from t", "{{ gone() }}", "select * from {{ ref('up') }}"]
    {
        let query = query(&project(READS_UP, &[("models/up.sql", broken)]), &[]);
        assert!(filtered(&query) == ["up.day"] && assumes(&query, "up is taken as a stored table"), "{broken}");
    }
}

#[test]
fn this_and_sources_are_stored_under_views_too() {
    let project = Project::new(&[
        (
            "m/visits.sql",
            "select * from {{ source('web', 'visits') }} v where v.id not in (select t.id from {{ this }} t) limit 5",
        ),
        ("m/big.sql", "{{ config(materialized='table') }} select * from t"),
        ("q.sql", "select * from {{ source('web', 'visits') }} v, {{ ref('big') }} b where v.a = 1 and b.b = 1"),
    ]);
    let queries = project.run(&["--views", "m", "q.sql", "m/visits.sql", "--format", "json"]).exits(0).queries();
    assert_eq!(filtered(&queries[0]), ["big.b", "visits.a"]);
}

#[test]
fn macros_that_list_columns_keep_the_scans() {
    let utils = "{% macro union_relations(relations) %}{{ return(adapter.dispatch('union_relations', 'dbt_utils')(relations)) }}{% endmacro %}
        {% macro default__union_relations(relations) %}{% endmacro %}";
    let files = [("dbt_packages/u/dbt_project.yml", "name: dbt_utils"), ("dbt_packages/u/macros/m.sql", utils)];
    let union = "select * from ({{ dbt_utils.union_relations([ref('a'), ref('b')]) }}) u where day = 1";
    assert_eq!(filters(union, &files), ["a.day", "b.day"]);
    let excluding =
        "select * from (select {{ kit.star(ref('a'), except=['gone']) }} from {{ ref('a') }}) s where day = 1";
    assert_eq!(filters(excluding, &[("models/a.sql", "select day from t")]), ["t.day"]);
    let listed = "select * from (select {% for c in adapter.get_columns_in_relation(ref('up')) %}{{ c.name }}, {% endfor %} 1 as one
        from {{ ref('up') }}) s where day = 1";
    assert_eq!(filters(listed, &[("seeds/up.csv", "id,day\n")]), ["up.day"]);
    assert_eq!(filters(listed, &[("models/up.sql", "select id, day from t")]), ["t.day"]);
    assert!(filters(listed, &[("models/up.sql", "select * from t")]).is_empty());
    let cycle = ("models/up.sql", "select 1 as day {% do adapter.get_columns_in_relation(ref('model')) %}");
    assert!(filters(listed, &[cycle]).is_empty());
}

#[test]
fn yes_and_no_are_booleans_unless_quoted() {
    let settings = ("dbt_project.yml", "name: shop\nvars:\n  sample: no # for now\n  answer: 'no'\n");
    let model = "select * from t where {{ 'a' if var('sample') else 'b' }} and {{ var('answer') }}_c";
    assert_eq!(filters(model, &[settings]), ["t.b", "t.no_c"]);
}

#[test]
fn a_schema_may_use_the_warehouses_names() {
    let project = project(
        "select * from {{ source('web', 'visits') }} v join {{ ref('up') }} u on u.id = v.id where day = 1",
        &[
            ("models/up.sql", "{{ config(materialized='table', alias='users') }} select 1 as id"),
            ("models/s.yml", "sources:\n- {name: web, schema: raw, tables: [{name: visits, identifier: visits_v2}]}"),
            ("schema.sql", "create table raw.visits_v2 (id int, day int); create table users (id int)"),
        ],
    );
    let query = query(&project, &["--schema", "schema.sql"]);
    assert!(filtered(&query) == ["visits.day"] && !assumes(&query, "no schema"));
}

#[test]
fn a_file_that_a_guess_leaves_empty_is_unread() {
    let project = project("{% if target.name == 'prod' %} select 1 {% endif %}", &[]);
    project.run(&["models", "--format", "json"]).exits(2).says("\"status\":\"unread\"").says("is taken as false");
    project.write("models/model.sql", "select * from ({% if target.name == 'prod' %} select 1 {% endif %}) s");
    project
        .run(&["models", "--format", "json"])
        .exits(2)
        .says("\"status\":\"unread\"")
        .says("a guess may be the cause");
}

#[test]
fn nothing_is_said_of_what_depends_on_an_unexpanded_macro() {
    for sql in [
        "select * from a join b on a.k = b.k where {{ m('b.x') }}",
        "select * from a where a.x > {{ m() }}",
        "select * from a left join b on a.k = b.k and {{ m() }}",
        "select * from (select k, {{ m('x') }} as n from t) s where k = 1",
        "select * from (select k, {{ m('x') }} as n from t group by k) s where n = 1",
        "select * from (select k, {{ m() }} from t) s where other = 1",
        "select * from (select k from t {{ m() }}) s where k = 1",
        "with d as ({{ m(ref('t')) }}) select * from d where k = 1",
        "select * from {{ m() }} d where d.k = 1",
    ] {
        let query = support::json(sql, &[]);
        assert!(filtered(&query).is_empty(), "{sql}");
        let is_told = |blocked: &Value| blocked["kind"] == "unknown" && text(&blocked["why"]).contains("{{ m(");
        assert!(list(&query["blocked"]).iter().any(is_told), "{sql}");
    }
    assert_eq!(filtered(&support::json("select {{ m() }} as n from t where k = 1 and {{ m() }}", &[])), ["t.k"]);
}

#[test]
fn every_file_is_accounted_for() {
    let project = project(
        "select 1 from t",
        &[
            ("models/broken.sql", "select from from"),
            ("models/whole.sql", "{{ kit.rollup(ref('model')) }}"),
            ("models/beside.sql", "select id from t\n{{ where_live() }} and a"),
            ("macros/m.sql", "{% test fresh(model) %} select * from {{ model }} {% endtest %}"),
        ],
    );
    let run = project
        .run(&[".", "--format", "json"])
        .exits(2)
        .says("models/beside.sql:2:")
        .says("`where_live()` is not expanded");
    let whole: Value = serde_json::from_str(&run.says("the package kit is not installed").out).expect("it is JSON");
    let files: Vec<String> =
        list(&whole["files"]).iter().map(|file| format!("{} {}", text(&file["path"]), text(&file["status"]))).collect();
    let expected = [
        "macros/m.sql no-query",
        "models/beside.sql unread",
        "models/broken.sql failed",
        "models/model.sql planned",
        "models/whole.sql unread",
    ];
    assert_eq!(files, expected);
    project.run(&["."]).says("5 files: 1 planned, 1 failed, 2 unread behind a macro and 1 with no query.");
}

#[test]
fn broken_yaml_is_named_with_its_line() {
    let project = project(READS_UP, &[("models/up.sql", UP), ("models/p.yml", "models:\n- name: up\n   config: [")]);
    assert!(assumes(&query(&project, &[]), "line 3 of models/p.yml"));
    project.write("dbt_project.yml", "name: shop\nvars: [");
    let run = project.run(&["models"]).exits(2).says("dbt_project.yml:");
    assert_eq!(run.err.matches("this is not YAML").count(), 1);
}

fn manifest(model: &str, compiled: &str) -> String {
    let relation = |name: &str, materialized: &str| {
        json!({"name": name, "resource_type": "model", "package_name": "shop", "original_file_path": format!("models/{name}.sql"),
            "relation_name": format!("\"db\".\"main\".\"{name}\""), "config": {"materialized": materialized}})
    };
    let mut own = relation("model", "table");
    own["raw_code"] = model.into();
    own["compiled_code"] = compiled.into();
    own["depends_on"] = json!({"nodes": ["model.shop.up"]});
    let test = |name: &str, condition: Value| json!({"test_metadata": {"name": name}, "column_name": "id", "attached_node": "model.shop.up", "config": {"where": condition}});
    let nodes = json!({"model.shop.model": own, "model.shop.up": relation("up", "table"),
        "test.shop.a": test("unique", Value::Null), "test.shop.b": test("not_null", "day > 1".into())});
    json!({"metadata": {"adapter_type": "postgres", "project_name": "shop"}, "nodes": nodes}).to_string()
}

#[test]
fn the_manifest_answers_for_the_warehouse_while_it_is_current() {
    let model = "select *\nfrom {{ ref('up') }}\nwhere {{ run_query('select 1')[0][0] }}\n";
    let manifest = manifest(model, "select *\nfrom \"db\".\"main\".\"up\"\nwhere\n day = 1");
    let project = project(model, &[("models/up.sql", UP), ("target/manifest.json", &manifest)]);
    let flags = ["--manifest", "target/manifest.json"];
    let compiled = query(&project, &flags);
    assert!(filtered(&compiled) == ["up.day"] && compiled["conditions"][0]["line"] == 3);

    let columns = json!({"id": {"name": "id", "type": "integer", "index": 1}, "day": {"name": "day", "type": "integer", "index": 2}});
    project.write("target/catalog.json", json!({"nodes": {"model.shop.up": {"columns": columns}}}).to_string());
    let typed = query(&project, &flags);
    assert!(assumes(&typed, "In up, id is unique. dbt tests this") && !assumes(&typed, "no schema"));

    project.write("models/model.sql", "select * from {{ ref('up') }} where id = 1");
    let edited = query(&project, &flags);
    assert!(filtered(&edited) == ["up.id"] && assumes(&edited, "manifest.json is older than models/model.sql"));
}

#[test]
fn a_file_that_is_no_manifest_is_refused() {
    let project = project("select 1", &[("results.json", "{\"results\": []}")]);
    project.run(&["models", "--manifest", "results.json"]).exits(2).says("results.json is not dbt's manifest.json");
    project.run(&["models", "--manifest", "gone.json"]).exits(2).says("cannot read gone.json");
}

#[test]
fn no_cte_is_taken_for_the_model_of_its_name_however_it_is_written() {
    for head in ["up as", "up  as", "up\n\tas", "up /* old */ as", "up (day) as", "\"up\" as"] {
        let model = format!("with {head} (select day from other) {READS_UP}");
        assert_eq!(filters(&model, &[("models/up.sql", UP)]), ["visits.day"], "{head}");
    }
}

#[test]
fn a_mistake_in_a_disabled_model_is_only_a_warning() {
    let model = "{{ config(enabled=false) }} with c as (select 1 as x) select y from c";
    project(model, &[("models/up.sql", UP)]).run(&["models"]).exits(0).says("disabled, and is not planned");
}

#[test]
fn a_tracked_model_is_read_although_git_would_ignore_it() {
    let project = project(UP, &[("models/downloads/up.sql", UP)]);
    project.commit();
    project.write(".gitignore", "downloads/");
    project.write("models/downloads/scratch.sql", UP);
    project.run(&["models", "--summary"]).exits(0).says("2 files");
}

#[test]
fn a_bound_that_each_batch_has_anyway_may_be_deleted() {
    let model = "{{ config(materialized='incremental', incremental_strategy='microbatch') }} select * from t";
    let project = project(&format!("{model} where day > '2025-01-01'"), &[]);
    project.commit();
    project.write("models/model.sql", model);
    project.run(&["check", "--base", "HEAD", "--regressions-only"]).exits(0).says("strategy microbatch");
}
