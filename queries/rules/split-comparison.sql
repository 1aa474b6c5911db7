SELECT o.id
FROM orders o JOIN customers c ON c.id = o.customer_id
WHERE (o.shop, c.tier) = (2, 1);
