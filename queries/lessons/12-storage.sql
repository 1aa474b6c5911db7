-- Row stores, column stores and Parquet
--
-- A filter in a scan still has to test the rows. So what does pushdown to the scan save?
--
-- It depends on how the table is stored. A row store, such as a CSV file or SQLite, keeps each
-- row's values together. Its scan reads every row whole, and the filter only drops rows early. To
-- read less it needs an index: a sorted list of one column's values that leads to their rows.
--
-- A column store keeps each column's values together, so a scan reads only the columns that the
-- query needs. That is why the optimizer prunes columns: it lists those that each scan must read.
--
-- Parquet is a file format that stores columns. It cuts a table into row groups, and records
-- statistics for each: the smallest and the largest value of every column. If the statistics show
-- that no row of a group can pass the filter, the group is skipped unread.
--
-- This lesson reads two real Parquet files, of orders and of their line items. Each is sorted on
-- orderkey, and has ten row groups.

-- @summary sample columns
SELECT o.total, l.quantity
FROM orders o JOIN lineitem l ON l.orderkey = o.orderkey
WHERE l.orderkey = 2;

-- Nobody wrote a filter on orders. Nine of its ten row groups are skipped because of the inference
-- of lesson 3.
--
-- # When nothing is skipped
--
-- The file is not sorted on quantity, so every row group holds small and large quantities alike.
-- And statistics describe a column, not a function of it.

-- @summary sample
SELECT count(*) FROM lineitem WHERE quantity = 7 AND abs(orderkey) < 100;

-- # Try it
--
-- Say the same as abs(orderkey) < 100, but of the bare column. How many row groups are read then?

-- @exercise summary sample
SELECT count(*) FROM lineitem WHERE quantity = 7 AND abs(orderkey) < 100;

-- @solution
-- One of the ten. The statistics of the others show that all their keys are above 99.

-- @summary sample
SELECT count(*)
FROM lineitem
WHERE quantity = 7 AND orderkey BETWEEN -99 AND 99;

-- @quiz sample
SELECT o.total, l.quantity
FROM orders o JOIN lineitem l ON l.orderkey = o.orderkey
WHERE o.orderkey < 3 AND l.quantity > 5;
