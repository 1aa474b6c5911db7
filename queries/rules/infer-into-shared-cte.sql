WITH paid AS MATERIALIZED (SELECT id, total FROM orders)
SELECT id FROM paid WHERE total > 500
UNION ALL
SELECT id FROM paid WHERE total < 5
