CREATE TABLE kinds (
  id INT PRIMARY KEY, small SMALLINT NOT NULL, large BIGINT, flag BOOLEAN, price DECIMAL(9, 2), ratio REAL,
  name VARCHAR(20), code CHAR(3), day DATE, seen TIMESTAMP, zoned TIMESTAMPTZ, span INTERVAL, tags TEXT[],
  UNIQUE (name, code)
);
CREATE VIEW flagged AS SELECT id, name FROM kinds WHERE flag;
SELECT * FROM flagged WHERE name = 'a';
