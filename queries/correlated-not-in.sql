-- NOT IN becomes a null-aware anti join.
SELECT * FROM l WHERE a NOT IN (SELECT d FROM r WHERE l.b > r.e);
