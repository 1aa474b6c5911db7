CREATE TABLE customers (id INT PRIMARY KEY, region TEXT);
CREATE TABLE orders (id INT PRIMARY KEY, customer_id INT);

SELECT o.id
FROM orders o LEFT JOIN customers c ON c.id = o.customer_id;
