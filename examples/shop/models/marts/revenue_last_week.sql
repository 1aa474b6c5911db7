select * from {{ ref('daily_revenue') }}
where paid_on >= {{ dbt.dateadd('day', -7, 'current_date') }}
