CREATE TABLE customers (id INT PRIMARY KEY, region TEXT);
CREATE TABLE orders (id INT PRIMARY KEY, customer_id INT NOT NULL REFERENCES customers (id), total INT);

SELECT o.total
FROM orders o JOIN customers c ON c.id = o.customer_id;
