-- Barriers: aggregates, windows, LIMIT and volatile functions
--
-- Joins are not the only operators in a condition's way. Which others let it through?

CREATE TABLE orders (id INT PRIMARY KEY, shop_id INT, total INT);
INSERT INTO orders VALUES (10, 1, 40), (11, 1, 250), (12, 2, 120), (13, NULL, 90);
-- @tables orders

-- One test decides. If an operator's answer for one row depends on other rows, dropping those
-- others first changes the answer. An operator that stops a condition so is a barrier.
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
-- A condition on the partition's columns drops whole partitions, and passes. Any other would change
-- which order gets number 1.

-- @summary counterexamples
SELECT id, total
FROM (SELECT id, shop_id, total,
        row_number() OVER (PARTITION BY shop_id ORDER BY id DESC) AS n
      FROM orders) latest
WHERE n = 1 AND shop_id = 1 AND total < 100;

-- # LIMIT
--
-- ORDER BY becomes Sort, and LIMIT keeps the first rows. "Of the two largest orders, those of shop
-- 1" is not "the two largest orders of shop 1". Nothing passes a LIMIT.

-- @summary counterexamples
SELECT id
FROM (SELECT id, shop_id FROM orders ORDER BY total DESC LIMIT 2) largest
WHERE shop_id = 1;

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
-- In the window query, add total to PARTITION BY. Does total < 100 now reach the scan? Is it still
-- the same question?
