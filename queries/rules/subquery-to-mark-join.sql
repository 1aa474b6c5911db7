SELECT c.name
FROM customers c
WHERE c.tier = 1 OR c.id IN (SELECT o.customer_id FROM orders o);
