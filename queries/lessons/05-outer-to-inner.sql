-- How a WHERE turns an outer join inner
--
-- This query says LEFT JOIN. Where did the shops without a large order go?

CREATE TABLE shops (id INT PRIMARY KEY, city TEXT);
INSERT INTO shops VALUES (1, 'Oslo'), (2, 'Lima'), (3, 'Oslo'), (4, NULL);
CREATE TABLE orders (id INT PRIMARY KEY, shop_id INT, total INT);
INSERT INTO orders VALUES (10, 1, 40), (11, 1, 250), (12, 2, 120), (13, NULL, 90);
-- @tables shops orders

-- @rows
SELECT s.id AS shop, o.total
FROM shops s LEFT JOIN orders o ON o.shop_id = s.id
WHERE o.total > 100;

-- In a padded row o.total is NULL, so o.total > 100 is unknown, and WHERE drops the row. A
-- condition that cannot be true when a table's columns are all NULL is said to reject NULLs. Such a
-- condition drops every padded row, and a left join without its padded rows is an inner join.
--
-- The optimizer changes the join to match, which is called narrowing it. After that the condition
-- can go to the scan, as in any inner join.

-- @trace
SELECT s.id AS shop, o.total
FROM shops s LEFT JOIN orders o ON o.shop_id = s.id
WHERE o.total > 100;

-- The rewrite is sound: it is the query that lost the shops. To keep every shop, and show only its
-- large orders, the condition belongs in ON.
--
-- # A condition that accepts NULLs
--
-- COALESCE(o.total, 0) gives 0 where o.total is NULL. So this condition is true of a padded row,
-- the join stays a left join, and the condition stays above it.

-- @summary counterexamples
SELECT s.id AS shop, o.total
FROM shops s LEFT JOIN orders o ON o.shop_id = s.id
WHERE COALESCE(o.total, 0) < 100;

-- # Try it
--
-- Change < to >. Work out the condition's answer for a padded row, predict the join's kind, and
-- then run it.

-- @exercise
SELECT s.id AS shop, o.total
FROM shops s LEFT JOIN orders o ON o.shop_id = s.id
WHERE COALESCE(o.total, 0) < 100;

-- @solution
-- For a padded row it is 0 > 100, which is false. So this condition rejects NULLs, COALESCE or not,
-- and the join turns inner.

-- @summary
SELECT s.id AS shop, o.total
FROM shops s LEFT JOIN orders o ON o.shop_id = s.id
WHERE COALESCE(o.total, 0) > 100;

-- @quiz
SELECT s.id, o.total
FROM shops s LEFT JOIN orders o ON o.shop_id = s.id
WHERE o.total <> 40;
SELECT s.id, o.total
FROM shops s LEFT JOIN orders o ON o.shop_id = s.id
WHERE o.total > 200 OR o.total IS NULL;
