SELECT *
FROM (SELECT day, SUM(total) OVER (ORDER BY day NULLS LAST) AS so_far FROM orders) running
WHERE day <= 2
