SELECT p.name, o.id
FROM promotions p JOIN orders o ON o.day BETWEEN p.first_day AND p.last_day
WHERE p.first_day >= 100;
