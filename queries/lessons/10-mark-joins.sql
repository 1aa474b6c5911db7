-- Subqueries under OR, and mark joins
--
-- A semi join drops the rows without a match. What if such a row may still pass, by another branch
-- of an OR?

CREATE TABLE shops (id INT PRIMARY KEY, city TEXT);
INSERT INTO shops VALUES (1, 'Oslo'), (2, 'Lima'), (3, 'Oslo'), (4, NULL);
CREATE TABLE orders (id INT PRIMARY KEY, shop_id INT, total INT);
INSERT INTO orders VALUES (10, 1, 40), (11, 1, 250), (12, 2, 120), (13, NULL, 90);
-- @tables shops orders

-- This query wants the shops that are in Oslo or have a large order. Shop 3 has no order, but it is
-- in Oslo. A semi join would drop it before the OR could save it.
--
-- A mark join drops nothing. It returns every left row once, with one more column, the mark, which
-- says whether the row has a match. The mark then takes the subquery's place in the condition.

-- @trace counterexamples
SELECT s.id, s.city
FROM shops s
WHERE s.city = 'Oslo'
   OR s.id IN (SELECT o.shop_id FROM orders o WHERE o.total > 100);

-- # The mark has three values
--
-- A subquery in the select list needs a mark join too. For IN, the mark must be unknown where there
-- is no match but the subquery returns a NULL, so this mark join is null-aware. The mark of EXISTS
-- is only ever true or false.

-- @summary
SELECT s.id, s.id IN (SELECT o.shop_id FROM orders o) AS has_order
FROM shops s;

-- # Try it
--
-- Change OR to AND. Which join do you get, and where does s.city = 'Oslo' end up?

-- @exercise summary
SELECT s.id, s.city
FROM shops s
WHERE s.city = 'Oslo'
   OR s.id IN (SELECT o.shop_id FROM orders o WHERE o.total > 100);

-- @solution
-- A semi join, since a shop without a match can no longer be saved. s.city = 'Oslo' is now a
-- conjunct of its own, and reaches the scan.

-- @summary
SELECT s.id, s.city
FROM shops s
WHERE s.city = 'Oslo'
  AND s.id IN (SELECT o.shop_id FROM orders o WHERE o.total > 100);

-- @quiz
SELECT s.id
FROM shops s
WHERE s.city IS NULL
   OR s.id IN (SELECT o.shop_id FROM orders o WHERE o.total < 100);
SELECT s.id, EXISTS (SELECT * FROM orders o WHERE o.shop_id = s.id) AS busy
FROM shops s;
