SELECT c.name, top.total
FROM customers c,
     LATERAL (SELECT o.total FROM orders o WHERE o.customer_id = c.id ORDER BY o.total DESC LIMIT 2) top;
