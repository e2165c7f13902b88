-- Mainframe numbers, code pages and record descriptors.
\i sql/include/begin.sql
SELECT setseed(0.7);

-- What each field, in hex, gives in an EBCDIC file.
CREATE FUNCTION stored(type text, keys jsonb, VARIADIC fields text[]) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(field || ' ' || regexp_replace(result, '^(\w{5}) data.*?: ', '\1 '), E'\n' ORDER BY n)
        FROM unnest(fields) WITH ORDINALITY AS f(field, n), decode(field, 'hex') AS data,
             outcome('v ' || type, jsonb_build_object('framing', 'fixed', 'encoding', coalesce(keys ->> 'encoding', 'ibm-037'), 'columns',
                                                      jsonb_build_object('name', 'v', 'length', length(data)) || keys - 'encoding'), data) AS result);

SELECT stored('numeric', '{"storage": "zoned", "decimals": 1}', 'f1f2c3', 'f1f2d3', 'f1f2f3', 'f0f0d0', '40f1d2', '404040', '60f1f2', 'f1f24e', 'f1c2f3', 'f1f2da');
SELECT stored('int', '{"storage": "zoned", "sign": "leading"}', 'd1f2f3', 'f1f2d3');
SELECT stored('int', '{"storage": "zoned", "encoding": "ibm-273"}', 'f1c0', 'f1d0');
SELECT stored('int', '{"storage": "zoned", "signed": false}', 'f1f2', 'f1d2');
SELECT reads('int', '{"storage": "zoned"}', '12{', '12A', '12I', '12}', '12J', '12R', '12p', '12y', '123', '12S', '1A2');
SELECT stored('numeric', '{"storage": "packed", "decimals": 2}', '12345c', '12345d', '12345f', '12345b', '00000d', '000000', '404040', '1a345c', '123456',
              '0' || repeat('9', 38) || 'd', repeat('9', 39) || 'c');
SELECT stored('date', '{"storage": "packed", "format": "YYYYDDD"}', '2024060f', '0000000c');
SELECT stored('date', '{"storage": "packed", "format": "MMDDYY", "first_year": 1950}', '0010224c');
SELECT stored('int', '{"storage": "packed", "null_if": "-999"}', '999d', '999c');
SELECT stored('numeric', '{"storage": "binary", "signed": true}', '80', 'ff', '4040', '0000', 'fffffe', '8000000000000000', '80' || repeat('00', 15));
SELECT stored('numeric', '{"storage": "binary", "signed": false, "byte_order": "little", "decimals": 2}', 'ff', '0100', repeat('ff', 16));
SELECT stored('smallint', '{"storage": "binary", "signed": false}', '7fff', '8000');
SELECT stored('int', '{"storage": "binary"}', '01');
SELECT stored('float8', '{"storage": "ibm_float"}', 'c276a000', '00000000', '4110000000000000', '401999999999999a', '7fffffff', '0102');
SELECT stored('real', '{"storage": "ibm_float"}', '42640000', '7fffffff');
SELECT stored('float8', '{"storage": "ieee_float"}', '3fc00000', 'ff800000', '7fc00000', '3fb999999999999a');
SELECT stored('numeric', '{"storage": "ieee_float", "byte_order": "little"}', 'cdcccc3d', '0000807f');

-- Every length of packed, zoned and binary, against numbers that the server wrote out.
CREATE TABLE ours (n int, packed numeric, zoned numeric, bits numeric);
CREATE FUNCTION mismatches(size int) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
  TRUNCATE ours;
  CREATE TABLE given AS
  SELECT n, digits, sign, substr(decode(md5(digits), 'hex'), 1, least(size, 16)) AS bytes
  FROM (SELECT n, string_agg(floor(random() * 10)::text, '') AS digits, CASE n % 2 WHEN 0 THEN 'c' ELSE 'd' END AS sign
        FROM generate_series(1, 20) n, generate_series(2, 2 * size) GROUP BY n) numbers;
  PERFORM fixedwidth_load(format('{"framing": "fixed", "encoding": "ibm-1047", "columns": [{"name": "n", "from": "line"},
      {"name": "packed", "length": %s, "storage": "packed", "decimals": 3}, {"name": "zoned", "length": %s, "storage": "zoned", "decimals": 3},
      {"name": "bits", "length": %s, "storage": "binary", "signed": false}]}', size, 2 * size - 1, least(size, 16))::jsonb,
    string_agg(decode(digits || sign || regexp_replace(left(digits, -1), '.', 'f\&', 'g') || sign || right(digits, 1), 'hex') || bytes, '' ORDER BY n), 'ours')
  FROM given;
  SELECT sum(((packed, zoned, bits) IS DISTINCT FROM (number, number, whole))::int) INTO size
  FROM given LEFT JOIN ours USING (n), CAST(translate(sign, 'cd', '+-') || digits || 'e-3' AS numeric) number,
       LATERAL (SELECT sum(get_byte(bytes, i) * 256::numeric ^ (length(bytes) - 1 - i)) AS whole FROM generate_series(0, length(bytes) - 1) i) w;
  DROP TABLE given;
  RETURN size;
END $$;
SELECT sum(mismatches(size)) FROM generate_series(1, 19) size;

-- Code pages. Double-byte text lies between a shift out and a shift in.
SELECT encoding, stored('text', jsonb_build_object('encoding', encoding), field)
FROM (VALUES ('ibm-037', '4a5aba40'), ('IBM500', '4a5aba40'), ('cp1047', 'adbd'), ('ibm-273', '4a5aa1'), ('ibm-1140', '9f0000'), ('ibm-1025', 'b9ba'),
             ('ibm-930', 'c10e45414542 0fc2'), ('ibm-939', '0e4541 4040 0f40'), ('ibm-933', '0ed0650f'), ('ibm-935', '0e5bcf0f'), ('ibm-930', '0e45'),
             ('ibm-930', '0efefe0f')) v(encoding, field);

-- Descriptors
CREATE FUNCTION described(keys jsonb, data text) RETURNS text LANGUAGE sql
RETURN outcome('line int, n int, v text', '{"encoding": "ibm-037", "columns": [{"name": "line", "from": "line"},
               {"name": "n", "length": 1, "storage": "packed"}, {"name": "v", "length": 3}]}' || keys, decode(data, 'hex'));
SELECT described(keys::jsonb, data) FROM (VALUES
  ('{"framing": "rdw"}', '00080000 1cc1c2c3 00060000 2cc4'),
  ('{"framing": "rdw", "rdw": {"counts_itself": false}}', '00040000 1cc1c2c3 00020000 2cc4'),
  ('{"framing": "rdw", "rdw": {"byte_order": "little"}}', '08000000 1cc1c2c3 00000600 2cc4'),
  ('{"framing": "bdw"}', '00120000 00080000 1cc1c2c3 00060000 2cc4'),
  ('{"framing": "bdw"}', '000c0000 00080000 1cc1c2c3 8000000a 00060000 2cc4'),
  ('{"framing": "rdw", "header": 1, "footer": 1}', '00050000 ff 00060000 2cc4 00050000 ff'),
  ('{"framing": "rdw", "on_error": "reject"}', '00060000 ffc4 00060000 2cc4 00090000 3cc1c2c3c4'),
  ('{"framing": "rdw", "on_error": "reject"}', '00060000 2cc4 00080000 1cc1'),
  ('{"framing": "rdw"}', '00060000 2cc4 00060100 1cc1'),
  ('{"framing": "bdw"}', '000a0000 00080000 1cc1c2c3'),
  ('{"framing": "rdw"}', '00120000 00080000 1cc1c2c3 00060000 2cc4'),
  ('{"framing": "fixed"}', '1cc1c2c3 2cc4')) v(keys, data);
CREATE TABLE t (v text);
SELECT fixedwidth_load('{"framing": "rdw", "columns": [{"name": "v", "length": 9}]}', '\x05000000 6162636465 06000000 616263646566'::bytea, 't');

\i sql/include/end.sql
