-- IN and EXISTS as semi joins, and why an inner join is wrong
--
-- "Which shops have an order?" sounds like a join. Why does a join give the wrong answer?

CREATE TABLE shops (id INT PRIMARY KEY, city TEXT);
INSERT INTO shops VALUES (1, 'Oslo'), (2, 'Lima'), (3, 'Oslo'), (4, NULL);
CREATE TABLE orders (id INT PRIMARY KEY, shop_id INT, total INT);
INSERT INTO orders VALUES (10, 1, 40), (11, 1, 250), (12, 2, 120), (13, NULL, 90);
-- @tables shops orders

-- @rows
SELECT s.id, s.city FROM shops s JOIN orders o ON o.shop_id = s.id;

-- Shop 1 has two orders, so it comes out twice. The question needs a subquery: a query inside an
-- expression. x IN (subquery) is true if the subquery returns a value equal to x.
--
-- A semi join answers just that. It returns each row of its left input once if the row has a match,
-- however many it has, and returns no column of its right input. Standard SQL has no keyword for
-- it, but optimizers make one from IN.

-- @trace counterexamples
SELECT s.id, s.city
FROM shops s
WHERE s.id IN (SELECT o.shop_id FROM orders o);

-- # EXISTS
--
-- EXISTS (subquery) is true if the subquery returns any row. This one reads s.id, a column of the
-- query around it, which is called the outer query. Such a subquery is correlated: as written, it
-- runs again for every shop. In the semi join, the correlated condition becomes the join's
-- condition, and orders is read once.

-- @summary
SELECT s.id, s.city
FROM shops s
WHERE EXISTS (SELECT * FROM orders o WHERE o.shop_id = s.id AND o.total > 100);

-- # Try it
--
-- Add AND s.id < 3 to the end of this query. Inference crosses a semi join too: which filter does
-- orders get?

-- @exercise summary
SELECT s.id, s.city
FROM shops s
WHERE EXISTS (SELECT * FROM orders o WHERE o.shop_id = s.id AND o.total > 100);

-- @solution
-- It gets o.shop_id < 3. No other order can match a shop that is kept.

-- @summary
SELECT s.id, s.city
FROM shops s
WHERE EXISTS (SELECT * FROM orders o WHERE o.shop_id = s.id AND o.total > 100)
  AND s.id < 3;

-- @quiz
SELECT o.id
FROM orders o
WHERE o.shop_id IN (SELECT s.id FROM shops s WHERE s.city = 'Oslo');
SELECT s.id
FROM shops s
WHERE EXISTS (SELECT * FROM orders o WHERE o.total > 100 * s.id);
