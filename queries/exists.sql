-- EXISTS becomes a semi join.
SELECT a FROM l u WHERE EXISTS (SELECT * FROM r WHERE r.e = u.b);
