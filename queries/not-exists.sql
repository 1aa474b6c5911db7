-- NOT EXISTS becomes an anti join.
SELECT a FROM l u WHERE NOT EXISTS (SELECT * FROM r WHERE r.e = u.b);
