-- The parts of an input are disjoint and complete, for every framing and any number of parts.
SET client_min_messages = warning;
SELECT setseed(0.25);

CREATE TABLE part_rows (k int, line bigint, id int);

CREATE FUNCTION part_descriptor(size int) RETURNS bytea RETURN int2send((size + 4)::int2) || '\x0000';

-- The records 1 to n. Every seventh is a comment, and every thirteenth is bad.
CREATE FUNCTION part_file(framing text, n int) RETURNS bytea
BEGIN ATOMIC
  SELECT coalesce(string_agg(CASE framing
      WHEN 'lines' THEN record || CASE WHEN id % 11 = 0 THEN '\x0a0a' ELSE '\x0a' END::bytea
      WHEN 'fixed' THEN record
      WHEN 'rdw' THEN part_descriptor(6) || record
      ELSE part_descriptor(10) || part_descriptor(6) || record END, '' ORDER BY id), '')
  FROM generate_series(1, n) id,
    convert_to(CASE WHEN id % 7 = 0 THEN '#' WHEN id % 13 = 0 THEN 'x' ELSE '0' END || to_char(id, 'FM00000'), 'UTF8') record;
END;

-- What the loads since `after` have come to.
CREATE FUNCTION part_outcome(after bigint) RETURNS text RETURN concat_ws('/',
  (SELECT md5(string_agg(line || ':' || id, ' ' ORDER BY line)) FROM part_rows),
  (SELECT md5(string_agg(line::text, ' ' ORDER BY line)) FROM fixedwidth_rejects WHERE load_id > after),
  (SELECT (sum(loaded), sum(rejected), sum(skipped)) FROM fixedwidth_loads WHERE load_id > after));

CREATE FUNCTION part_load(spec jsonb, data bytea, n int) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  after bigint := (SELECT coalesce(max(load_id), 0) FROM fixedwidth_loads);
BEGIN
  DELETE FROM part_rows;
  PERFORM fixedwidth_load(spec || jsonb_build_object('part', ARRAY[k, n]), data, 'part_rows') FROM generate_series(1, n) k;
  RETURN part_outcome(after);
END $$;

CREATE TABLE part_cases AS
SELECT framing, 2 + (random() * 7)::int AS parts,
  CASE WHEN trial = 1 THEN 30000 ELSE (random() ^ 2 * 200)::int + 50 END AS records,
  jsonb_build_object('framing', framing, 'header', (random() * 2)::int, 'footer', (random() * 2)::int, 'comment', '#',
    'on_error', 'reject', 'columns', '[{"name": "line", "from": "line"}, {"name": "id", "length": 6}]'::jsonb) AS spec
FROM unnest(ARRAY['lines', 'fixed', 'rdw', 'bdw']) framing, generate_series(1, 15) trial;

SELECT framing, count(*) AS cases, count(*) FILTER (WHERE part_load(spec, data, parts) = part_load(spec, data, 1)) AS same
FROM part_cases, part_file(framing, records) data GROUP BY framing ORDER BY framing;

-- The parts are even, and the history names them.
DELETE FROM part_rows;
SELECT k, fixedwidth_load(jsonb_build_object('part', ARRAY[k, 3], 'columns', '[{"name": "id", "length": 1}]'::jsonb),
  E'1\n2\n3\n4\n5\n6\n7\n'::bytea, 'part_rows')
FROM generate_series(1, 3) k;
SELECT part FROM fixedwidth_loads ORDER BY load_id DESC LIMIT 3;

-- What needs the whole file refuses.
\set VERBOSITY terse
SELECT fixedwidth_load('{"part": [3, 2], "columns": [{"name": "id", "length": 1}]}', '1'::bytea, 'part_rows');
SELECT fixedwidth_load('{"part": [1, 2], "strategy": "overwrite", "columns": [{"name": "id", "length": 1}]}', '1'::bytea, 'part_rows');
SELECT fixedwidth_load('{"part": [1, 2], "records": [
  {"name": "head", "when": {"pattern": "^H"}, "columns": [{"name": "k", "start": 1, "length": 1}]},
  {"name": "item", "columns": [{"name": "id", "start": 0, "length": 2}, {"name": "k", "from": "head.k"}]}]}', 'H1'::bytea, 'part_rows');
SELECT fixedwidth_load('{"part": [1, 2], "totals": [{"field": "tail.k", "count": "item"}], "records": [
  {"name": "tail", "when": {"pattern": "^T"}, "columns": [{"name": "k", "start": 1, "length": 1}]},
  {"name": "item", "columns": [{"name": "id", "start": 0, "length": 2}]}]}', 'T0'::bytea, 'part_rows');

DROP FUNCTION part_load, part_outcome, part_file, part_descriptor;
DROP TABLE part_rows, part_cases;
