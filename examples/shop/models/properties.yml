models:
  - name: stg_customers
    latest_version: 2
    versions:
      - v: 1
        config:
          materialized: table
      - v: 2
  - name: revenue_last_week
    config:
      materialized: view
