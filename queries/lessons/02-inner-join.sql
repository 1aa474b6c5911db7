-- Pushdown through an inner join
--
-- SQL says that WHERE runs after the join. May a database run it before?

CREATE TABLE shops (id INT PRIMARY KEY, city TEXT);
INSERT INTO shops VALUES (1, 'Oslo'), (2, 'Lima'), (3, 'Oslo'), (4, NULL);
CREATE TABLE orders (id INT PRIMARY KEY, shop_id INT, total INT);
INSERT INTO orders VALUES (10, 1, 40), (11, 1, 250), (12, 2, 120), (13, NULL, 90);
-- @tables shops orders

-- A join pairs the rows of two tables. Two rows match if the condition after ON is true of them. An
-- equality between the two sides, such as o.shop_id = s.id, is called a join key. An inner join,
-- written JOIN, returns the matching pairs and nothing else: shops 3 and 4 have no order, order 13
-- has no shop, and none of them appears.

-- @rows
SELECT s.id AS shop, s.city, o.id AS order_id, o.total
FROM shops s JOIN orders o ON o.shop_id = s.id;

-- # One conjunct at a time
--
-- The parts of a condition that AND connects are its conjuncts. A row must pass them all, so each
-- can move by itself. A conjunct that reads one table gives the same answer for a row of that table
-- before the join as after it, so it can run first, and the join has fewer rows to pair.
--
-- In a step's tree, - marks where a condition was, and + where it is now.

-- @trace
SELECT s.id AS shop, o.id AS order_id
FROM shops s JOIN orders o ON o.shop_id = s.id
WHERE s.city = 'Oslo' AND o.total > 100;

-- Compare the counts in the two trees. The result is the same, but the join's inputs have shrunk.
--
-- # Commas
--
-- A comma in FROM makes a cross join, which pairs every row with every row. A conjunct that reads
-- both tables cannot go below the join, but it can go into it, and then the pairs that fail are
-- never made. For an inner join, ON and WHERE mean the same.

-- @summary columns
SELECT s.id AS shop, o.id AS order_id
FROM shops s, orders o
WHERE o.shop_id = s.id;

-- The list of names after a scanned table shows the only columns that the scan still has to read.
--
-- # Try it
--
-- Change AND to OR. The condition is now one conjunct that reads both tables. How far does it get?

-- @exercise
SELECT s.id AS shop, o.id AS order_id
FROM shops s JOIN orders o ON o.shop_id = s.id
WHERE s.city = 'Oslo' AND o.total > 100;

-- @solution
-- It goes into the join's condition, and no further. A shop outside Oslo may still pass with a
-- large order, and a small order with a shop in Oslo, so neither scan can drop a row.

-- @summary
SELECT s.id AS shop, o.id AS order_id
FROM shops s JOIN orders o ON o.shop_id = s.id
WHERE s.city = 'Oslo' OR o.total > 100;

-- @quiz
SELECT s.id, o.id
FROM shops s JOIN orders o ON o.shop_id = s.id AND s.city = 'Lima'
WHERE o.id > 10 * s.id AND o.total < 200;
