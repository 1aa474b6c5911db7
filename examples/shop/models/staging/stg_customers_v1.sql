select id, region from {{ source('raw', 'customers') }} where region is not null
