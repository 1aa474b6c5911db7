SELECT id, sum(total) OVER (PARTITION BY customer_id) AS spent
FROM orders
QUALIFY customer_id = 7;
