SELECT id FROM orders WHERE total > 100 AND total < 50;
