SELECT s.shop, s.revenue
FROM (SELECT o.shop, sum(o.total) AS revenue FROM orders o GROUP BY o.shop) s
WHERE s.shop IN (SELECT a.shop FROM audits a);
