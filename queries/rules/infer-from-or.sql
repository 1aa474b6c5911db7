SELECT o.id, c.name
FROM orders o JOIN customers c ON c.id = o.customer_id
WHERE (o.total > 500 AND c.tier = 1) OR (o.total < 5 AND c.tier = 2);
