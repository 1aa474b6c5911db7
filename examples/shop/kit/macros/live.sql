{% macro live(table) %}
  {{ return(adapter.dispatch('live', 'kit')(table)) }}
{% endmacro %}

{% macro default__live(table) %}{{ table }}.deleted_at is null{% endmacro %}
