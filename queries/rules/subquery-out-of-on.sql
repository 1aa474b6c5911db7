SELECT o.id, c.name
FROM orders o JOIN customers c ON c.id = o.customer_id
  AND o.id IN (SELECT r.order_id FROM refunds r);
