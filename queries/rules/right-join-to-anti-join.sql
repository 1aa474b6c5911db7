SELECT c.id
FROM orders o RIGHT JOIN customers c ON c.id = o.customer_id
WHERE o.customer_id IS NULL;
