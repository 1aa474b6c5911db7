select order_id, method, paid_on, cast(cents as {{ dbt.type_numeric() }}) / 100 as amount
from {{ source('raw', 'payments') }} p
where {{ kit.live('p') }}
