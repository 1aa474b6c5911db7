CREATE TABLE customers (id INT PRIMARY KEY, region TEXT);
CREATE TABLE orders (id INT, customer_id INT, total INT);

SELECT c.region, o.id, RANK() OVER (PARTITION BY c.id ORDER BY o.total) AS place
FROM customers c JOIN orders o ON o.customer_id = c.id
QUALIFY c.region = 'north'
