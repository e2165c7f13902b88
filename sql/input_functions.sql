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
             ('boolean', 'boolean'), ('uuid', 'uuid')) v(kind, type);

\i sql/include/end.sql
