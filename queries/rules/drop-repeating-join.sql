SELECT DISTINCT o.shop
FROM orders o LEFT JOIN refunds r ON r.order_id = o.id;
