-- A filter on one join key reaches both scans.
SELECT * FROM orders JOIN lineitem ON orders.orderkey = lineitem.orderkey
WHERE lineitem.orderkey = 2;
