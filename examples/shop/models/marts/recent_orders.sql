select o.id, o.ordered_on, p.amount
from {{ ref('stg_orders') }} o
join {{ ref('stg_payments') }} p on p.order_id = o.id
where {{ since_first_day('o.ordered_on') }}
  and p.method = 'card'
