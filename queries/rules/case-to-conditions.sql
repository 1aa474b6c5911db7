SELECT id
FROM (SELECT id, CASE WHEN total > 100 THEN 'large' ELSE 'small' END AS size FROM orders) sized
WHERE size = 'large'
