name: shop
config-version: 2
profile: shop

flags:
  send_anonymous_usage_stats: false

vars:
  first_day: "2025-01-01"
  methods: [card, cash]

models:
  shop:
    intermediate:
      +materialized: ephemeral
    marts:
      +materialized: table
