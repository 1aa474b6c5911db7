SELECT d.region
FROM (SELECT DISTINCT region, tier FROM customers) d
WHERE d.tier = 1;
