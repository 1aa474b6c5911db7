select c.id, r.name, t.card, t.cash
from {{ ref('stg_customers') }} c
join {{ ref('regions') }} r on r.code = c.region
join {{ ref('stg_orders') }} o on o.customer_id = c.id
left join {{ ref('order_totals') }} t on t.order_id = o.id
where r.is_served and {{ since_first_day('c.joined_on') }}
{% if target.name == 'dev' %} and o.id < 1000 {% endif %}
