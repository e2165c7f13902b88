-- expression, where, from, and loads amid other statements.
\i sql/include/begin.sql

CREATE FUNCTION computed(type text, keys jsonb, expression text, VARIADIC records text[]) RETURNS text LANGUAGE sql
RETURN outcome('n int, v ' || type, keys || jsonb_build_object('columns',
  '[{"name": "n", "length": 1}, {"name": "Raw Text", "length": 9, "load": false}]' || jsonb_build_object('name', 'v', 'expression', expression)),
  lines(VARIADIC records));
CREATE TABLE names (n int PRIMARY KEY, name text);
INSERT INTO names VALUES (1, 'one'), (2, 'two');

-- The result is cast as on assignment, and a file's text stays text.
SELECT computed(type, '{}', expression, $$1'); --$$, '2', '3 x') FROM (VALUES
  ('text', 'upper("Raw Text") || n'), ('numeric(3,1)', 'n / 3.0'), ('date', $$'2024-01-0' || n$$), ('char(2)', 'n * 50'), ('date', 'n'),
  ('text', '(SELECT name FROM names WHERE names.n = fields.n)'), ('bool', 'n IN (SELECT n FROM names)'), ('int', '(SELECT count(*) FROM target)'),
  ('text', 'NULL'), ('int', 'n -- a comment')) v(type, expression);

-- It is one expression.
SELECT computed('int', '{}', expression, '1') FROM unnest(ARRAY[
  '1; DROP TABLE names', '1, 2', 'n FROM names', 'sum(n)', 'generate_series(1, 2)', 'row_number() OVER ()', '1) + (2', '', '*', '$1', 'm', 'v',
  '(WITH gone AS (DELETE FROM names RETURNING n) SELECT 1)']) expression;

-- One expression sees those before it, and may take the name of the field that it masks.
SELECT outcome('card text, size int, big bool', '{"columns": [{"name": "card", "length": 8, "load": false},
  {"name": "card", "expression": "right(card, 2)"}, {"name": "size", "expression": "length(card)", "default": 0},
  {"name": "big", "expression": "size > 4"}]}', lines('12345678', '123', ' '));

-- where skips a record before its other values are judged.
SELECT outcome('a int, b int', jsonb_build_object('where', condition) || '{"columns": [{"name": "a", "length": 1}, {"name": "b", "length": 1}]}',
               lines('11', '2x', ' 3'))
FROM unnest(ARRAY['a = 1', 'a < 3', 'b > 0', 'a NOT IN (SELECT max(n) FROM names)', 'a']) condition;

-- What a function raises makes a bad record. What it wrote for that record is undone, and for the others kept.
CREATE TABLE calls (n int);
CREATE FUNCTION picky(n int) RETURNS int LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO calls VALUES (n);
  IF n = 2 THEN RAISE 'two is not wanted'; END IF;
  IF n = 9 THEN PERFORM no_such_function(); END IF;
  RETURN 12 / n;
END $$;
SELECT way, computed('int', jsonb_build_object('on_error', way), 'picky(n) + (SELECT count(*) FROM names WHERE names.n = fields.n)', '1', '2', '0', '3')
FROM unnest('{stop, reject, "null"}'::text[]) way;
SELECT computed('int', '{"on_error": "reject"}', 'picky(n)', '1', '9');
SELECT computed('int', '{"on_error": "reject", "where": "picky(n) > 4"}', '(SELECT 6 / (names.n - 1) FROM names WHERE names.n = fields.n + 1)', '1', '2', '0', '3', '1');
SELECT computed('int CHECK (picky(v) > 0)', '{"on_error": "reject"}', 'n', '1', '2', '3');
CREATE TABLE t (n int, v int);
SELECT fixedwidth_load('{"on_error": "reject", "columns": [{"name": "n", "length": 1}, {"name": "v", "expression": "picky(n)"}]}', lines('1', '2', '3', '0', '4'), 't');
SELECT (SELECT array_agg(n) FROM calls), (SELECT array_agg(v) FROM t);

-- Expressions have the caller's rights, and see what the caller sees.
CREATE ROLE regress_clerk;
SET ROLE regress_clerk;
SELECT computed('text', '{"on_error": "reject"}', expression, '1') FROM unnest(ARRAY['(SELECT max(name) FROM names)', $$pg_read_file('PG_VERSION')$$]) expression;
RESET ROLE;
GRANT SELECT ON names TO regress_clerk;
ALTER TABLE names ENABLE ROW LEVEL SECURITY;
CREATE POLICY first_only ON names USING (n = 1);
SET ROLE regress_clerk;
SELECT computed('text', '{}', '(SELECT max(name) FROM names)', '1');
RESET ROLE;

-- Values from outside the record
CREATE TABLE sources (file text, line smallint, whole text, bytes bytea, load bigint, a text);
SELECT fixedwidth_load('{"encoding": "LATIN1", "header": 1, "columns": [{"name": "a", "length": 3}, {"name": "file", "from": "file"}, {"name": "line", "from": "line"},
  {"name": "whole", "from": "record"}, {"name": "bytes", "from": "record"}, {"name": "load", "from": "load_id"}]}', 'title\012\012 \351 \015\012'::bytea, 'sources');
SELECT file, line, quote_literal(whole), bytes, load = (SELECT max(load_id) FROM fixedwidth_loads) FROM sources;

-- Several loads in one statement: each sees those before it, and the statement's own scan sees none.
CREATE TABLE chain (n int PRIMARY KEY, earlier bigint, parent int REFERENCES chain);
INSERT INTO chain VALUES (1), (2);
\set spec '{"columns": [{"name": "n", "length": 1}, {"name": "earlier", "expression": "(SELECT count(*) FROM chain)"}, {"name": "parent", "expression": "n - 1"}]}'
SELECT n, fixedwidth_load(:'spec', lines((n + 2)::text), 'chain') FROM chain;
WITH added AS (INSERT INTO calls SELECT fixedwidth_load(:'spec', lines('5', '6'), 'chain') RETURNING n) TABLE added;
BEGIN ISOLATION LEVEL SERIALIZABLE;
DECLARE before CURSOR FOR SELECT count(*) FROM chain;
SELECT fixedwidth_load(:'spec', lines('7'), 'chain');
SAVEPOINT kept;
SELECT fixedwidth_load(:'spec', lines('8', '8'), 'chain');
ROLLBACK TO kept;
SELECT fixedwidth_load(:'spec', lines('8'), 'chain');
FETCH before;
COMMIT;
TABLE chain;

-- A load within a load's trigger
CREATE FUNCTION load_again() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM fixedwidth_load('{"on_error": "reject", "columns": [{"name": "n", "length": 1}]}', lines(NEW.n::text, 'x'), 'calls');
  RETURN NEW;
END $$;
TRUNCATE t, calls;
CREATE TRIGGER early BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION load_again();
CREATE TRIGGER late AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION load_again();
SELECT fixedwidth_load('{"columns": [{"name": "n", "length": 1}]}', lines('1', '2'), 't');
SELECT array_agg(n) FROM calls;

\i sql/include/end.sql
DROP ROLE regress_clerk;
