-- The strategies that merge a file into a table's rows.
\i sql/include/begin.sql
\i sql/include/writing.sql
\set upsert '{"strategy": "upsert_by_key"}'
\set rejecting '{"strategy": "upsert_by_key", "on_error": "reject", "reject_limit": 5}'

-- The last record wins, other columns are left alone, and only new rows take a number.
CREATE TABLE t (gone int, k int PRIMARY KEY, v text, id serial, note text DEFAULT 'new', upper text GENERATED ALWAYS AS (upper(v)) STORED);
ALTER TABLE t DROP gone;
INSERT INTO t (k, v, note) VALUES (1, 'a', 'old'), (2, 'b', 'old');
CREATE TRIGGER each_row AFTER INSERT OR UPDATE OR DELETE ON t FOR EACH ROW EXECUTE FUNCTION log_event();
SELECT put(:'upsert', '1x', '4d', '2x', '3 ', '2y', '1a'), events();
CREATE TABLE versions AS SELECT k, ctid AS at, xmin::text AS made, xmax::text AS ended FROM t;
SELECT put(:'upsert', '1x', '4d', '2x', '3 ', '2y', '1a'), events();
SELECT count(*) FROM (TABLE versions EXCEPT SELECT k, ctid, xmin::text, xmax::text FROM t) rewritten;
SELECT put(:'upsert', '3c', '4 ', '5e'), events();
SELECT put(:'upsert');
SELECT put('{"strategy": "upsert_by_key", "min_rows": 2}', '3c');
SELECT put('{"strategy": "upsert_by_key", "min_rows": 1, "columns": [{"name": "k", "length": 1}]}', '3');

-- A glob is one load, counted by file.
DROP TABLE t;
CREATE TABLE t (k int PRIMARY KEY, v text NOT NULL CHECK (v <> 'x') UNIQUE);
CALL write_file('merging_1.dat', '1a', '2b', '3c');
CALL write_file('merging_2.dat', '2d');
SELECT put(:'upsert', 'merging_*.dat');

-- The calling query may be reading the table.
SELECT put(:'upsert', k || upper(v)) FROM t WHERE k = 1;

-- Errors name the line, whether they show before the statement or in it.
SELECT put(:'upsert', '1a', ' b');
SELECT put(:'upsert', '1a', '2 ');
SELECT put(:'upsert', '1a', '2x');
SELECT put(:'upsert', '4e', '5f', '1c', '6g');
CALL write_file('merging_2.dat', '7g', '8a');
SELECT put(:'upsert', 'merging_*.dat');

-- A rejected record is as if it were not in the file.
SELECT put(:'rejecting', '1e', '1x', ' f', '2 ', '3d', '4g', '5g');
SELECT put('{"strategy": "upsert_by_key", "on_error": "reject", "reject_limit": 1}', '1c', '2c', '6h');
SELECT put(:'rejecting', '1c');
SELECT put('{"strategy": "delete_then_insert", "on_error": "reject", "reject_limit": 5}', '1x', '2h', '2i');

-- Constraints on columns with no field are judged on the real row.
DROP TABLE t;
CREATE TABLE t (k int PRIMARY KEY, v text, highest text NOT NULL, CHECK (v <= highest AND highest IS NOT NULL));
INSERT INTO t VALUES (1, 'a', 'm'), (2, 'a', 'm');
SELECT put(:'rejecting', '1b', '2z', '3a');

-- Foreign keys are checked when all rows are written.
DROP TABLE t;
CREATE TABLE t (k int PRIMARY KEY, v int REFERENCES t);
INSERT INTO t VALUES (1, NULL);
SELECT put(:'upsert', '12', '23', '3 ');
SELECT put(:'rejecting', '41', '59', '61');

-- Keys.
DROP TABLE t;
CREATE TABLE t (id serial PRIMARY KEY, k int, v json);
SELECT put(:'upsert', '11');
SELECT put('{"strategy": "upsert_by_key", "key": "kk"}', '11');
SELECT put('{"strategy": "upsert_by_key", "key": "v"}', '11');
ALTER TABLE t DROP id;
SELECT put(:'upsert', '11');
INSERT INTO t VALUES (1, '1'), (1, '2'), (1, '3'), (2, '2'), (3, NULL), (NULL, '4');
SELECT put('{"strategy": "upsert_by_key", "key": "k"}', '11', '22', '3 ');

-- Odd names, and a search_path whose operators lie.
CREATE SCHEMA "Odd; one";
CREATE TABLE "Odd; one".fixedwidth_rows ("select" varchar(3), "a""b" int GENERATED ALWAYS AS IDENTITY, place numeric, s int[], PRIMARY KEY ("select", "a""b"));
CREATE FUNCTION "Odd; one".never(int, int) RETURNS bool LANGUAGE sql RETURN false;
CREATE OPERATOR "Odd; one".= (FUNCTION = "Odd; one".never, LEFTARG = int, RIGHTARG = int);
SET search_path = "Odd; one", pg_catalog;
SELECT public.fixedwidth_load('{"strategy": "upsert_by_key", "columns": [{"name": "select", "length": 1}, {"name": "a\"b", "length": 1},
  {"name": "place", "length": 3}, {"name": "s", "length": 1, "repeat": 2}]}', scratch.lines(line), 'fixedwidth_rows')
FROM unnest('{x71.012,x7  112,x71.013}'::text[]) line;
TABLE fixedwidth_rows;
SET search_path = scratch, public;
DROP SCHEMA "Odd; one" CASCADE;

-- Only a strictly newer timestamp wins.
DROP TABLE t;
CREATE TABLE t (k int PRIMARY KEY, v text, at int);
INSERT INTO t VALUES (1, 'a', 5), (2, 'b', 5), (3, 'c', 5), (4, 'd', NULL);
\set timed '"timestamp": "at", "columns": [{"name": "k", "length": 1}, {"name": "v", "length": 1}, {"name": "at", "length": 1}]'
SELECT put(concat('{"strategy": "upsert_by_key_and_timestamp", ', :'timed', '}')::jsonb, '1x4', '2x5', '3x7', '3y7', '3z6', '4x1', '5x1', '5y2')
FROM generate_series(1, 2);
SELECT put(concat('{"strategy": "upsert_by_key_and_timestamp", ', :'timed', '}')::jsonb, '1x ');

-- scd2 keeps each version, whatever their order in the file.
DROP TABLE t;
CREATE TABLE t (k int, v text, at int, valid_from int, valid_to int, PRIMARY KEY (k, valid_from));
CREATE UNIQUE INDEX ON t (k) WHERE valid_to IS NULL;
INSERT INTO t VALUES (1, 'a', 3, 3, NULL), (2, 'b', 3, 3, NULL), (4, 'd', 1, 1, 5);
SELECT put(concat('{"strategy": "scd2", ', :'timed', '}')::jsonb, '1x2', '1y3', '1a4', '2b8', '2x5', '2x6', '2y5', '3c1', '3 2', '4x4', '4d6')
FROM generate_series(1, 2);
SELECT put(concat('{"strategy": "scd2", ', :'timed', '}')::jsonb, '1x9', '2x7', '5e1');

-- Its timestamp may have no column, and the open end may be a default.
DROP TABLE t;
CREATE TABLE t (k int, v text CHECK (v <> 'x'), since date NOT NULL, until date NOT NULL DEFAULT '9999-12-31') PARTITION BY RANGE (until);
CREATE TABLE t_past PARTITION OF t FOR VALUES FROM (MINVALUE) TO ('9999-01-01');
CREATE TABLE t_current PARTITION OF t DEFAULT;
SELECT put('{"strategy": "scd2", "key": "k", "timestamp": "at", "valid_from": "since", "valid_to": "until", "on_error": "reject", "reject_limit": 1,
  "columns": [{"name": "k", "length": 1}, {"name": "v", "length": 1}, {"name": "at", "length": 4, "format": "YYYY", "load": false}]}', VARIADIC file)
FROM (VALUES ('{1a2001}'::text[]), ('{1b2002,1x2003,1c2004}'), ('{1b2002}')) files (file);
SELECT put('{"strategy": "scd2", "key": "k"}', '1a');

-- Without one, it goes by the time of the load and the last record.
DROP TABLE t;
CREATE TABLE t (k int, v text, valid_from timestamptz, valid_to timestamptz);
SELECT left(put('{"strategy": "scd2", "key": "k"}', '1z', line), 22) FROM unnest('{1a,1a,1b}'::text[]) line;
SELECT v, valid_from < valid_to, valid_to = lead(valid_from) OVER (ORDER BY valid_from) FROM t ORDER BY valid_from;

-- Deleting.
DROP TABLE t;
CREATE TABLE t (k int, v text);
INSERT INTO t VALUES (1, 'a'), (1, 'b'), (2, 'c'), (NULL, 'd');
SELECT put('{"strategy": "delete_then_insert", "key": "k"}', '1x', '3y', '1x');
SELECT put('{"strategy": "delete_then_insert", "key": "k"}', ' x');
SELECT put('{"strategy": "overwrite_by_partition", "partition_by": "k"}', ' e', '3f');
SELECT put('{"strategy": "overwrite_by_partition", "partition_by": ["k", "v"]}', '1x', '2z');
SELECT put('{"strategy": "overwrite_by_partition", "partition_by": "partitions"}', '1x');

-- Partitions, one with its columns in another order.
DROP TABLE t;
CREATE TABLE t (k int PRIMARY KEY, v text) PARTITION BY RANGE (k);
CREATE TABLE t_low (v text, k int NOT NULL);
ALTER TABLE t ATTACH PARTITION t_low FOR VALUES FROM (0) TO (3);
CREATE TABLE t_high PARTITION OF t FOR VALUES FROM (3) TO (6);
SELECT put(:'rejecting', '1a', '2b', '4d', '7g');
SELECT put('{"strategy": "overwrite_by_partition", "partition_by": "partitions"}', '0z', '1y');

-- Privileges are those of the statements, down to the columns, and no temporary table is needed.
DROP TABLE t;
CREATE TABLE t (k int PRIMARY KEY, v text, secret serial);
CREATE ROLE regress_merger;
GRANT INSERT (k, v) ON t TO regress_merger;
GRANT USAGE ON t_secret_seq TO regress_merger;
BEGIN;
SELECT format('REVOKE TEMP ON DATABASE %I FROM PUBLIC', current_database()) AS revoking \gset
:revoking;
SET ROLE regress_merger;
SELECT put(:'upsert', '1a'), put('{"strategy": "delete_then_insert"}', '1a');
RESET ROLE;
GRANT UPDATE (v), DELETE ON t TO regress_merger;
SET ROLE regress_merger;
SELECT put(:'upsert', '1a'), put('{"strategy": "delete_then_insert"}', '1a');
RESET ROLE;
GRANT SELECT (k, v) ON t TO regress_merger;
SET ROLE regress_merger;
SELECT put(:'upsert', '1a'), put('{"strategy": "delete_then_insert"}', '1a');
ROLLBACK;

-- Record types have their own strategies. A delete cascades to the old children only.
DROP TABLE t;
CREATE TABLE parent (k int PRIMARY KEY);
CREATE TABLE t (k int REFERENCES parent ON DELETE CASCADE, v text);
INSERT INTO parent VALUES (1), (2);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
CREATE FUNCTION family(for_parent jsonb, for_child jsonb) RETURNS jsonb LANGUAGE sql RETURN jsonb_build_object('records', jsonb_build_array(
  '{"when": {"pattern": "^\\d"}, "target": "t", "columns": [{"name": "k", "length": 1}, {"name": "v", "length": 1}]}' || for_child,
  '{"name": "p", "target": "parent", "columns": [{"length": 1}, {"name": "k", "length": 1}]}' || for_parent));
SELECT put(family('{"strategy": "delete_then_insert"}', '{}'), '1x', 'P1');
SELECT put(family(:'upsert', '{"strategy": "upsert_by_key", "key": "k"}'), '3c', 'P3');
SELECT put(family(:'upsert', '{}'), '4d', 'P4');
SELECT put(family('{"target": "t", "strategy": "overwrite"}', '{}'), '1x');
SELECT put(family('{"target": "t"}', '{}') || '{"strategy": "upsert_by_key", "key": "k"}', '1x');
SELECT put(family('{"target": "t"}', '{}') || '{"strategy": "delete_then_insert", "key": "k"}', 'P1', '1y', '2z');

-- Many rows, beside the same merge in SQL.
DROP TABLE t;
SELECT setseed(0.3) \gset
CREATE TABLE t AS SELECT k, 'old' v FROM generate_series(1, 20000, 2) k;
ALTER TABLE t ADD PRIMARY KEY (k);
CREATE TABLE file AS SELECT n, (random() * 20000)::int k, (ARRAY['old', 'new', NULL])[1 + n % 3] v FROM generate_series(1, 20000) n;
CREATE TABLE expected AS SELECT DISTINCT ON (k) k, v FROM (TABLE file UNION ALL SELECT 0, * FROM t) r ORDER BY k, n DESC;
SET work_mem = '64kB';
SELECT fixedwidth_load('{"strategy": "upsert_by_key", "columns": [{"name": "k", "length": 5}, {"name": "v", "length": 3}]}',
                       lines(VARIADIC array_agg(format('%5s%3s', k, v) ORDER BY n)), 't') > 0 FROM file;
SELECT rows_of('TABLE t') = rows_of('TABLE expected'), loaded + skipped FROM fixedwidth_loads ORDER BY load_id DESC LIMIT 1;

-- A key may be an expression that masks the field of its name.
CREATE TABLE masked (k text PRIMARY KEY, v text);
SELECT fixedwidth_load('{"strategy": "upsert_by_key", "key": "k", "columns": [{"name": "k", "length": 1, "load": false},
                         {"name": "v", "length": 1}, {"name": "k", "expression": "upper(k)"}]}', lines('a1', 'A2'), 'masked');
TABLE masked;

\i sql/include/end.sql
DROP ROLE regress_merger;
