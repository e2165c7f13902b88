\set ECHO none
-- A schema for one test, and what the tests of loading share.
SET client_min_messages = warning;
SET DateStyle = 'ISO, MDY';
SET TimeZone = 'UTC';
SET IntervalStyle = postgres;
CREATE SCHEMA scratch;
GRANT ALL ON SCHEMA scratch TO PUBLIC;
SET search_path = scratch, public;
TRUNCATE fixedwidth_loads, fixedwidth_rejects;

-- A file of these lines.
CREATE FUNCTION lines(VARIADIC texts text[]) RETURNS bytea LANGUAGE sql
RETURN convert_to(array_to_string(texts, E'\n') || E'\n', 'UTF8');

-- What a query returns, or its error.
CREATE FUNCTION attempt(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  result text;
BEGIN
  EXECUTE query INTO result;
  RETURN result;
EXCEPTION WHEN OTHERS THEN
  RETURN SQLSTATE || ' ' || SQLERRM;
END $$;

-- The rows that a load gives in a new table with these columns, then its rejects; or its error.
CREATE FUNCTION outcome(columns text, spec jsonb, data bytea) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  result text;
BEGIN
  EXECUTE format('CREATE TABLE target (%s)', columns);
  PERFORM fixedwidth_load(spec, data, 'target'::text::regclass);
  EXECUTE 'SELECT string_agg(target::text, '' '') FROM target' INTO result;
  SELECT concat_ws(E'\n', result, string_agg(concat_ws(' ', 'rejected', line, column_name, sqlstate), E'\n' ORDER BY line))
    INTO result FROM fixedwidth_rejects r WHERE load_id = (SELECT max(load_id) FROM fixedwidth_loads);
  RAISE SQLSTATE 'UNDO1';
EXCEPTION
  WHEN SQLSTATE 'UNDO1' THEN RETURN result;
  WHEN OTHERS THEN RETURN SQLSTATE || ' ' || SQLERRM;
END $$;

-- What each field gives as a value of the type, under these keys of a column: the value, or the SQLSTATE.
CREATE FUNCTION reads(type text, keys jsonb, VARIADIC fields text[]) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(format('[%s] %s', field, regexp_replace(result, '^(\w{5}) data.*', '\1')), E'\n' ORDER BY n)
        FROM unnest(fields) WITH ORDINALITY AS f(field, n),
             outcome('v ' || type,
                     jsonb_build_object('columns', jsonb_build_object('name', 'v', 'length', length(field)) || keys),
                     lines(field)) AS result);

\pset format unaligned
\pset tuples_only on
\set ECHO all
