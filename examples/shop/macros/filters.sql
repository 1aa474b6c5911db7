{% macro since_first_day(column) %}{{ column }} >= date '{{ var("first_day") }}'{% endmacro %}

{# Overrides kit's own form, on DuckDB only. #}
{% macro duckdb__live(table) %}not {{ table }}.is_deleted{% endmacro %}
