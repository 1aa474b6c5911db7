-- Barriers: aggregates, windows, LIMIT and volatile functions
--
-- Joins are not the only operators in a condition's way. Which others let it through?

CREATE TABLE orders (id INT PRIMARY KEY, shop_id INT, total INT);
INSERT INTO orders VALUES (10, 1, 40), (11, 1, 250), (12, 2, 120), (13, NULL, 90);
-- @tables orders

-- One test decides. If an operator's answer for a row that is kept depends on rows that the
-- condition drops, dropping them first can change the answer. Such an operator is a barrier to it.
--
-- # Aggregates
--
-- GROUP BY becomes the operator Aggregate, which makes one row from each group of rows with the
-- same grouping key. HAVING filters those rows. A condition on the key keeps or drops whole groups,
-- so it can run first. A condition on a sum cannot: the sum does not exist yet.

-- @summary
SELECT shop_id, sum(total) AS sales
FROM orders
GROUP BY shop_id
HAVING shop_id < 3 AND sum(total) > 200;

-- # Windows
--
-- A window function, written with OVER, computes a value for each row from the other rows of its
-- partition: those that agree on the columns after PARTITION BY. Here it numbers each shop's
-- orders, newest first. The query in brackets is a derived table, which the outer query reads as if
-- it were stored.
--
-- A condition on the partition's columns drops whole partitions, and passes. total < 100 does not:
-- it could drop a shop's newest order, and an older one would then get number 1.

-- @summary counterexamples
SELECT id, total
FROM (SELECT id, shop_id, total,
        row_number() OVER (PARTITION BY shop_id ORDER BY id DESC) AS n
      FROM orders) latest
WHERE n = 1 AND shop_id = 1 AND total < 100;

-- What counts is whether a row that is kept could get another number. Under id > 10 none can: every
-- order that it drops is older than all those that it keeps, and so is numbered after them.

-- @summary
SELECT id, n
FROM (SELECT id, shop_id, total,
        row_number() OVER (PARTITION BY shop_id ORDER BY id DESC) AS n
      FROM orders) latest
WHERE id > 10;

-- # LIMIT
--
-- ORDER BY becomes Sort, and LIMIT keeps the first rows. "Of the two largest orders, those of shop
-- 1" is not "the two largest orders of shop 1". So this condition stays above the LIMIT.

-- @summary counterexamples
SELECT id
FROM (SELECT id, shop_id FROM orders ORDER BY total DESC LIMIT 2) largest
WHERE shop_id = 1;

-- But "of the two largest orders, those over 200" is the same as "the two largest of the orders
-- over 200". A condition that only cuts off the end of the order can pass. It drops NULLs too, so
-- they have to be at that end.

-- @summary
SELECT id
FROM (SELECT id, total FROM orders
      ORDER BY total DESC NULLS LAST LIMIT 2) largest
WHERE total > 200;

-- # Volatile functions
--
-- A function is volatile if two calls with the same arguments can give different answers, as
-- random() does. Moving it changes how often it is called. Here it is called once for each pair.
-- Below the join it would be called once for each order, and all the pairs of that order would stay
-- or go together.

-- @summary no-rows
SELECT a.id, b.id
FROM orders a JOIN orders b ON b.shop_id = a.shop_id
WHERE a.total > 200 * random();

-- # Try it
--
-- Add total to PARTITION BY. Does total < 100 now reach the scan? Is it still the same question?

-- @exercise summary
SELECT id, total
FROM (SELECT id, shop_id, total,
        row_number() OVER (PARTITION BY shop_id ORDER BY id DESC) AS n
      FROM orders) latest
WHERE n = 1 AND total < 100;

-- @solution
-- It reaches the scan, but the question has changed: now it is the newest order of each shop and
-- total. Order 10 comes out, though shop 1 has a newer one.

-- @summary
SELECT id, total
FROM (SELECT id, shop_id, total,
        row_number() OVER (PARTITION BY shop_id, total ORDER BY id DESC) AS n
      FROM orders) latest
WHERE n = 1 AND total < 100;

-- @quiz
SELECT shop_id, count(*)
FROM orders
GROUP BY shop_id
HAVING count(*) > 1 AND shop_id <> 2;
SELECT id
FROM (SELECT id, total FROM orders ORDER BY id LIMIT 3) oldest
WHERE id < 12;
SELECT id
FROM (SELECT id, total FROM orders ORDER BY id LIMIT 3) oldest
WHERE id > 10;
