-- A deduplication stops a filter on its way to the table.
WITH versions AS (
  SELECT order_id, order_date, status,
         row_number() OVER (PARTITION BY order_id ORDER BY loaded_at DESC) AS n
  FROM order_events
)
SELECT order_id, status
FROM versions
WHERE n = 1 AND order_date >= DATE '2024-06-01';
