-- A merge gives what plain SQL would, and a record that is rejected changes no row.
\i sql/include/begin.sql
\i sql/include/writing.sql
\set upsert '{"strategy": "upsert_by_key"}'
\set rejecting '{"on_error": "reject", "reject_limit": 5}'

-- Only the very same value is no change, in a key too. Where a record came from is none.
CREATE TABLE t (k numeric PRIMARY KEY, v float8, line int);
INSERT INTO t VALUES (1.0, 0, 7), (2, 5, 7), (3, 6, 7);
SELECT put('{"strategy": "upsert_by_key", "columns": [{"name": "k", "length": 4}, {"name": "v", "length": 2}, {"name": "line", "from": "line"}]}',
           '   3 6', '1.00 0', '   2-0');

-- A record that fails as it is written displaces no earlier one, and its key's old rows stay.
DROP TABLE t;
CREATE TABLE t (k int, v text UNIQUE);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
SELECT put(:'rejecting'::jsonb || '{"strategy": "upsert_by_key", "key": "k"}', '3c', '3b');
SELECT put(:'rejecting'::jsonb || '{"strategy": "delete_then_insert", "key": "k"}', '1b', '4a', '5e');
ALTER TABLE t ADD valid_from timestamptz, ADD valid_to timestamptz;
SELECT left(put(:'rejecting'::jsonb || '{"strategy": "scd2", "key": "k"}', '1b', '2b'), 60), rows_of('SELECT k FROM t WHERE valid_to IS NULL');

-- A failure past work_mem.
DROP TABLE t;
CREATE TABLE t (k int PRIMARY KEY, v int UNIQUE, note text);
SET work_mem = '64kB';
SELECT put('{"strategy": "upsert_by_key", "columns": [{"name": "k", "length": 5}, {"name": "v", "length": 5}, {"name": "note", "length": 99}]}',
           VARIADIC array_agg(format('%5s%5s%s', n, least(n, 4999), repeat('x', 99)))) FROM generate_series(1, 5000) n;

-- Triggers keep the session's work_mem, and a stable default is read after them.
DROP TABLE t;
CREATE TABLE t (k int PRIMARY KEY, v text, batch text DEFAULT current_setting('test.batch', true));
CREATE FUNCTION set_batch() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO scratch.fired (event) VALUES (current_setting('work_mem'));
  PERFORM set_config('test.batch', CASE TG_LEVEL WHEN 'ROW' THEN 'after ' || NEW.k ELSE 'first' END, true);
  RETURN NEW;
END $$;
CREATE TRIGGER a BEFORE INSERT ON t FOR EACH STATEMENT EXECUTE FUNCTION set_batch();
SELECT put('{}', '1a'), events();
CREATE TRIGGER b BEFORE INSERT OR UPDATE ON t FOR EACH ROW EXECUTE FUNCTION set_batch();
SELECT put('{}', '2a', '3a'), events();
SELECT put(:'upsert', '1b', '4a', '5a'), events();
RESET work_mem;

-- Rules fire, and an identity that is GENERATED ALWAYS can be loaded but not changed.
DROP TABLE t;
CREATE TABLE t (k int PRIMARY KEY, v text, id int GENERATED ALWAYS AS IDENTITY);
CREATE RULE inserting AS ON INSERT TO t DO ALSO INSERT INTO fired (event) VALUES ('insert ' || NEW.k);
CREATE RULE updating AS ON UPDATE TO t DO ALSO INSERT INTO fired (event) VALUES ('update ' || NEW.k);
\set numbered '{"strategy": "upsert_by_key", "columns": [{"name": "k", "length": 1}, {"name": "v", "length": 1}, {"name": "id", "length": 1}]}'
SELECT put(:'numbered', '1a7', '2b8'), events();
SELECT put(:'numbered', '1x7', '2b8', '3c9'), events();
SELECT put(:'numbered', '1y7', '2b5');
SELECT put(:'numbered'::jsonb || :'rejecting', '1y7', '2b5');

-- NULL is not the empty array.
DROP TABLE t;
CREATE TABLE t (k int[], v text);
INSERT INTO t VALUES (NULL, 'a'), ('{}', 'b');
SELECT put('{"strategy": "overwrite_by_partition", "partition_by": "k", "columns": [{"name": "k", "length": 2}, {"name": "v", "length": 1}]}', '  c');

-- A stray record does not empty a default partition, and a rejected one empties none.
DROP TABLE t;
CREATE TABLE t (k int, v text, UNIQUE (k, v)) PARTITION BY LIST (k);
CREATE TABLE t_1 PARTITION OF t FOR VALUES IN (1);
CREATE TABLE t_other PARTITION OF t DEFAULT;
INSERT INTO t VALUES (1, 'a'), (8, 'b');
\set whole '{"strategy": "overwrite_by_partition", "partition_by": "partitions"}'
SELECT put(:'whole', '1x', '9y');
SELECT put(:'whole'::jsonb || :'rejecting', '1x', '9y');
SELECT put(:'whole'::jsonb || '{"overwrite_default": true}', '9y');

-- scd2 tells the versions of one day apart, and its open end does not depend on any setting.
DROP TABLE t;
CREATE TABLE t (k int, v text, valid_from date, valid_to date);
SELECT put('{"strategy": "scd2", "key": "k", "timestamp": "at", "columns": [{"name": "k", "length": 1}, {"name": "v", "length": 1}, {"name": "at", "length": 16, "load": false}]}', VARIADIC file)
FROM (VALUES ('{1b2030-01-01 10:00,1a2030-01-01 09:00}'::text[]), ('{1b2030-01-01 10:00,1a2030-01-01 09:00}'), ('{1c2030-01-01 11:00}'), ('{1z2029-12-31 23:00}')) files (file);
DROP TABLE t;
CREATE TABLE t (k int, v text, valid_from timestamptz, valid_to timestamptz DEFAULT '9999-12-31 00:00+00');
INSERT INTO t VALUES (1, 'a', '2020-01-01');
BEGIN;
SET LOCAL timezone = 'Asia/Kolkata';
SET LOCAL datestyle = 'SQL, DMY';
SELECT left(put('{"strategy": "scd2", "key": "k"}', '1b'), 22);
COMMIT;
SELECT v, valid_to FROM t WHERE valid_to > '9000-01-01';

-- sync deletes the keys that the file lacks, but not that of a rejected record.
DROP TABLE t;
CREATE TABLE t (k int PRIMARY KEY, v int UNIQUE, boss int REFERENCES t);
INSERT INTO t VALUES (1, 1, NULL), (2, 2, 1), (3, 3, NULL), (4, 4, NULL), (5, 5, NULL);
\set sync '{"strategy": "sync", "columns": [{"name": "k", "length": 1}, {"name": "v", "length": 1}, {"name": "boss", "length": 1}]}'
SELECT put(:'sync', '223', '33 ', '44 ', '55 ', '61 ');
SELECT put(:'sync'::jsonb || :'rejecting', '22 ', '3x ', '42 ', '77 ');
SELECT put(:'sync'::jsonb || :'rejecting', '22 ', 'x3 ');
SELECT put(:'sync');

-- An UPDATE statement fails on its third record, and the first refers to a row that the last one adds.
CREATE FUNCTION pass_row() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
CREATE TRIGGER pass BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION pass_row();
\set staff '{"strategy": "upsert_by_key", "columns": [{"name": "k", "length": 1}, {"name": "v", "length": 1}, {"name": "boss", "length": 1}]}'
TRUNCATE t;
INSERT INTO t VALUES (1, 1, NULL), (2, 2, NULL), (3, 3, NULL);
SELECT put(:'staff', '119', '25 ', '35 ', '99 ');
SELECT put(:'staff', '449', '25 ', '35 ', '99 ');
SELECT put(:'staff'::jsonb || :'rejecting', '119', '25 ', '35 ', '99 ');
SELECT put(:'staff'::jsonb || :'rejecting', '118', '227', '31 ', '88 ');
DROP TABLE t;
CREATE TABLE t (k int PRIMARY KEY, v int, boss int REFERENCES t, w int DEFAULT 5 CHECK (v <> w)) PARTITION BY RANGE (k);
CREATE TABLE t_low PARTITION OF t FOR VALUES FROM (0) TO (5);
CREATE TABLE t_high PARTITION OF t DEFAULT;
CREATE TRIGGER pass BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION pass_row();
INSERT INTO t VALUES (1, 1, NULL, 7), (2, 2, NULL, 7);
SELECT put(:'staff'::jsonb || :'rejecting', '119', '27 ', '99 ');
SELECT put(:'staff'::jsonb || :'rejecting', '118', '27 ');

-- An expression does not change the value of an earlier one.
DROP TABLE t;
CREATE TABLE t (k int, a int[], b int[]);
SELECT put('{"columns": [{"name": "k", "length": 1}, {"name": "a", "expression": "ARRAY[0] || k"}, {"name": "b", "expression": "a || 9"}]}', '1');

-- As with COPY FREEZE, an open cursor must not get to see frozen rows.
BEGIN;
DECLARE earlier CURSOR FOR SELECT 1;
SELECT put('{"strategy": "overwrite", "freeze": true, "columns": [{"name": "k", "length": 1}]}', '1');
ROLLBACK;

\i sql/include/end.sql
