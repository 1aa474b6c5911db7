SELECT o.id, r.amount
FROM orders o FULL JOIN refunds r ON r.order_id = o.id
WHERE o.total > r.amount;
