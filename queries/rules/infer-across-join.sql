SELECT o.id, r.amount
FROM orders o LEFT JOIN refunds r ON r.order_id = o.id
WHERE o.id > 100;
