SELECT c.name, i.price
FROM customers c, items i, orders o
WHERE c.id = o.customer_id AND o.id = i.order_id;
