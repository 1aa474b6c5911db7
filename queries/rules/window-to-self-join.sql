SELECT id, SUM(total) OVER (PARTITION BY customer_id) AS spent
FROM orders
