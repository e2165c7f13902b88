\set ECHO none
-- What the tests of the strategies share, after begin.sql.
SELECT set_config('test.directory', current_setting('data_directory') || '/pg_stat_tmp/', false) \gset

CREATE FUNCTION rows_of(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  result text;
BEGIN
  EXECUTE format('SELECT string_agg(r::text, '' '' ORDER BY r::text) FROM (%s) r', query) INTO result;
  RETURN coalesce(result, 'no rows');
END $$;

-- Counts by file, and rejects, of the latest load.
CREATE FUNCTION account() RETURNS text LANGUAGE sql RETURN concat_ws(', ',
  (SELECT string_agg(concat_ws(' ', substring(file, '[^/]*$'), 'loaded', loaded, 'skipped', skipped), ', ' ORDER BY file, target::text)
   FROM fixedwidth_loads WHERE load_id = (SELECT max(load_id) FROM fixedwidth_loads)),
  (SELECT string_agg(format('rejected line %s at %s: %s %s', line, byte_offset, encode(record, 'escape'), sqlstate), ', ' ORDER BY line)
   FROM fixedwidth_rejects WHERE load_id = (SELECT max(load_id) FROM fixedwidth_loads)));

-- Loads lines, or the files of a glob, into t, and shows it; or the error. Unless `keys` has others, the
-- fields are k and v, of one character each.
CREATE FUNCTION put(keys jsonb, VARIADIC texts text[] DEFAULT '{}') RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  spec jsonb := CASE WHEN keys ? 'records' THEN '{}'::jsonb
                     ELSE '{"columns": [{"name": "k", "length": 1}, {"name": "v", "length": 1}]}' END || keys;
  target regclass := CASE WHEN NOT keys ? 'records' THEN to_regclass('scratch.t') END;
  written bigint;
BEGIN
  written := CASE WHEN texts[1] LIKE '%*%' THEN public.fixedwidth_load(spec, current_setting('test.directory') || texts[1], target)
                  ELSE public.fixedwidth_load(spec, scratch.lines(VARIADIC texts), target) END;
  RETURN format('%s (%s): %s', written, scratch.account(),
                CASE WHEN has_table_privilege('scratch.t', 'SELECT') THEN scratch.rows_of('TABLE scratch.t') END);
EXCEPTION WHEN OTHERS THEN
  RETURN SQLSTATE || ' ' || replace(SQLERRM, current_setting('test.directory'), '');
END $$;

CREATE PROCEDURE write_file(name text, VARIADIC texts text[]) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('COPY (SELECT unnest(%L::text[])) TO %L', texts, current_setting('test.directory') || name);
END $$;

CREATE TABLE fired (n serial, event text);
CREATE FUNCTION log_event() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO scratch.fired (event) VALUES (concat_ws(' ', TG_WHEN, TG_OP, CASE WHEN TG_LEVEL = 'ROW' THEN coalesce(NEW, OLD)::text END));
  RETURN coalesce(NEW, OLD);
END $$;
CREATE FUNCTION events() RETURNS text LANGUAGE sql AS $$
  WITH taken AS (DELETE FROM scratch.fired RETURNING *) SELECT string_agg(event, ', ' ORDER BY n) FROM taken
$$;
\set ECHO all
