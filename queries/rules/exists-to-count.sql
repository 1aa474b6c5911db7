SELECT c.name
FROM customers c
WHERE EXISTS (SELECT * FROM orders o WHERE o.total > 100);
