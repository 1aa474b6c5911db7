CREATE TABLE customers (id INT, tier INT);
CREATE TABLE orders (customer_id INT, total INT);

SELECT c.id, (SELECT MAX(o.total) FROM orders o WHERE o.customer_id = c.id) AS largest
FROM customers c
WHERE c.tier = 1
