-- Each conjunct goes to the table that it reads.
SELECT count(1) FROM A JOIN B ON A.id = B.id WHERE A.a > 10 AND B.b < 100;
