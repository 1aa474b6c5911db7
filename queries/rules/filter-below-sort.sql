SELECT s.id
FROM (SELECT id, total FROM orders ORDER BY id) s
WHERE s.total > 100;
