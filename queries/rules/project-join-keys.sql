SELECT o.id, n.id
FROM orders o JOIN orders n ON n.id = o.id + 1;
