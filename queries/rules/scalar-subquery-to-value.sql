SELECT e.id, u.name
FROM events e JOIN users u ON u.id = e.user_id
WHERE e.day > (SELECT max(l.day) FROM loaded l);
