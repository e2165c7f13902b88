-- Conditions that a scan tests itself give the rows that the server would.
SELECT current_setting('data_directory') || '/pg_stat_tmp/' AS directory \gset
\set file :directory 'conditions.dat'
CREATE SERVER files FOREIGN DATA WRAPPER fixedwidth;
SET timezone = 'Europe/Berlin';
SET datestyle = ISO;

-- Whether the scan of a query tests something itself.
CREATE FUNCTION pushes(query text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE plan jsonb;
BEGIN
  EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
  RETURN plan->0->'Plan' ? 'Pushed Conditions';
END $$;

-- Holds every comparison of the values with the keys against a table of the same values.
CREATE FUNCTION compare(type text, vals text[], key_type text, keys text[], file text,
                        OUT tried int, OUT pushed int, OUT wrong text[]) LANGUAGE plpgsql AS $$
DECLARE clause text; differs boolean;
BEGIN
  EXECUTE format('COPY (SELECT rpad(coalesce(v, ''''), 50) FROM unnest(%L::text[]) v) TO %L', vals, file);
  EXECUTE format('CREATE FOREIGN TABLE f (v %s OPTIONS (length ''50'')) SERVER files OPTIONS (filename %L)', type, file);
  CREATE TABLE t AS TABLE f;
  tried = 0; pushed = 0;
  FOR clause IN
    SELECT format(shape, op, key, key_type)
      FROM unnest(keys) key, unnest('{=,<>,<,<=,>,>=}'::text[]) op, unnest(ARRAY['v %s %L::%s', '%2$L::%3$s %1$s v']) shape
    UNION ALL
    SELECT format('v %s (%L::%s[])', op, list, key_type)
      FROM unnest('{= ANY,<> ALL,< ANY,>= ALL}'::text[]) op, (VALUES (keys), (keys[:2]), (keys || NULL::text), ('{}')) l (list)
    UNION ALL VALUES ('v IS NULL'), ('v IS NOT NULL')
  LOOP
    EXECUTE format('SELECT ARRAY(SELECT v::text FROM f WHERE %1$s) <> ARRAY(SELECT v::text FROM t WHERE %1$s)', clause) INTO differs;
    tried = tried + 1;
    pushed = pushed + pushes('SELECT FROM f WHERE ' || clause)::int;
    IF differs THEN wrong = wrong || clause; END IF;
  END LOOP;
  DROP FOREIGN TABLE f;
  DROP TABLE t;
END $$;

CREATE DOMAIN positive AS int CHECK (VALUE > 0);
SELECT type, key_type, tried, pushed > tried / 2 AS mostly_pushed, wrong
  FROM (VALUES
    ('smallint', '{-32768,-1,0,7,32767,NULL}', 'bigint', '{-1,7,65543,-9999999999}'),
    ('bigint', '{-9223372036854775808,-1,0,7,4294967303,NULL}', 'smallint', '{-1,7,0}'),
    ('positive', '{1,2,3,NULL}', 'int', '{2,0}'),
    ('numeric', '{-10000,-1.50,0,0.00,1.5,1.50001,10000,1e70,NaN,Infinity,-Infinity,NULL}', 'numeric', '{1.500,-1.5,0,9999.9999,1e70,NaN,Infinity}'),
    ('numeric(4,1)', '{1.44,1.45,1.5,-1.45}', 'numeric', '{1.5,1.45,-1.5}'),
    ('real', '{-0,0,0.1,0.3,16777216,NaN,Infinity,1e-40,NULL}', 'float8', '{0,0.1,0.3,16777217,NaN,1e300,1e-300}'),
    ('float8', '{-0,0,0.1,-2.5,NaN,-Infinity,NULL}', 'real', '{0,0.1,-2.5,NaN}'),
    ('text', '{a,ab,B," a",é,z,NULL}', 'text', '{a,"a ",é,""}'),
    ('varchar(3)', '{a,ab,abc,NULL}', 'text', '{ab,abcd}'),
    ('char(4)', '{a,ab,"a b",é,NULL}', 'bpchar', '{a,"a  ","a b",é}'),
    ('date', '{1999-12-31,2000-01-01,2031-07-04,infinity,-infinity,NULL}', 'date', '{1999-12-31,2031-07-04,infinity}'),
    ('date', '{1999-12-31,2031-07-04}', 'timestamp', '{1999-12-31 12:00,2031-07-04}'),
    ('timestamptz', '{2031-03-30 01:30,2031-03-30 03:30,2031-03-30T01:30Z,NULL}', 'timestamptz', '{2031-03-30 01:30+00,1999-01-01}'),
    ('time(0)', '{00:00,12:00:00.6,24:00,NULL}', 'time', '{12:00:01,24:00}'),
    ('uuid', '{00000000-0000-0000-0000-0000000000ff,ff000000000000000000000000000000,NULL}', 'uuid', '{80000000-0000-0000-0000-000000000000,ff000000000000000000000000000000}'),
    ('boolean', '{t,f,NULL}', 'boolean', '{t,f}'),
    ('interval', '{1 day,24 hours,NULL}', 'interval', '{1 day}')
  ) cases (type, vals, key_type, keys), compare(type, vals::text[], key_type, keys::text[], :'file');

-- What EXPLAIN shows. A condition on the file's name skips whole files, even one that could not be read.
\set file :directory 'sales_20310101.dat'
COPY (VALUES ('HEAD'), ('1a'), ('2b')) TO :'file';
\set file :directory 'sales_20310102.dat'
COPY (VALUES ('HEAD'), ('3c'), ('4d')) TO :'file';
\set file :directory 'sales_20310103.dat'
COPY (VALUES ('HEAD'), ('far too long')) TO :'file';
\set glob :directory 'sales_*.dat'
CREATE FOREIGN TABLE sales (n int OPTIONS (length '1'), code text OPTIONS (length '1'), file text OPTIONS ("from" 'file'),
                            day date OPTIONS ("from" 'file.day', format 'YYYYMMDD'))
  SERVER files OPTIONS (filename :'glob', header '1', file_pattern '_(?<day>\d+)\.dat');
CREATE FUNCTION shown(query text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE line text;
BEGIN
  FOR line IN EXECUTE 'EXPLAIN (ANALYZE, COSTS OFF) ' || query LOOP
    IF line ~ 'Files|Columns|Conditions|Records' THEN RETURN NEXT trim(line); END IF;
  END LOOP;
END $$;
SELECT n, code, day FROM sales WHERE day < '2031-01-03' AND n > 1;
SELECT shown($$SELECT code FROM sales WHERE day < '2031-01-03' AND n > 1 AND upper(code) <> 'D'$$);
SELECT shown($$SELECT count(*) FROM sales WHERE file LIKE '%0102.dat'$$);
SELECT shown($$SELECT 1 FROM sales LIMIT 1$$);

SET client_min_messages = warning;
DROP SERVER files CASCADE;
DROP FUNCTION pushes, compare, shown;
DROP DOMAIN positive;
