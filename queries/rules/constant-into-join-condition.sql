SELECT o.id, r.id
FROM orders o JOIN refunds r ON r.order_id = o.id AND r.amount + 1 = o.total * 2
WHERE o.total = 5;
