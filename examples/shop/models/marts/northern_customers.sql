select c.id, w.revenue
from {{ ref('stg_customers', v=1) }} c cross join {{ ref('revenue_last_week') }} w
where c.region = 'N' and w.revenue > 0
