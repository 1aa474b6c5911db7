-- NOT EXISTS, NOT IN and NULL
--
-- Shops 3 and 4 have no order. Why does only one of these queries find them?

CREATE TABLE shops (id INT PRIMARY KEY, city TEXT);
INSERT INTO shops VALUES (1, 'Oslo'), (2, 'Lima'), (3, 'Oslo'), (4, NULL);
CREATE TABLE orders (id INT PRIMARY KEY, shop_id INT, total INT);
INSERT INTO orders VALUES (10, 1, 40), (11, 1, 250), (12, 2, 120), (13, NULL, 90);
-- @tables shops orders

-- An anti join is the opposite of a semi join: it returns each left row that has no match. NOT
-- EXISTS becomes one.

-- @summary
SELECT s.id
FROM shops s
WHERE NOT EXISTS (SELECT * FROM orders o WHERE o.shop_id = s.id);

-- @rows
SELECT s.id FROM shops s WHERE s.id NOT IN (SELECT o.shop_id FROM orders o);

-- # One NULL is enough
--
-- For shop 3, NOT IN means 3 <> 1 AND 3 <> 2 AND 3 <> NULL. The last conjunct comes from order 13.
-- It is unknown, so the whole is unknown, and WHERE drops the row. Shop 4 fares the same. For shops
-- 1 and 2, which do have an order, one conjunct is false, and so is the whole. No shop gets true.

-- @rows
SELECT s.id, s.id NOT IN (SELECT o.shop_id FROM orders o) AS has_no_order
FROM shops s;

-- So NOT IN needs a null-aware anti join, in which a comparison that is unknown counts as a match.
-- It is harder to run quickly than a plain one, and seldom what the author meant.

-- @trace counterexamples
SELECT s.id
FROM shops s
WHERE s.id NOT IN (SELECT o.shop_id FROM orders o);

-- The schema is the set of CREATE TABLE statements. If it declares both columns NOT NULL, no
-- comparison can be unknown, and a plain anti join is sound. A PRIMARY KEY is NOT NULL already, and
-- also unique.
--
-- # Try it
--
-- Add WHERE o.shop_id IS NOT NULL inside the subquery. What happens to the join, and to the result?

-- @exercise summary
SELECT s.id
FROM shops s
WHERE s.id NOT IN (SELECT o.shop_id FROM orders o);

-- @solution
-- Now neither side can be NULL, since s.id is a PRIMARY KEY. The join is a plain anti join, and
-- shops 3 and 4 come out.

-- @summary
SELECT s.id
FROM shops s
WHERE s.id NOT IN (SELECT o.shop_id FROM orders o WHERE o.shop_id IS NOT NULL);

-- @quiz
SELECT o.id FROM orders o WHERE o.shop_id NOT IN (SELECT s.id FROM shops s);
SELECT o.id FROM orders o WHERE o.id NOT IN (SELECT s.id FROM shops s);
SELECT o.id
FROM orders o
WHERE NOT EXISTS (SELECT * FROM shops s WHERE s.id = o.shop_id);
