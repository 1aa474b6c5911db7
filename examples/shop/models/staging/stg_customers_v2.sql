select id, region, joined_on from {{ source('raw', 'customers') }} c where {{ kit.live('c') }}
