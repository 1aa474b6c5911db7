SELECT g.id
FROM (SELECT id, total + tax AS gross FROM orders) g
WHERE g.gross > 100;
