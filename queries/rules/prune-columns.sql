CREATE TABLE orders (id INT, customer_id INT, total INT, status TEXT, note TEXT);

SELECT id FROM orders WHERE total > 100;
