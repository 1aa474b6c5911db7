-- Predicates, and true, false and unknown
--
-- Every shop is either in Oslo or not in Oslo. So why do these two queries, between them, miss a
-- shop?
--
-- Here is a table of shops. NULL stands where a value is missing: nobody has entered the city of
-- shop 4.

CREATE TABLE shops (id INT PRIMARY KEY, city TEXT);
INSERT INTO shops VALUES (1, 'Oslo'), (2, 'Lima'), (3, 'Oslo'), (4, NULL);
-- @tables shops

-- @rows
SELECT id FROM shops WHERE city = 'Oslo';

-- @rows
SELECT id FROM shops WHERE city <> 'Oslo';

-- # Three answers
--
-- A predicate, or condition, is a question asked of each row. It has three possible answers: true,
-- false and unknown. Comparing NULL with anything gives unknown, which is itself shown as NULL. NOT
-- unknown is still unknown.

-- @rows
SELECT id, city, city = 'Oslo' AS in_oslo, NOT city = 'Oslo' AS elsewhere
FROM shops;

-- WHERE keeps a row only if the answer is true. False and unknown are dropped alike, so shop 4
-- fails both queries. Only a test such as IS NULL, which is never unknown, finds it.
--
-- # A plan
--
-- A database does not run the text of a query. It turns it into a plan: a tree of operators, each
-- of which takes rows from those below it and hands rows up. Read a plan from the bottom. Scan
-- reads a table, Filter keeps the rows for which its condition is true, and Project picks and
-- computes the columns to hand on.
--
-- The part of a database that improves a plan is its optimizer. It applies rules, each a small
-- rewrite of the tree, and each use of a rule is a step. A rule is sound if it never changes the
-- result, whatever the tables hold. Moving a condition down the tree, so that rows are dropped
-- sooner, is called predicate pushdown. The best place for a condition is in the scan itself.
--
-- The trace below gives the plan before and after its steps. The rows that leave each operator are
-- counted in square brackets: at first the scan hands up all four shops, and in the end only two.

-- @trace
SELECT id FROM shops WHERE city = 'Oslo';

-- # Try it
--
-- Change this query so that it finds every shop that is not known to be in Oslo, shop 4 among them.
-- Then try WHERE city = NULL, and read what the optimizer makes of it.

-- @exercise
SELECT id FROM shops WHERE city <> 'Oslo';

-- @solution
-- IS NULL is true where the comparison is unknown.

-- @rows
SELECT id FROM shops WHERE city <> 'Oslo' OR city IS NULL;

-- city = NULL is unknown for every row, even that of shop 4. The optimizer sees that no row can
-- pass, and the plan reads no table at all.

-- @summary
SELECT id FROM shops WHERE city = NULL;

-- @quiz
SELECT id FROM shops WHERE city IS NULL AND 1 < 2;
SELECT id FROM shops WHERE city <> NULL;
