SELECT c.name, o.total
FROM customers c
LEFT JOIN orders o ON o.customer_id = c.id AND abs(o.total) > 5
WHERE c.region = 'north'
  AND NOT EXISTS (SELECT 1 FROM bans b WHERE b.customer_id = c.id);

SELECT * FROM days, shops s
WHERE s.id NOT IN (SELECT c.shop_id FROM closures c)
  AND (s.is_new OR EXISTS (SELECT 1 FROM visits v WHERE v.shop_id = s.id AND random() < 0.5));
