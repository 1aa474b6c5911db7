-- Inference across join keys
--
-- A query filters only shops. How can the scan of orders end up with a filter too?

CREATE TABLE shops (id INT PRIMARY KEY, city TEXT);
INSERT INTO shops VALUES (1, 'Oslo'), (2, 'Lima'), (3, 'Oslo'), (4, NULL);
CREATE TABLE orders (id INT PRIMARY KEY, shop_id INT, total INT);
INSERT INTO orders VALUES (10, 1, 40), (11, 1, 250), (12, 2, 120), (13, NULL, 90);
-- @tables shops orders

-- If s.id = 1, and a match needs o.shop_id = s.id, then only an order with o.shop_id = 1 can match.
-- Nobody wrote that condition, but it follows from what was written. Working out such a condition
-- is called inference. The inferred one is a copy: the original stays.

-- @trace
SELECT s.city, o.total
FROM shops s JOIN orders o ON o.shop_id = s.id
WHERE s.id = 1;

-- This matters most when the second table is the large one. Without the copy, every order is read
-- so that a few can match.
--
-- # Only the key crosses
--
-- The equality says something about s.id and nothing about s.city. A condition on any other column
-- stays on its own side.

-- @summary
SELECT s.city, o.total
FROM shops s JOIN orders o ON o.shop_id = s.id
WHERE s.city = 'Oslo';

-- # Try it
--
-- Change s.id = 1 to s.id < 3. Is it still copied? Then ask for s.id = 1 AND o.shop_id = 2, which
-- no pair can satisfy, and see how much of the plan is left.

-- @exercise
SELECT s.city, o.total
FROM shops s JOIN orders o ON o.shop_id = s.id
WHERE s.id = 1;

-- @solution
-- The two keys of a matching pair are equal, so whatever one compares to, the other does too.

-- @summary
SELECT s.city, o.total
FROM shops s JOIN orders o ON o.shop_id = s.id
WHERE s.id < 3;

-- A copy then meets a condition that contradicts it. One input is empty, so the join is, and no
-- table is read.

-- @summary
SELECT s.city, o.total
FROM shops s JOIN orders o ON o.shop_id = s.id
WHERE s.id = 1 AND o.shop_id = 2;

-- @quiz
SELECT s.city, o.total
FROM shops s JOIN orders o ON o.shop_id = s.id
WHERE o.shop_id IN (1, 3) AND o.id > 10;
