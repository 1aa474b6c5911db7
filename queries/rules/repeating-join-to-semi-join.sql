SELECT DISTINCT c.region
FROM customers c JOIN orders o ON o.customer_id = c.id;
