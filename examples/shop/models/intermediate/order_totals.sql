{% set sums = [] %}
{% for method in var('methods') %}
  {% do sums.append("sum(case when method = '%s' then amount end) as %s" | format(method, method)) %}
{% endfor %}
select order_id, {{ sums | join(', ') }}
from {{ ref('stg_payments') }}
where method in {{ "('" ~ var('methods') | join("', '") ~ "')" }}
group by order_id
