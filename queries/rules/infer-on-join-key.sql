SELECT o.id, s.town
FROM orders o JOIN shops s ON s.id = o.shop
WHERE (o.shop = 1 AND o.day > 5) OR (o.shop = 2 AND o.day > 9);
