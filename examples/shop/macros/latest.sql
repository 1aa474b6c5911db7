{# The newest row for each key. #}
{% macro latest(relation, key, by) %}
  select * from {{ relation }}
  qualify row_number() over (partition by {{ key }} order by {{ by }} desc) = 1
{% endmacro %}
