-- IN becomes a semi join, whatever the correlation.
SELECT * FROM l WHERE a IN (SELECT d FROM r WHERE l.b > r.e);
