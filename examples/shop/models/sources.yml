sources:
  - name: raw
    tables:
      - name: orders
      - name: payments
      - name: customers
        columns:
          - name: id
            data_tests: [unique, not_null]
