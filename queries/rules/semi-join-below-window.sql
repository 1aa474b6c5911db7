SELECT v.order_id, v.state
FROM (SELECT h.order_id, h.state, rank() OVER (PARTITION BY h.order_id ORDER BY h.day DESC) AS age FROM history h) v
WHERE v.age = 1 AND NOT EXISTS (SELECT 1 FROM refunds r WHERE r.order_id = v.order_id);
