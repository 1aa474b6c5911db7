//! Each expected text without an unknown value in it is what Jinja itself gives.

use std::sync::Arc;

use super::{Expansion, expand};
use crate::source::{Diagnostic, ReadOptions, Role, SourceFile};

fn attempt(template: &str) -> Result<Expansion, Diagnostic> {
    let file = Arc::new(SourceFile::new("model.sql", template.to_owned(), Role::Queries));
    expand(&file, &ReadOptions::default()).map(|expansion| expansion.expect("it is a template"))
}

fn text(template: &str) -> String {
    attempt(template).expect("it expands").file.text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn choices(template: &str) -> String {
    attempt(template).expect("it expands").choices.join(" ")
}

#[test]
fn values_behave_as_in_python() {
    for (template, expected) in [
        ("{% set a = [] %}{% set b = a %}{% do b.append(1) %}{% do a.extend([2, 3]) %}{{ a }}", "[1, 2, 3]"),
        ("{% set a = 'c,b'.split(',') %}{% do a.insert(0, 'd') %}{{ a.pop() }} {{ a | sort | join }}", "b cd"),
        ("{% set d = {'z': 1} %}{% do d.update({'a': 2}, m=3) %}{{ d.keys() | join }} {{ d.get('q') }}", "zam None"),
        ("{% set n = namespace(s=0) %}{% for i in range(1, 7, 2) %}{% set n.s = n.s + i %}{% endfor %}{{ n.s }}", "9"),
        ("{% set s = 0 %}{% for i in [1] %}{% set s = 5 %}{% endfor %}{{ s }}", "0"),
        ("{{ -7 // 2 }} {{ -7 % 3 }} {{ 7 / 2 }} {{ 2 ** 10 }} {{ +1 }} {{ 'ab' * 2 }}", "-4 2 3.5 1024 1 abab"),
        ("{{ 'abcde'[1:-1] }} {{ [1, 2, 3][::-1] }} {{ [1, 2, 3][-1] }} {{ 'abcde'[4:1:-2] }}", "bcd [3, 2, 1] 3 ec"),
        ("{{ '%s-%02d' % ('a', 7) }} {{ '{}x'.format(1) }} {{ '7'.zfill(3) }} {{ 'x' | int(4) }}", "a-07 1x 007 4"),
        ("{% for k, v in {'a': 1, 'b': 2}.items() if v > 1 %}{{ k }}{{ loop.length }}{% else %}-{% endfor %}", "b1"),
        ("{% for i in range(5) %}{% if i == 2 %}{% break %}{% endif %}{{ i }}{% endfor %}", "01"),
        ("{{ [{'n': 'A'}, {'n': 'B'}] | map(attribute='n') | map('lower') | reject('eq', 'a') | list }}", "['b']"),
        ("{% filter upper %}a{% endfilter %}{% set b | trim %} b {% endset %}[{{ b }}]", "A[b]"),
        ("{{ 1 < 2 < 2 }} {{ 'b' not in 'abc' }} {{ none or 'x' }} {{ 'y' if false }}", "False False x"),
        ("{{ modules.re.sub('([a-z])_', '\\\\1-', 'a_b_') }} {{ fromjson('{\"k\": [1]}').k[0] }}", "a-b- 1"),
    ] {
        assert_eq!(text(template), expected, "{template}");
    }
}

#[test]
fn macros_take_arguments_and_return_values() {
    for (template, expected) in [
        ("{% macro m(a, b=a ~ '!') %}{{ b }}{% endmacro %}{{ m('x') }} {{ m(b='y', a=1) }}", "x! y"),
        ("{% macro m() %}{{ varargs | length }}{{ kwargs.k }}{% endmacro %}{{ m(*[1, 2], **{'k': 'v'}) }}", "2v"),
        ("{% macro m() %}lost{% do return([1, 2]) %}lost{% endmacro %}{{ m() | sum }}", "3"),
        ("{% macro m(n) %}{{ return(1 if n < 2 else n * m(n - 1)) }}{% endmacro %}{{ m(5) }}", "120"),
        (
            "{% macro m() %}({{ caller(2) }}){% endmacro %}{% for a in [3] %}{% call(b) m() %}{{ a * b }}{% endcall %}{% endfor %}",
            "(6)",
        ),
    ] {
        assert_eq!(text(template), expected, "{template}");
    }
}

#[test]
fn every_branch_on_an_unknown_value_is_told() {
    for (test, branch, told) in [
        ("flag", "no", "flag is unknown, so it is taken as false"),
        ("target.name == 'prod'", "no", "`target.name == 'prod'` is taken as false"),
        ("target.name != 'prod'", "yes", "`target.name != 'prod'` is taken as true"),
        ("target.name | upper in ['A']", "no", "target.name is unknown"),
        ("'x_' ~ var('v') == 'x_a'", "no", "v is unknown"),
        ("var('days') + 1 > 3", "no", "`days + 1 > 3` is taken as false"),
        ("target.name.startswith('ci')", "no", "`target.name.startswith('ci')` is taken as false"),
        ("extra is defined", "no", "`extra is defined` is taken as false"),
        ("{'a': 1}.get(target.name)", "no", "target.name is unknown"),
        ("'id' in adapter.get_columns_in_relation(this) | map(attribute='name')", "yes", "is taken to exist"),
        ("run_query('select 1').rows | length > 0", "yes", "one row of unknown values"),
        ("adapter.get_relation('d', 's', 't') is none", "no", "whether s.t exists"),
    ] {
        let template = format!("{{% if {test} %}}yes{{% else %}}no{{% endif %}}");
        assert_eq!(text(&template), branch, "{test}");
        assert!(choices(&template).contains(told), "{test}: {}", choices(&template));
    }
}

#[test]
fn an_unknown_value_becomes_what_its_place_needs() {
    for (template, expected) in [
        (
            "select 1 from t where d = date '{{ ds }}' and e = {{ ds }}",
            "select 1 from t where d = CAST(:ds AS date) and e = :ds_2",
        ),
        ("select 1 from {{ db }}.t_{{ n }} where k in {{ ks }}", "select 1 from db.t_n where k in (:ks, :ks_more)"),
        ("select 1 from t where d > {{ macros.ds_add(ds, -1) }}", "select 1 from t where d > :ds_add"),
        ("select {{ m('a') }} from {{ kit.rows() }}", "select {{ m('a') }} from {{ kit.rows() }}"),
        ("with d as ({{ m(ref('t')) }}) select 1", "with d as ( SELECT * FROM {{ m(t) }} ) select 1"),
        ("with t as (select * from {{ ref('t') }}) select 1", "with t as (select * from model.t) select 1"),
        (
            "select 1 from{{ ref('order') }}o join {{ source('s', '2024') }}",
            "select 1 from \"order\" o join s.\"2024\"",
        ),
        ("select 1 from {{ ref('t') }}_old", "select 1 from t_old"),
        ("select 1 from {{ ref('t') }}, {{ source('s', 't') }}", "select 1 from model.t, s.t"),
    ] {
        assert_eq!(text(template), expected, "{template}");
    }
}

#[test]
fn a_macro_that_fails_spoils_only_its_call() {
    let template =
        "{% macro m() %}{{ exceptions.raise_compiler_error('no') }}{% endmacro %}select {{ m() }}, {{ 1 + 1 }}";
    assert_eq!(text(template), "select {{ m() }}, 2");
    assert!(choices(template).contains("`m()` is not expanded, because it raises an error (no)"));
}

#[test]
fn work_is_bounded() {
    for template in [
        "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}",
        "{{ range(10 ** 15) | length }}",
        "{{ 'x' * 10 ** 12 }}",
        "{{ [1] * 10 ** 12 }}",
        "{{ 'a\nb' | indent(10 ** 11) }}",
        "{{ 'x'.rjust(10 ** 12) }}",
        "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}",
        "{% set a = [] %}{% do a.append(a) %}{{ a == a }}",
        "{% set n = namespace(s='x') %}{% for i in range(99) %}{% set n.s = n.s ~ n.s %}{% endfor %}",
        "{% set n = namespace(a=[]) %}{% for i in range(60) %}{% set n.a = [n.a, n.a] %}{% endfor %}{{ n.a }}",
    ] {
        let worker = std::thread::Builder::new().stack_size(64 << 20).spawn(move || attempt(template).err());
        let problem = worker.expect("it starts").join().expect("it does not panic");
        assert!(problem.is_some_and(|problem| problem.message.contains("limit")), "{template}");
    }
}

#[test]
fn lines_are_those_of_the_template() {
    let template =
        "{% set body %}\nfirst\n{% endset %}{% macro m() %}\n\nthird{% endmacro %}\n{{ body }} second\n{{- m() }}";
    let file = attempt(template).expect("it expands").file;
    let line_of = |word| file.line_at(file.text.find(word).expect("it is printed"));
    assert_eq!(["first", "second", "third"].map(line_of), [2, 6, 7]);
}
