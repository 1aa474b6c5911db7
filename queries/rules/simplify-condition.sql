SELECT id
FROM orders
WHERE 1 = 1 AND NOT (total <= 10 * 10 OR status = 'void');
