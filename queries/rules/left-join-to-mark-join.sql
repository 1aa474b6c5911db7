SELECT o.id
FROM orders o LEFT JOIN refunds r ON r.order_id = o.id
WHERE r.order_id IS NULL;
