SELECT day, s.amount, r.amount
FROM sales s FULL JOIN returns r USING (day)
WHERE day >= 10;
