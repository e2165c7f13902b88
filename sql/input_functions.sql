-- Each fast path gives the bytes that its type's input function gives, and refuses what that refuses.
\i sql/include/begin.sql
SELECT setseed(0.42);

CREATE FUNCTION upto(n int) RETURNS int LANGUAGE sql VOLATILE RETURN floor(random() * (n + 1));
CREATE FUNCTION one_of(VARIADIC choices text[]) RETURNS text LANGUAGE sql VOLATILE
RETURN choices[1 + upto(cardinality(choices) - 1)];
-- Runs of zeros and nines make carries and empty groups.
CREATE FUNCTION digits(n int) RETURNS text LANGUAGE sql VOLATILE
RETURN (SELECT coalesce(string_agg(substr(alphabet, 1 + upto(9), 1), ''), '')
        FROM one_of('0123456789', '0123456789', '0000000015', '9999999945') AS alphabet, generate_series(1, n));

CREATE TABLE samples (kind text, n serial, sample text);

CREATE FUNCTION by_input_function(empty anyelement, sample text) RETURNS anyelement LANGUAGE plpgsql AS $$
BEGIN
  RETURN jsonb_populate_record(empty, jsonb_build_object('v', sample));
EXCEPTION WHEN data_exception OR check_violation THEN
  RETURN NULL;
END $$;

-- Loads the samples that fit the width, aligned either way, and lists those that come out otherwise.
CREATE FUNCTION compare(kind text, type text, width int DEFAULT 70) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  result text;
BEGIN
  EXECUTE format('CREATE TABLE ours (n int, v %s); CREATE TYPE theirs AS (v %1$s)', type);
  CREATE TABLE given AS
    SELECT row_number() OVER (ORDER BY n) AS n, sample FROM samples s WHERE s.kind = compare.kind AND length(sample) <= width;
  PERFORM fixedwidth_load(
    format('{"on_error": "reject", "unit": "characters",
             "columns": [{"name": "n", "from": "line"}, {"name": "v", "length": %s, "trim": "both"}]}', width)::jsonb,
    lines(VARIADIC array_agg(CASE n % 3 WHEN 0 THEN rpad(sample, width) ELSE lpad(sample, width) END ORDER BY n)),
    'ours'::text::regclass) FROM given;
  EXECUTE $q$
    SELECT coalesce(string_agg(format('%L gives %L, not %L', sample, ours.v, theirs.v), E'\n' ORDER BY n)
                      FILTER (WHERE NOT record_image_eq(ROW(ours.v), ROW(theirs.v))),
                    CASE WHEN count(ours.v) >= 10 THEN 'agrees' ELSE 'too few values' END)
    FROM given LEFT JOIN ours USING (n), by_input_function(NULL::theirs, sample) AS theirs $q$ INTO result;
  DROP TABLE ours, given;
  DROP TYPE theirs;
  RETURN result;
END $$;

-- Newer servers would read these as octal and binary numbers.
SELECT line, error FROM fixedwidth_check('{"columns": [{"name": "n", "length": 4, "type": "integer"}]}', lines('0O17', '0B10', '0017'));

-- Integers. Fields of up to eight positions have a path of their own.
INSERT INTO samples (kind, sample)
SELECT 'integer', one_of('', '', '-', '+') || digits(1 + upto(upto(21))) FROM generate_series(1, 600) UNION ALL
SELECT 'integer', (sign * 2::numeric ^ bits + step)::numeric(30)::text
FROM unnest('{-1, 1}'::int[]) sign, unnest('{15, 31, 63, 64}'::int[]) bits, generate_series(-1, 1) step UNION ALL
SELECT 'integer', unnest('{-, +, -0, --1, +-1, 1 2, 1.0, 1., 1e3, 1a, a1, /, :, 1:, 0x1F, 1_000, ٣, NaN}'::text[]);
SELECT type, width, compare('integer', type, width)
FROM unnest('{smallint, integer, bigint}'::text[]) type, unnest('{1, 5, 8, 9, 30}'::int[]) width;

-- Numerics and floats
INSERT INTO samples (kind, sample)
SELECT 'number', one_of('', '', '-', '+') || digits(1 + upto(upto(24))) || one_of('', '.' || digits(upto(upto(24))), '.' || digits(2)) ||
                 one_of('', '', '', '', one_of('e', 'E', 'e-', 'e+') || upto(upto(330)))
FROM generate_series(1, 1200) UNION ALL
SELECT 'number', unnest('{., .5, -.5, 5., -0, -0.00, 0e9, e1, 1e, 1e+, 1.2.3, 1..2, NaN, nan, Infinity, -inf, +INF, infinit,
  0.005, -0.004, 999.995, 999.994, 9.5, 1e-1001, 1e1001, 1e99999999999, 16777217, 9007199254740993, 3.4028235e38, 3.4028236e38,
  1e-45, 1e-46, 1.17549435e-38, 4.9e-324, 2e-324, 1.7976931348623157e308, 1.7976931348623159e308, 7.038531e-26,
  99999999999999999999999999999999999999, 100000000000000000000000000000000000000}'::text[]);
SELECT type, compare('number', type)
FROM unnest(ARRAY['numeric', 'numeric(1)', 'numeric(5,2)', 'numeric(18,4)', 'numeric(38,10)', 'numeric(4,4)', 'numeric(3,5)',
                  'numeric(6,-3)', 'numeric(200,70)', 'real', 'double precision']) type;

-- Text
INSERT INTO samples (kind, sample)
SELECT 'text', 'a' || rtrim(translate(digits(upto(upto(140))), '0123456789', one_of('ab c\"''XY~', 'aé€😀 b\z_1')))
FROM generate_series(1, 300);
SELECT type, compare('text', type, 150)
FROM unnest('{text, varchar, varchar(1), varchar(9), char, char(9), char(130), bpchar, name}'::text[]) type;

-- Dates and times
CREATE FUNCTION two(n int) RETURNS text LANGUAGE sql VOLATILE RETURN to_char(upto(n), 'FM00');
CREATE FUNCTION any_date() RETURNS text LANGUAGE sql VOLATILE
RETURN concat_ws(one_of('-', '-', '-', '', '/'), one_of('0001', '1582', '1900', '1999', '2000', '2024', '9999', (1000 + upto(8999))::text),
                 one_of('02', '12', two(13)), one_of('28', '29', '31', two(32)));
CREATE FUNCTION any_time() RETURNS text LANGUAGE sql VOLATILE
RETURN one_of('23:59', two(24) || ':' || two(60)) ||
       one_of('', ':' || two(60), ':59.' || digits(1 + upto(13)), ':' || two(59) || '.' || digits(upto(6)) || '5') ||
       one_of('', '', 'Z', ' UTC', one_of('+', '-', ' +') || two(16) || one_of('', two(60), ':' || two(60), ':30:15'));
INSERT INTO samples (kind, sample)
SELECT 'moment', any_date() || one_of('', ' ' || any_time(), 'T' || any_time()) FROM generate_series(1, 1200) UNION ALL
SELECT 'moment', unnest('{infinity, -infinity, epoch, 0000-01-01, 0044-03-15 BC, 12345-06-07, 2024-1-2, 2 Jan 2024, "January 2, 2024",
  2024-01-02 24:00:00, 2024-01-02 03:04:05 Europe/Berlin, 2024-01-02 3:04 PM, 2024-01-02x, 2024.060}'::text[]) UNION ALL
SELECT 'time', any_time() FROM generate_series(1, 600) UNION ALL
SELECT 'time', unnest('{24:00:00, 24:00:01, 23:59:60, 1:02, 010203, 0102, 12:00 AM, allballs, 01:02:03., 01:02.5}'::text[]);
SET TimeZone = 'America/New_York';
SELECT type, compare('moment', type)
FROM unnest('{date, timestamp, timestamp(0), timestamp(3), timestamptz, timestamptz(0), timestamptz(5)}'::text[]) type;
SELECT type, compare('time', type) FROM unnest('{time, time(0), time(2), timetz}'::text[]) type;

-- Booleans and uuids
INSERT INTO samples (kind, sample)
SELECT 'boolean', spelling
FROM unnest('{true, false, yes, no, on, off, 10, 01, 2, truer, nope}'::text[]) word, generate_series(1, length(word)) size,
     unnest(ARRAY[left(word, size), upper(left(word, size))]) spelling UNION ALL
SELECT 'uuid', one_of(id, id, upper(id), replace(id, '-', ''), '{' || id || '}', left(id, -1),
                      overlay(id PLACING one_of('-', 'g', '0', ':', '`') FROM 1 + upto(35)))
FROM generate_series(1, 300) n, CAST(md5(n::text)::uuid AS text) id;
SELECT type, compare(type, type) FROM unnest('{boolean, uuid}'::text[]) type;

-- Domains bring their base type's modifier and their checks.
CREATE DOMAIN price AS numeric(7,2) CHECK (VALUE >= 0);
CREATE DOMAIN small_price AS price CHECK (VALUE < 100);
CREATE DOMAIN code AS varchar(6) CHECK (VALUE !~ 'b');
CREATE DOMAIN second AS timestamptz(0);
SELECT type, compare(kind, type)
FROM (VALUES ('number', 'price'), ('number', 'small_price'), ('text', 'code'), ('moment', 'second')) v(kind, type);

-- Enums, bytea, inet, money and interval, whose plain forms alone have a fast path
CREATE TYPE colour AS ENUM ('red', 'Red', 'dark red', 'grün', '1');
ALTER TYPE colour ADD VALUE 'blue' BEFORE 'red';
CREATE DOMAIN warm AS colour CHECK (VALUE <> 'blue');
CREATE DOMAIN hours AS interval hour;
INSERT INTO samples (kind, sample)
SELECT 'colour', one_of('red', 'Red', 'RED', 'dark red', 'dark  red', 'grün', 'grun', '1', '01', 'blue', 're', 'redd', repeat('r', 64))
FROM generate_series(1, 100) UNION ALL
SELECT 'inet', concat_ws('.', upto(270), one_of('0', '00', '010', '0255', '255', upto(255)::text), upto(255), upto(270)) ||
               one_of('', '', '/' || upto(34), '/' || digits(upto(3)))
FROM generate_series(1, 400) UNION ALL
SELECT 'inet', unnest('{1.2.3, 1.2.3/24, 10/8, 1.2.3.4., 1.2.3.4.5, 1..3.4, .1.2.3, 1.2.3.4/-1, 1.2.3.4 /8, 1.2.3.4/8/8, 1.2.3.a,
  1.2.3.1000, 0.0.0.0/0, 255.255.255.255/32, 1.2.3.4/008, ::, ::/0, ::1/064, ::ffff:1.2.3.4, ::1.2.3, ::01.2.3.4, :1, 1:::2, 1::2::3, 1:2:3:4:5:6:7::,
  1:2:3:4:5:6:7:8::, ::2:3:4:5:6:7:8, 12345::, fe80::1%1, ::1/}'::text[]) UNION ALL
SELECT 'inet', concat_ws(one_of(':', '::'), 'fE80', digits(upto(5)) || repeat(':' || to_hex(upto(65535)), one_of('6', upto(7)::text)::int)) ||
               one_of('', '/' || upto(135))
FROM generate_series(1, 200) UNION ALL
SELECT 'bytea', one_of('\x', '\x', '\x', '\X', '\', '') || translate(digits(upto(40)), '0123', one_of('0aFf', '0aFf', 'a\ g', 'aé\0'))
FROM generate_series(1, 300) UNION ALL
SELECT 'money', one_of('', '-', '$', '-$', '$-') || digits(1 + upto(3)) || repeat(',' || digits(one_of('3', '3', '3', '2', '4')::int), upto(6)) ||
                one_of('', '.' || digits(2), ',')
FROM generate_series(1, 200) UNION ALL
SELECT 'interval', concat_ws(one_of(' ', ' ', ' ', ''), one_of(NULL, digits(1 + upto(upto(9))) || one_of(' year', ' years')),
                             one_of(NULL, digits(1 + upto(upto(9))) || one_of(' mon', ' mons', ' months')), one_of(NULL, upto(40) || ' days'),
                             one_of(NULL, two(30) || ':' || two(60) || one_of('', '.5', ':' || two(60) || '.' || digits(upto(8)))))
FROM generate_series(1, 400) UNION ALL
SELECT 'money', one_of('', '', '-', '-', '+', '$') || digits(1 + upto(upto(19))) || one_of('', '.' || digits(upto(4)), '.' || digits(2))
FROM generate_series(1, 400) UNION ALL
SELECT 'money', unnest('{-, ., .5, -0, -0.00, 5-, (5), "1,234.50", 1.2.3, 1e3, --1, 9999999999999999.99, 92233720368547758.07,
  92233720368547758.08, -92233720368547758.08}'::text[]) UNION ALL
SELECT 'interval', one_of('', '', '', '-') || one_of(days, clock, days || one_of(' ', ' ', ' -', '  ', '') || clock)
FROM (SELECT digits(1 + upto(upto(11))) || one_of(' days', ' days', ' day', 'days', ' DAYS', ' mons', '') AS days,
             digits(1 + upto(upto(8))) || ':' || one_of(two(61), upto(9)::text) ||
             one_of(':' || two(61), ':' || two(61), ':' || digits(upto(3)), '', ':01.5', ':01 ago') AS clock
      FROM generate_series(1, 800)) parts;
DELETE FROM samples WHERE sample = '';
SELECT type, compare(kind, type)
FROM (VALUES ('colour', 'colour'), ('colour', 'warm'), ('bytea', 'bytea'), ('inet', 'inet'), ('inet', 'cidr'), ('money', 'money'), ('interval', 'interval'),
             ('interval', 'interval minute to second'), ('interval', 'hours')) v(kind, type);
SET IntervalStyle = sql_standard;
SELECT compare('interval', 'interval');
SET IntervalStyle = postgres;
SELECT reads('money', '{"decimals": 3}', '12340', '12345', '12345-', '0');
SELECT reads('money', '{"minus_mark": "CR"}', '1.00CR', '$1,234.50 CR', '1.00DR', '-1.00', '-1.00CR', 'CR');

-- A label cannot be used until it is committed.
BEGIN;
ALTER TYPE colour ADD VALUE 'new';
SELECT reads('colour', '{}', 'red', 'new');
ROLLBACK;

-- A foreign table and the indexes of a table have the same values.
CREATE TABLE texts AS
  SELECT (enum_range(NULL::colour))[1 + upto(5)]::text AS c, (inet '10.0.0.0' + upto(99999))::text AS i,
         (upto(99999) / 100.0 - 500)::numeric(5,2)::text AS m, justify_hours(upto(200000) * interval '1 second')::text AS t
  FROM generate_series(1, 500);
CREATE TABLE casts AS SELECT c::colour, i::inet, m::money, t::interval FROM texts;
CREATE TABLE indexed (LIKE casts);
SELECT format('CREATE INDEX ON indexed (%s)', name) FROM unnest('{c, i, m, t}'::text[]) name \gexec
SELECT current_setting('data_directory') || '/pg_stat_tmp/input_functions.dat' AS path,
       '{"unit": "characters", "columns": [{"name": "c", "length": 20}, {"name": "i", "length": 20},
                                           {"name": "m", "length": 20}, {"name": "t", "length": 20}]}' AS spec \gset
COPY (SELECT rpad(c, 20) || rpad(i, 20) || lpad(m, 20) || rpad(t, 20) FROM texts) TO :'path';
SELECT FROM fixedwidth_load(:'spec'::jsonb, pg_read_binary_file(:'path'), 'indexed');
CREATE SERVER files FOREIGN DATA WRAPPER fixedwidth;
CREATE FOREIGN TABLE scanned (c colour, i inet, m money, t interval) SERVER files OPTIONS (filename :'path', spec :'spec');
SET enable_seqscan = off;
SELECT source, name, attempt(format('SELECT ARRAY(SELECT %1$s FROM %2$s WHERE %1$s >= %3$L ORDER BY 1)::text =
                                            ARRAY(SELECT %1$s FROM casts WHERE %1$s >= %3$L ORDER BY 1)::text', name, source, low))
FROM unnest('{scanned, indexed}'::text[]) source, (VALUES ('c', 'Red'), ('i', '10.0.99.0'), ('m', '-100'), ('t', '20:00:00')) v(name, low);
RESET enable_seqscan;
DROP SERVER files CASCADE;
-- A merge finds the rows that the input functions made.
ALTER TABLE casts ADD PRIMARY KEY (c, i, m, t);
SELECT FROM fixedwidth_load(:'spec'::jsonb || '{"strategy": "upsert_by_key"}', pg_read_binary_file(:'path'), 'casts');
SELECT count(*) FROM casts;

-- Types with no fast path
INSERT INTO samples (kind, sample)
SELECT 'array', format('{%s,%s}', sample, one_of('NULL', '1.005')) FROM samples WHERE kind = 'number' AND n % 9 = 0;
SELECT type, compare(kind, type)
FROM (VALUES ('array', 'numeric(9,2)[]'), ('array', 'price[]'), ('number', 'money'), ('time', 'interval(1)'), ('integer', 'varbit(4)')) v(kind, type);

-- A repeated field is the array that the server would build.
CREATE FUNCTION compare_array(kind text, type text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  fields text[];
  result boolean;
BEGIN
  EXECUTE format('CREATE TABLE ours (v %s[]); CREATE TYPE theirs AS (v %1$s)', type);
  EXECUTE 'SELECT array_agg(CASE WHEN n % 7 > 0 THEN sample END ORDER BY n) FROM samples, by_input_function(NULL::theirs, sample)
           WHERE kind = $1 AND v IS NOT NULL AND length(sample) <= 20 + 16 * (kind = ''uuid'')::int' INTO fields USING kind;
  PERFORM fixedwidth_load(format('{"unit": "characters", "columns": [{"name": "v", "length": 40, "repeat": %s}]}', count(*))::jsonb,
                          lines(string_agg(rpad(coalesce(field, ''), 40), '')), 'ours'::text::regclass) FROM unnest(fields) field;
  EXECUTE format('SELECT record_image_eq(ROW(v), ROW($1::%s[])) FROM ours', type) INTO result USING fields;
  DROP TABLE ours;
  DROP TYPE theirs;
  RETURN result;
END $$;
SELECT type, compare_array(kind, type)
FROM (VALUES ('integer', 'smallint'), ('integer', 'bigint'), ('number', 'numeric(9,2)'), ('number', 'real'), ('number', 'price'),
             ('text', 'text'), ('text', 'char(9)'), ('moment', 'date'), ('moment', 'timestamptz(1)'), ('time', 'timetz'),
             ('boolean', 'boolean'), ('uuid', 'uuid'), ('colour', 'colour'), ('colour', 'warm'), ('inet', 'inet'),
             ('money', 'money'), ('interval', 'interval')) v(kind, type);
SELECT type, outcome(format('v %s[]', type), '{"columns": [{"name": "v", "length": 10, "repeat": 3}]}', lines(rpad(a, 20) || rpad(b, 10)))
FROM (VALUES ('inet', '1.2.3.4', '5.6.7.8/9'), ('interval', '2 days', '01:02:03'), ('money', '1.5', '-2')) v(type, a, b);

\i sql/include/end.sql
