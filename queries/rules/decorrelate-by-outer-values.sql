SELECT c.name
FROM customers c
WHERE EXISTS (SELECT o.status FROM orders o WHERE o.total > c.credit
              GROUP BY o.status HAVING count(*) > 1);
