CREATE TABLE customers (id BIGINT, name TEXT);
CREATE TABLE orders (id INT, customer_id INT);

SELECT o.id, c.name
FROM orders o JOIN customers c ON c.id = o.customer_id;
