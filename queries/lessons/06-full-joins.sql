-- Full joins
--
-- In a full join both sides are preserved, and both are null-supplying. Can anything be pushed at
-- all?

CREATE TABLE shops (id INT PRIMARY KEY, city TEXT);
INSERT INTO shops VALUES (1, 'Oslo'), (2, 'Lima'), (3, 'Oslo'), (4, NULL);
CREATE TABLE orders (id INT PRIMARY KEY, shop_id INT, total INT);
INSERT INTO orders VALUES (10, 1, 40), (11, 1, 250), (12, 2, 120), (13, NULL, 90);
-- @tables shops orders

-- @rows
SELECT s.id AS shop, s.city, o.id AS order_id, o.total
FROM shops s FULL JOIN orders o ON o.shop_id = s.id;

-- An ON condition may not go to a preserved side, and a WHERE condition may not go to a
-- null-supplying one. In a full join that leaves neither side to a condition on one table, as long
-- as the join stays full.

-- @summary counterexamples
SELECT s.id AS shop, o.id AS order_id
FROM shops s FULL JOIN orders o ON o.shop_id = s.id AND o.total > 100;

-- # Narrowing opens the way
--
-- A WHERE condition that rejects the NULLs of shops drops the rows in which shops is padded: the
-- orders without a shop. What is left is a left join, and the condition is on its preserved side.

-- @trace
SELECT s.id AS shop, o.id AS order_id
FROM shops s FULL JOIN orders o ON o.shop_id = s.id
WHERE s.city = 'Oslo';

-- # A move that needs no narrowing
--
-- COALESCE(s.id, o.shop_id) is the key of a row of the join, from whichever side has one. A
-- condition on it can go to both sides at once. Two rows that match have the same key, so they pass
-- or fail together, and no row loses its match and comes back padded.

-- @summary
SELECT s.id AS shop, o.id AS order_id
FROM shops s FULL JOIN orders o ON o.shop_id = s.id
WHERE COALESCE(s.id, o.shop_id) > 1;

-- # Try it
--
-- Replace the condition with o.total > 100. Which kind of join is left? Then use both conditions,
-- connected by AND, and then by OR.

-- @exercise summary
SELECT s.id AS shop, o.id AS order_id
FROM shops s FULL JOIN orders o ON o.shop_id = s.id
WHERE s.city = 'Oslo';

-- @solution
-- o.total > 100 drops the rows in which orders is padded, which leaves a right join. With AND, each
-- conjunct takes away one side's padding, which leaves an inner join. With OR, a row that is padded
-- on one side can still pass by the other, so the join stays full.

-- @grid
SELECT * FROM shops s FULL JOIN orders o ON o.shop_id = s.id
WHERE o.total > 100;
SELECT * FROM shops s FULL JOIN orders o ON o.shop_id = s.id
WHERE s.city = 'Oslo' AND o.total > 100;
SELECT * FROM shops s FULL JOIN orders o ON o.shop_id = s.id
WHERE s.city = 'Oslo' OR o.total > 100;

-- @quiz
SELECT s.id, o.id
FROM shops s FULL JOIN orders o ON o.shop_id = s.id
WHERE o.total < 100;
SELECT s.id, o.id
FROM shops s FULL JOIN orders o ON o.shop_id = s.id AND s.city = 'Oslo';
