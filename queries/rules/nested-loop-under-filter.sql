SELECT o.id, b.name
FROM orders o JOIN bands b ON o.total < b.ceiling;
