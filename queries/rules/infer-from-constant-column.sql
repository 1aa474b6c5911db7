WITH params AS (SELECT 100 AS since)
SELECT o.id
FROM orders o CROSS JOIN params p
WHERE o.day >= p.since;
