SELECT shop, sum(total)
FROM orders
GROUP BY shop
HAVING (shop = 1 AND sum(total) > 5) OR (shop = 2 AND sum(total) > 50);
