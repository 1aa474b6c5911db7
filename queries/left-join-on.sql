-- An ON condition on the preserved side stays.
SELECT ename, dept_name
FROM E LEFT OUTER JOIN D ON (E.dept_id = D.dept_id AND E.eid = 'HZ001');
