-- ON against WHERE, preserved against null-supplying
--
-- In an inner join, ON and WHERE mean the same. Why not in a left join?

CREATE TABLE shops (id INT PRIMARY KEY, city TEXT);
INSERT INTO shops VALUES (1, 'Oslo'), (2, 'Lima'), (3, 'Oslo'), (4, NULL);
CREATE TABLE orders (id INT PRIMARY KEY, shop_id INT, total INT);
INSERT INTO orders VALUES (10, 1, 40), (11, 1, 250), (12, 2, 120), (13, NULL, 90);
-- @tables shops orders

-- An outer join returns the matching pairs, and also rows that have no match, with NULLs in place
-- of the other table's columns. Such a row is said to be padded. A left join does this for its left
-- table, a right join for its right table, and a full join for both.
--
-- A side whose rows all come out, matched or not, is preserved. A side whose columns may be filled
-- with NULLs is null-supplying. Here shops is preserved and orders is null-supplying.

-- @rows
SELECT s.id AS shop, s.city, o.total
FROM shops s LEFT JOIN orders o ON o.shop_id = s.id;

-- ON decides which rows match. WHERE decides which rows are kept, after the padding. So the two
-- clauses can be pushed to opposite sides.
--
-- # The two moves that are sound
--
-- A WHERE condition on the preserved side can run first: a shop that fails it is dropped either
-- way. An ON condition on the null-supplying side can run first too: an order that fails it matches
-- nothing either way.

-- @summary
SELECT s.id AS shop, o.total
FROM shops s LEFT JOIN orders o ON o.shop_id = s.id AND o.total > 100
WHERE s.city = 'Oslo';

-- # The two that are not
--
-- An ON condition on the preserved side cannot run first. A shop that fails it must still come out,
-- padded. To show this, explain makes the forbidden move anyway and looks for the smallest tables
-- on which the result changes. Such tables are called a counterexample.

-- @summary counterexamples
SELECT s.id AS shop, o.total
FROM shops s LEFT JOIN orders o ON o.shop_id = s.id AND s.city = 'Oslo';

-- Nor can a WHERE condition on the null-supplying side simply run first. It has to see the padding.
-- A note below rules out a second move too: narrowing the join, which means making it inner.

-- @summary counterexamples
SELECT s.id AS shop, o.total
FROM shops s LEFT JOIN orders o ON o.shop_id = s.id
WHERE o.total IS NULL OR o.total > 200;

-- # The whole table
--
-- A database's query planner is here called an engine. These four rules are the classic ones of the
-- engine Hive, whose manual calls ON conditions during-join predicates, and WHERE conditions
-- after-join predicates. Below is every case, with shops s on the left and orders o on the right,
-- under explain's default rules and under Hive's classic ones.

-- @grid hive
SELECT * FROM shops s INNER JOIN orders o ON o.shop_id = s.id AND s.city = 'Oslo';
SELECT * FROM shops s INNER JOIN orders o ON o.shop_id = s.id AND o.total > 100;
SELECT * FROM shops s INNER JOIN orders o ON o.shop_id = s.id WHERE s.city = 'Oslo';
SELECT * FROM shops s INNER JOIN orders o ON o.shop_id = s.id WHERE o.total > 100;
SELECT * FROM shops s LEFT JOIN orders o ON o.shop_id = s.id AND s.city = 'Oslo';
SELECT * FROM shops s LEFT JOIN orders o ON o.shop_id = s.id AND o.total > 100;
SELECT * FROM shops s LEFT JOIN orders o ON o.shop_id = s.id WHERE s.city = 'Oslo';
SELECT * FROM shops s LEFT JOIN orders o ON o.shop_id = s.id WHERE o.total > 100;
SELECT * FROM shops s RIGHT JOIN orders o ON o.shop_id = s.id AND s.city = 'Oslo';
SELECT * FROM shops s RIGHT JOIN orders o ON o.shop_id = s.id AND o.total > 100;
SELECT * FROM shops s RIGHT JOIN orders o ON o.shop_id = s.id WHERE s.city = 'Oslo';
SELECT * FROM shops s RIGHT JOIN orders o ON o.shop_id = s.id WHERE o.total > 100;
SELECT * FROM shops s FULL JOIN orders o ON o.shop_id = s.id AND s.city = 'Oslo';
SELECT * FROM shops s FULL JOIN orders o ON o.shop_id = s.id AND o.total > 100;
SELECT * FROM shops s FULL JOIN orders o ON o.shop_id = s.id WHERE s.city = 'Oslo';
SELECT * FROM shops s FULL JOIN orders o ON o.shop_id = s.id WHERE o.total > 100;

-- Where the two differ, the default rules have changed the kind of the join, which Hive's classic
-- rules never do. The next lesson shows how.
--
-- # Try it
--
-- Run this query, then move the test of s.city from ON to WHERE and run it again. Which shops
-- disappear, and where does the condition end up?

-- @exercise summary
SELECT s.id AS shop, o.total
FROM shops s LEFT JOIN orders o ON o.shop_id = s.id AND s.city = 'Oslo';

-- @solution
-- Shops 2 and 4 disappear. In ON the condition only took away their matches, and in WHERE it takes
-- away the shops. Shop 3 is in Oslo, so it stays, padded. The condition now reaches the scan.

-- @summary
SELECT s.id AS shop, o.total
FROM shops s LEFT JOIN orders o ON o.shop_id = s.id
WHERE s.city = 'Oslo';

-- @quiz
SELECT s.id, o.total
FROM shops s LEFT JOIN orders o ON o.shop_id = s.id
  AND s.city <> 'Lima' AND o.total < 100;
SELECT s.id, o.total
FROM shops s RIGHT JOIN orders o ON o.shop_id = s.id AND s.city = 'Oslo'
WHERE o.total > 50;
