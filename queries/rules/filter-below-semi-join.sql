SELECT c.name
FROM customers c LEFT SEMI JOIN orders o ON o.customer_id = c.id
WHERE c.region = 'north';
