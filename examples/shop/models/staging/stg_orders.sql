{{ latest(source('raw', 'orders'), key='id', by='updated_at') }}
