SELECT region, count(*)
FROM customers
GROUP BY region
HAVING region <> 'north' AND count(*) > 1;
