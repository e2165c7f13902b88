-- A merge inserts many rows by COPY's route, which must never show in the result.
\i sql/include/begin.sql
\i sql/include/writing.sql

-- Merges the keys 1 to 600, each with itself as its value but for those in `odd`, and then runs the query.
CREATE FUNCTION put_many(keys jsonb, odd jsonb, query text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  PERFORM fixedwidth_load('{"strategy": "delete_then_insert", "key": "k", "columns": [{"name": "k", "length": 3}, {"name": "v", "length": 3}]}' || keys,
                          lines(VARIADIC array_agg(format('%3s%3s', k, coalesce(odd ->> k::text, k::text)))), to_regclass('scratch.t'))
  FROM generate_series(1, 600) k;
  RETURN account() || ': ' || rows_of(query);
EXCEPTION WHEN OTHERS THEN
  RETURN SQLSTATE || ' ' || replace(SQLERRM, current_setting('test.directory'), '');
END $$;

-- Defaults, generated columns, a dropped column, and a partition with its columns in another order.
CREATE TABLE t (gone int, id serial, k int, v int, twice int GENERATED ALWAYS AS (2 * v) STORED, note text DEFAULT repeat('x', 9000),
                empty int, valid_from timestamptz, valid_to timestamptz DEFAULT 'infinity') PARTITION BY RANGE (k);
ALTER TABLE t DROP gone;
CREATE TABLE t_low (valid_to timestamptz, valid_from timestamptz, empty int, note text, v int, twice int GENERATED ALWAYS AS (2 * v) STORED, k int, id int NOT NULL);
ALTER TABLE t ATTACH PARTITION t_low FOR VALUES FROM (0) TO (101);
CREATE TABLE t_high PARTITION OF t DEFAULT;
CREATE INDEX ON t (twice);
\set summary 'SELECT tableoid::regclass, count(*), every(id % 600 = k % 600 AND twice = 2 * k AND length(note) = 9000), count(empty), count(valid_from), max(valid_to) FROM t WHERE twice > 0 GROUP BY 1'
SET enable_seqscan = off;
SELECT put_many('{}', '{}', :'summary');
TRUNCATE t;
SELECT put_many('{"strategy": "scd2"}', '{}', :'summary');
RESET enable_seqscan;

-- A default that reads the table sees the rows before its own, and a domain sees a NULL.
DROP TABLE t;
CREATE TABLE t (k int, v int, before bigint);
CREATE FUNCTION so_far() RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RETURN count(*) FROM scratch.t; END';
ALTER TABLE t ALTER before SET DEFAULT so_far();
SELECT put_many('{}', '{}', 'SELECT every(before = k - 1) FROM t');
DROP TABLE t;
CREATE DOMAIN present AS int NOT NULL;
CREATE TABLE t (k int, v int, other present, valid_from timestamptz, valid_to timestamptz);
SELECT put_many('{"strategy": "scd2"}', '{}', 'SELECT count(*) FROM t');

-- The first faulty record is named, whichever kind of fault shows first.
DROP TABLE t;
CREATE TABLE t (k int, v int UNIQUE, id int GENERATED ALWAYS AS IDENTITY, CHECK (v > 0 OR id < 0));
SELECT put_many('{}', '{"5": "4", "9": "0"}', 'SELECT count(*) FROM t');
SELECT put_many('{"on_error": "reject", "reject_limit": 2}', '{"5": "4", "9": "0"}', 'SELECT count(*) FROM t');

\i sql/include/end.sql
