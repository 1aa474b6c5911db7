-- One condition moves and is copied, and another must stay.
SELECT o.id, r.amount
FROM orders o LEFT JOIN refunds r ON r.order_id = o.id AND o.vip
WHERE o.id > 100;
