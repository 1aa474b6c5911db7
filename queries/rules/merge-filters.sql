SELECT id, total
FROM orders
WHERE total > 100
HAVING id < 9;
