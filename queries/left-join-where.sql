-- A WHERE condition on the null-supplying side turns the join inner.
SELECT ename, dept_name
FROM E LEFT OUTER JOIN D ON (E.dept_id = D.dept_id)
WHERE D.dept_id = 'D001';
