-- One query in every engine
--
-- The rules so far are sound in any database. Does every engine apply them?

CREATE TABLE shops (id INT PRIMARY KEY, city TEXT);
INSERT INTO shops VALUES (1, 'Oslo'), (2, 'Lima'), (3, 'Oslo'), (4, NULL);
CREATE TABLE orders (id INT PRIMARY KEY, shop_id INT, total INT);
INSERT INTO orders VALUES (10, 1, 40), (11, 1, 250), (12, 2, 120), (13, NULL, 90);
-- @tables shops orders

-- No. An engine must return the right rows, but it need not find every sound move. A profile is
-- explain's model of one engine: which rules it has, and in which order it runs them. There are
-- profiles for Presto, Trino, Hive, Spark, Flink, Calcite and Dremio.
--
-- Hive has two. The profile hive has the classic rules of lesson 4. The profile hive-cbo adds
-- Hive's cost-based optimizer, which also estimates how much work each plan would be. Such
-- estimates need statistics about the data. explain has none, so it shows only what the rules do.
--
-- This query has a left join that can be narrowed, a condition that can be copied across a key, and
-- a subquery.

-- @compare
SELECT s.id, o.total
FROM shops s LEFT JOIN orders o ON o.shop_id = s.id
WHERE o.shop_id < 3
  AND EXISTS (SELECT * FROM orders big
              WHERE big.shop_id = s.id AND big.total > 100);

-- The order of the rules matters as much as which there are. Spark copies conditions across joins
-- while EXISTS is still a subquery, and only afterwards makes it a semi join. By then the copying
-- is over, so orders big gets no filter on shop_id.
--
-- # One engine closely
--
-- Under a named engine, each join also says how it can run. A hash join files the rows of one input
-- by their join key, and looks up each row of the other. With no key to file by, a join needs a
-- nested loop, which tries every pair. A sound move that the engine does not make is listed as
-- such.

-- @summary hive
SELECT s.id, o.total
FROM shops s LEFT JOIN orders o ON o.shop_id = s.id
WHERE o.total > 100;

-- # Try it
--
-- Change the profile in the directive from hive to spark. Which filter appears that nobody wrote?
-- Then change the directive to @compare.

-- @exercise summary hive
SELECT s.id, o.total
FROM shops s LEFT JOIN orders o ON o.shop_id = s.id
WHERE o.total > 100;

-- @solution
-- Spark narrows the join, and adds o.shop_id IS NOT NULL, since a NULL key matches nothing. s.id
-- needs no such test: it is a PRIMARY KEY.

-- @summary spark
SELECT s.id, o.total
FROM shops s LEFT JOIN orders o ON o.shop_id = s.id
WHERE o.total > 100;

-- Only Hive's classic rules leave the condition above the join.

-- @compare
SELECT s.id, o.total
FROM shops s LEFT JOIN orders o ON o.shop_id = s.id
WHERE o.total > 100;

-- @quiz hive
SELECT s.id, o.total
FROM shops s LEFT JOIN orders o ON o.shop_id = s.id
WHERE o.total < 100 AND s.city = 'Oslo';
