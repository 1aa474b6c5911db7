SELECT o.id, r.amount
FROM orders o LEFT JOIN refunds r ON FALSE;
