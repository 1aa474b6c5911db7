-- With --data queries/lake, the inferred filter skips row groups of orders.
SELECT o.total, l.quantity
FROM orders o JOIN lineitem l ON l.orderkey = o.orderkey
WHERE l.orderkey = 2;
