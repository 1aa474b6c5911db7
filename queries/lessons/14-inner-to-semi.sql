-- When an inner join is a semi join
--
-- Lesson 8 showed that an inner join cannot stand for a semi join. So why does the optimizer
-- sometimes put a semi join where the query says JOIN?

CREATE TABLE shops (id INT PRIMARY KEY, city TEXT);
INSERT INTO shops VALUES (1, 'Oslo'), (2, 'Lima'), (3, 'Oslo'), (4, NULL);
CREATE TABLE orders (id INT PRIMARY KEY, shop_id INT, total INT);
INSERT INTO orders VALUES (10, 1, 40), (11, 1, 250), (12, 2, 120), (13, NULL, 90);
-- @tables shops orders

-- The two differ in two ways. An inner join returns the columns of both inputs, and it returns a
-- row once for each of its matches. If nothing above the join reads one input, and no row can have
-- two matches in that input, both differences are gone.
--
-- This query returns no column of shops. It joins on s.id, the PRIMARY KEY, so an order has at most
-- one shop. The join only decides which orders are kept.

-- @trace
SELECT o.id, o.total
FROM orders o JOIN shops s ON s.id = o.shop_id
WHERE s.city = 'Oslo';

-- A semi join can stop at a row's first match, and has to keep only the keys of its right input.
--
-- # The other way round
--
-- Here it is orders that nothing reads. But o.shop_id is no key of orders: a shop can have two
-- large orders, and must then come out twice. The join stays inner.

-- @summary counterexamples
SELECT s.id, s.city
FROM shops s JOIN orders o ON o.shop_id = s.id
WHERE o.total > 30;

-- # A key that the query makes
--
-- The key need not be declared. GROUP BY and DISTINCT each give one row for each value.

-- @summary
SELECT s.id, s.city
FROM shops s
JOIN (SELECT DISTINCT shop_id FROM orders) d ON d.shop_id = s.id;

-- # Try it
--
-- Add s.city to the select list. Which join do you get, and why? Then take it out again, and remove
-- PRIMARY KEY from the table of shops.

-- @exercise summary counterexamples
SELECT o.id, o.total
FROM orders o JOIN shops s ON s.id = o.shop_id
WHERE s.city = 'Oslo';

-- @solution
-- It stays an inner join, since a semi join returns no column of shops.

-- @summary
SELECT o.id, o.total, s.city
FROM orders o JOIN shops s ON s.id = o.shop_id
WHERE s.city = 'Oslo';

-- Without the key it stays inner too. The rows at hand have no two shops with one id, but a rule
-- must be sound whatever the tables hold.

-- @quiz joins
SELECT count(*)
FROM orders o JOIN shops s ON s.id = o.shop_id
WHERE s.city <> 'Lima';
SELECT count(*)
FROM orders a JOIN orders b ON b.shop_id = a.shop_id;
