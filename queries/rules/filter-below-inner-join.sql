SELECT o.id, c.name
FROM orders o JOIN customers c ON c.id = o.customer_id
WHERE o.total > 100 AND c.region = 'north';
