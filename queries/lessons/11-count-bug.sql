-- Scalar subqueries and the COUNT bug
--
-- Counting each shop's orders looks like GROUP BY and a join. Which shops does that lose?

CREATE TABLE shops (id INT PRIMARY KEY, city TEXT);
INSERT INTO shops VALUES (1, 'Oslo'), (2, 'Lima'), (3, 'Oslo'), (4, NULL);
CREATE TABLE orders (id INT PRIMARY KEY, shop_id INT, total INT);
INSERT INTO orders VALUES (10, 1, 40), (11, 1, 250), (12, 2, 120), (13, NULL, 90);
-- @tables shops orders

-- A scalar subquery stands for one value. If it returns no row the value is NULL, and if it returns
-- two that is an error. This one is correlated, so as written it counts again for every shop.

-- @rows
SELECT s.id, (SELECT count(*) FROM orders o WHERE o.shop_id = s.id) AS orders
FROM shops s;

-- Rewriting a correlated subquery so that it runs once is called decorrelation. The obvious way is
-- to count all the shops' orders at once, and join the counts. Here is that rewrite, made by hand
-- for the shops with no orders:

-- @rows
SELECT s.id
FROM shops s
JOIN (SELECT shop_id, count(*) AS n FROM orders GROUP BY shop_id) c
  ON c.shop_id = s.id
WHERE c.n = 0;

-- It finds none. GROUP BY makes groups only from rows that exist, so no group has a count of 0.
-- This mistake is known as the COUNT bug.
--
-- # The sound way
--
-- First the subquery becomes a dependent join, whose right input still reads the left row. Then the
-- count is grouped. The join is a left join, so that shops without a group survive, and COALESCE
-- turns their NULL back into 0.

-- @trace counterexamples
SELECT s.id, (SELECT count(*) FROM orders o WHERE o.shop_id = s.id) AS orders
FROM shops s;

-- A count always returns exactly one row. A subquery that might return two gets a single join: a
-- left join that raises the error on a second match.
--
-- # Try it
--
-- Change count(*) to sum(o.total). The sum of no rows is NULL, not 0: is COALESCE still there? Then
-- change it to plain o.total, and look at the join. Run that one with no-rows after the directive,
-- since on these tables it fails.

-- @exercise summary
SELECT s.id, (SELECT count(*) FROM orders o WHERE o.shop_id = s.id) AS n
FROM shops s;

-- @solution
-- The left join's own NULL is the right sum for a shop without orders, so nothing is put back.

-- @summary
SELECT s.id, (SELECT sum(o.total) FROM orders o WHERE o.shop_id = s.id) AS n
FROM shops s;

-- Without an aggregate the subquery can return two rows, as it does for shop 1. So the join is a
-- single join, which raises that error.

-- @summary no-rows
SELECT s.id, (SELECT o.total FROM orders o WHERE o.shop_id = s.id) AS n
FROM shops s;

-- @quiz
SELECT s.id, (SELECT max(o.total) FROM orders o WHERE o.shop_id = s.id) AS top
FROM shops s;
SELECT o.id, (SELECT s.city FROM shops s WHERE s.id = o.shop_id) AS city
FROM orders o;
