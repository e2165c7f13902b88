-- Line ends, lengths, headers and encodings.
\i sql/include/begin.sql

CREATE FUNCTION people(keys jsonb, data bytea) RETURNS text LANGUAGE sql
RETURN outcome('line int, id int, name text',
               '{"columns": [{"name": "line", "from": "line"}, {"name": "id", "length": 2}, {"name": "name", "length": 4}]}' || keys, data);
CREATE FUNCTION people(keys jsonb, content text) RETURNS text LANGUAGE sql RETURN people(keys, convert_to(content, 'UTF8'));

-- Each of these is the same file.
SELECT DISTINCT people('{}', content) FROM unnest(ARRAY[
  E'01Ann \n02Böb \n', E'01Ann \r\n02Böb \r\n', E'01Ann \r02Böb \r', E'01Ann \r\n02Böb \n', E'01Ann \n02Böb ', E'01Ann \n02Böb \n\n\n',
  E'01Ann \r\n02Böb \r\n\x1a', E'01Ann \r\n02Böb \x1a', E'\ufeff01Ann \n02Böb \n', E'\ufeff01Ann \n\ufeff02Böb \n', E'01Ann      \n02Böb    \n',
  E'01Ann \n02Böb \n \n', E'01Ann \n02Böb \n ']) content;
SELECT people('{}', E'\n01Ann\n\r\n02Bob\n'), people('{}', ''), people('{}', E'\ufeff');

-- Short and long records
SELECT keys, people(keys::jsonb, content) FROM (VALUES
  ('{}', E'01A\n02\n'), ('{}', E'01Ann \n2\n'), ('{"short": "pad"}', E'01Ann \n \n'), ('{"short": "pad"}', E'01Ann \n2\n'),
  ('{"short": "error"}', E'01Ann\n'), ('{}', E'01Ann \n02B'), ('{}', E'01Ann\n02Bob'), ('{"short": "pad"}', E'01Ann \n02B'),
  ('{}', E'01Annie\n'), ('{"long": "ignore"}', E'01Annie\n'), ('{"record_length": 8}', E'01Annie\n02\n'),
  ('{"min_length": 3}', E'01Ann\n--\n')) v(keys, content);
SELECT outcome('a text, n int', '{"short": "pad", "columns": [{"name": "a", "length": 1}, {"name": "n", "length": 4, "align": "left"}]}', lines('a12', 'b'));
SELECT outcome('a text, d date', '{"short": "pad", "columns": [{"name": "a", "length": 1}, {"name": "d", "length": 10}]}', lines('a2024-01-1'));
SELECT outcome('a text, b text', '{"columns": [{"name": "a", "length": 2}, {"name": "b", "length": 2}]}', lines('a'));

-- Headers, footers and comments
SELECT keys, people(keys::jsonb, content) FROM (VALUES
  ('{"header": 2, "footer": 1}', E'A long title\n\n01Ann\nThe end\n\n'), ('{"header": 5}', E'01Ann\n'), ('{"footer": 5}', E'01Ann\n'),
  ('{"header_bytes": 3, "footer_bytes": 4}', E'HDR01Ann\nTAIL'), ('{"comment": "//"}', E'\ufeff// a comment\n01Ann\n//\n'),
  ('{}', E'IDNAME\n01Ann\n')) v(keys, content);

-- Records with no separator
SELECT keys, people(keys::jsonb, content) FROM (VALUES
  ('{"framing": "fixed"}', '01Ann 02Bob '), ('{"framing": "fixed"}', E'01Ann 02Bob \r\n'), ('{"framing": "fixed"}', '01Ann 02Bo'),
  ('{"framing": "fixed"}', '01Zoë02Bob '), ('{"framing": "fixed", "unit": "characters"}', '01Zoë 02Bob '),
  ('{"framing": "fixed", "record_length": 7, "header": 1, "footer": 1}', 'header 01Ann xfooter '),
  ('{"framing": "fixed"}', E'01Ann \n02Bob \n'), ('{}', '01Ann 02Bob '), ('{"long": "ignore"}', '01Ann 02Bob '),
  ('{"header": 1}', 'IDNAME01Ann 02Bob ')) v(keys, content);

-- Characters or bytes
SELECT keys, people(keys::jsonb, content) FROM (VALUES
  ('{}', E'01😀é€x\n'), ('{}', E'01Zoë\n'), ('{"unit": "bytes"}', E'01Zoë\n'), ('{"unit": "characters"}', E'01Zoë\n'),
  ('{"unit": "bytes", "long": "ignore"}', E'01Chlö\n')) v(keys, content);

-- Each of the server's encodings reads as the server reads it.
SELECT encoding, people(jsonb_build_object('encoding', lower(encoding), 'unit', 'characters'), convert_to('01' || name || E'\n', encoding))
FROM (VALUES ('LATIN1', 'Zoë'), ('LATIN2', 'Łódź'), ('LATIN5', 'ığş'), ('LATIN7', 'ąčę'), ('LATIN9', '€œ'), ('WIN1250', 'Šťř'), ('WIN1251', 'Юля'),
             ('WIN1252', '€“”'), ('WIN866', 'Юля'), ('WIN874', 'ไทย'), ('KOI8R', 'Юля'), ('KOI8U', 'Їжа'), ('ISO_8859_7', 'Ζωή'), ('SJIS', 'ｱ表\~'),
             ('EUC_JP', '山田'), ('EUC_KR', '한글'), ('UHC', '똠'), ('EUC_CN', '中文'), ('GBK', '镕'), ('GB18030', '😀'), ('BIG5', '許功'),
             ('EUC_TW', '中文')) v(encoding, name);
SELECT keys, people(keys::jsonb, data::bytea) FROM (VALUES
  ('{}', '01Zo\353 \012'), ('{"encoding": "WIN1252"}', '01\201\012'), ('{"encoding": "SJIS"}', '01\225\012'), ('{"encoding": "Klingon"}', '01'),
  ('{}', '01\355\240\200\012'), ('{}', '\xfffe 3000 3100 0a01 3dd8 00de 0d00 0a00'), ('{"encoding": "UTF-16"}', '\xfeff 0030 0031 010a 000a'),
  ('{"encoding": "UTF-16BE"}', '\x0030 0031 010a 000a'), ('{"encoding": "UTF-16"}', '\x0030 0031 000a'), ('{}', '\xfffe 3000 3100 3dd8 0a00'),
  ('{"encoding": "LATIN1"}', '\xfffe 3000 3100 0a00'), ('{"encoding": "LATIN1"}', '\xefbbbf 3031 41 0a'),
  ('{}', '\x3000 3100 4100 0a00'), ('{}', '\x0030 0031 0041 000a'),
  ('{"encoding": "ibm-037"}', '\xf0f1c1 15 f0f2c2 25 f0f3c3 0d25')) v(keys, data);

-- Parts are disjoint, and together the whole.
SELECT k, people(jsonb_build_object('part', ARRAY[k, 3], 'header', 1), E'title\n01a\n02b\n03c\n04d\n') FROM generate_series(0, 3) k;

-- Limits
SELECT length(outcome('v text', '{"columns": [{"name": "v", "length": 2000000}]}', lines(repeat('x', 2000000))));
SELECT people('{"long": "ignore"}', E'01Ann\n' || repeat('x', 9000000) || E'\n');
SELECT people(jsonb_build_object('description', repeat('x', 9000000)), '');
SELECT people(jsonb_build_object('when', (repeat('[', 50) || repeat(']', 50))::jsonb), '');
SELECT outcome('v text', '{"columns": [{"name": "v", "length": 9000000}]}', '');

\i sql/include/end.sql
