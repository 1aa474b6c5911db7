{{ config(materialized='incremental', unique_key='paid_on') }}
select paid_on, sum(amount) as revenue
from {{ ref('stg_payments') }}
{% if is_incremental() %}
where paid_on >= (select max(t.paid_on) from {{ this }} t)
{% endif %}
group by paid_on
