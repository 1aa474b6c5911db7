//! dbt's Jinja, and `${name}`.

use crate::support::{Project, explain, filtered, json, list};

pub const MODEL: &str = "{{ config(materialized='incremental', tags=['a']) }}
{% macro above(column, floor) %}{{ column }} > {{ floor }}{% endmacro %}
SELECT
  {% for kind in ['card', 'cash'] %}
  sum(CASE WHEN o.kind = '{{ kind }}' THEN o.total END) AS {{ kind }},
  {% endfor %}
  o.day
FROM {{ ref('orders', v=2) }} o JOIN {{ source('crm', 'shops') }} s ON s.id = o.shop
WHERE {{ above('o.total', var('floor', default=5)) }}
  AND s.city = '{{ var(\"city\") }}'
{% if is_incremental() %} AND o.day > (SELECT max(t.day) FROM {{ this }} t) {% endif %}
GROUP BY o.day";

#[test]
fn a_model_is_expanded_with_each_choice_printed_and_its_own_lines() {
    let query = json(MODEL, &[]);
    assert_eq!(filtered(&query), ["orders.day", "orders.total", "shops.city"]);
    assert_eq!(list(&query["conditions"]).last().expect("there are conditions")["line"], 11);
    assert_eq!(query["conditions"][2]["line"], 10);
    let outcome = explain(MODEL, &[]).says("ref('orders') is a stored table").says("is_incremental() is true");
    assert!(!outcome.says("var('floor') has its default, 5").says("s.city = :city").has("config"));
}

#[test]
fn variables_replace_the_choices() {
    let flags = ["--var", "floor=9", "--var", "city=Oslo", "--var", "is_incremental=false"];
    assert!(!explain(MODEL, &flags).says("o.total > 9").says("s.city = 'Oslo'").has("max("));
    let script = "SET hivevar:floor=3;\nSELECT * FROM t WHERE a > ${hivevar:floor} AND day = '{{ ds }}' AND b = ${b}";
    explain(script, &["--var", "ds=2024-01-01", "--format", "json"])
        .says("t.a > 3 AND t.day = '2024-01-01' AND t.b = :b");
}

#[test]
fn a_ref_reads_the_model_that_views_holds() {
    let project =
        Project::new(&[("models/orders.sql", "SELECT * FROM {{ source('raw', 'events') }}"), ("q.sql", MODEL)]);
    let query = project.run(&["q.sql", "--views", "models", "--format", "json"]).exits(0).queries().remove(0);
    assert_eq!(filtered(&query), ["events.day", "events.total", "shops.city"]);
}

#[test]
fn a_template_reads_no_file_and_no_environment() {
    explain("SELECT * FROM t WHERE a = '{{ env_var('PATH') }}'", &[]).exits(0).says("t.a = :PATH");
    assert!(!explain("{% include 'Cargo.toml' %} SELECT 1", &[]).exits(0).says("reads no file").has("[package]"));
}

#[test]
fn an_error_in_a_template_names_the_users_line() {
    explain("SELECT 1\nFROM t\n{% if %}", &[]).exits(2).says("<stdin>:3:").says("the template cannot be expanded");
    explain("{% for n in range(9) %}\n{% endfor %}\nSELECT a FROM t WHERE ‘", &[]).exits(2).says("<stdin>:3:");
}

#[test]
fn fields_of_a_format_string_are_variables() {
    let sql = "SELECT * FROM {dataset}.orders_{year}\nWHERE total > {least} AND day = '{day}' AND shop = #{shop}";
    explain(sql, &["--var", "year=2024", "--var", "least=5", "--format", "json"])
        .exits(0)
        .says("orders_2024.total > 5 AND orders_2024.day = :day AND orders_2024.shop = :shop")
        .says("The template's dataset is unknown");
    explain("SELECT * FROM t WHERE tags = '{new}' -- {why}", &[]).says("t.tags = '{new}'");
}
