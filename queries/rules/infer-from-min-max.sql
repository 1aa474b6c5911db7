SELECT customer_id, max(day)
FROM orders
GROUP BY customer_id
HAVING max(day) > 100;
