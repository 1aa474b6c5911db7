SELECT a.id
FROM (SELECT id, total FROM orders UNION ALL SELECT id, total FROM old_orders) a
WHERE a.total > 100;
