SELECT a.id
FROM (SELECT id, 'new' AS age FROM orders UNION ALL SELECT id, 'old' FROM old_orders) a
WHERE a.age = 'new';
