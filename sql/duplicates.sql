-- Under "reject", the first record with a key wins, whether rows are written in batches or one at a time.
SET client_min_messages = warning;
CREATE EXTENSION amcheck;
CREATE TABLE keyed (a int PRIMARY KEY, b int UNIQUE, line int, note text);
ALTER TABLE keyed ALTER note SET STORAGE EXTERNAL;
CREATE INDEX ON keyed (line);
CREATE TABLE wanted (LIKE keyed INCLUDING INDEXES);

-- Some keys repeat; some notes are long enough to be toasted; some values are bad.
CREATE FUNCTION try(repeats float8, bad float8, column_keys jsonb DEFAULT '{}', OUT same boolean, OUT counted boolean, OUT rejects_some boolean)
LANGUAGE plpgsql AS $$
DECLARE
  spec jsonb = jsonb_build_object('on_error', 'reject', 'columns', jsonb_build_array(
    '{"name": "a", "length": 6}'::jsonb, '{"name": "b", "length": 6}' || column_keys, '{"name": "line", "from": "line"}'::jsonb,
    '{"name": "note", "length": 3000}'::jsonb));
  data bytea;
  written bigint;
BEGIN
  PERFORM setseed(0.5);
  SELECT convert_to(string_agg(
           lpad((CASE WHEN random() < repeats THEN (random() * n)::int ELSE n END)::text, 6) ||
           lpad(CASE WHEN random() < bad THEN 'x' WHEN random() < repeats THEN (n - 1)::text ELSE n::text END, 6) ||
           repeat('n', CASE WHEN random() < 0.05 THEN 3000 ELSE 1 END) || E'\n', '' ORDER BY n), 'UTF8')
    INTO data FROM generate_series(1, 20000) n;
  TRUNCATE keyed, wanted;
  INSERT INTO keyed VALUES (7, 0, 0);
  INSERT INTO wanted TABLE keyed;
  INSERT INTO wanted SELECT * FROM fixedwidth_read(spec, data) AS (a int, b int, line int, note text) ON CONFLICT DO NOTHING;
  written = fixedwidth_load(spec || '{"indexes": "maintain"}', data, 'keyed');
  PERFORM bt_index_parent_check(indexrelid, true) FROM pg_index WHERE indrelid = 'keyed'::regclass;
  same = ARRAY(SELECT k::text FROM keyed k ORDER BY line) = ARRAY(SELECT w::text FROM wanted w ORDER BY line);
  SELECT loaded = written AND loaded + 1 = (SELECT count(*) FROM keyed) AND loaded + rejected = 20000
           AND rejected = (SELECT count(DISTINCT line) FROM fixedwidth_rejects r WHERE r.load_id = l.load_id),
         rejected > 0
    INTO counted, rejects_some FROM fixedwidth_loads l ORDER BY load_id DESC LIMIT 1;
END $$;

SELECT * FROM (VALUES (0, 0), (0.005, 0), (0.005, 0.01), (0.3, 0.01)) v (repeats, bad), try(repeats, bad);
SELECT * FROM try(0.005, 0.0005, '{"on_error": "null"}');

DROP FUNCTION try;
DROP TABLE keyed, wanted;
DROP EXTENSION amcheck;
