SELECT o.id, (SELECT c.name FROM customers c WHERE c.id = o.customer_id) AS buyer
FROM orders o;
