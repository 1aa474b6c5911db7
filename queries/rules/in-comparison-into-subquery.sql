SELECT c.name
FROM customers c
WHERE c.id NOT IN (SELECT o.customer_id FROM orders o)
