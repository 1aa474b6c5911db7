SELECT o.id, r.amount
FROM refunds r RIGHT JOIN orders o ON r.order_id = o.id
WHERE o.total > 100;
