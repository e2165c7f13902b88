-- The keys of a column that say how its value is written.
\i sql/include/begin.sql

-- Trimming and blanks
SELECT trim, reads('text', jsonb_build_object('trim', trim), ' a b ') FROM unnest('{right, LEFT, both, true, none, false}'::text[]) trim;
SELECT reads('text', '{}', '   ', E'a\t ', E'a\u00a0 ');
SELECT reads('text', '{"blank": "keep"}', '   ');
SELECT reads('text', '{"blank": "keep", "trim": "none"}', '   ');
SELECT reads('int', '{"blank": "keep"}', '   ');
SELECT reads('varchar(2)', '{"trim": "none"}', 'ab  ', ' ab');

-- NULs
SELECT outcome('v text', '{"columns": [{"name": "v", "length": 4}]}', data) FROM unnest('{ab\\000\\000, \\000\\000\\000\\000, a\\000b\\000}'::bytea[]) data;
SELECT outcome('v text, n int', '{"nul": "·", "columns": [{"name": "v", "length": 4}, {"name": "n", "length": 3}]}', 'a\000b\00012\000');

-- Markers, defaults, required values and patterns
SELECT reads('int', '{"null_if": [-999, " N/A ", "0"]}', '-999', '-999 ', ' N/A', '   0', '0000', '-998', '-1000');
SELECT reads('text', '{"null_if": "?"}', ' ? ', '??');
SELECT reads('numeric', '{"decimals": 1, "null_if": ["9999"]}', '9999', '999.9');
SELECT reads('date', '{"format": "DDMMYYYY", "null_if": ["99999999"], "default": "2000-01-31"}', '99999999', '00000000', '   ');
SELECT reads('int', '{"default": "x"}', '1');
SELECT reads('inet', '{"default": "::1"}', '   ');
SELECT reads('int', '{"required": true, "null_if": "-1"}', ' 1', '  ', '-1');
SELECT reads('text', '{"pattern": "[A-Z]{2}|é."}', 'AB ', 'ABC', 'xAB', 'éè', '  ');
SELECT reads('int', '{"pattern": "\\d{3}"}', ' 012', '  12');
SELECT reads('text', '{"pattern": "("}', 'a');

-- Numbers
SELECT reads('numeric', '{"decimals": 2}', '0012345', '5', '-5', '5-', '5+', '- 5', '12.5', '125CR', '000', '-000', '1 2', '-5-', '12{', repeat('9', 45));
SELECT reads('bigint', '{"decimals": -3}', '12', '1.0', '1.5', '9223372036854776');
SELECT reads('int', '{"decimals": 2}', '1200', '1250');
SELECT reads('numeric(4,1)', '{"decimals": 3}', '12350', '999950');
SELECT reads('float8', '{"decimals": 1}', '3', '123456789012345678901');
SELECT reads('numeric', '{"decimal_mark": ",", "group_mark": "."}', '1.234,50', '1.234', '1234,5-', ',5', '1.23', '1,234.50', '.123');
SELECT reads('numeric', '{"decimal_mark": ","}', '1,5', '1.5');
SELECT reads('int', '{"group_mark": ","}', '1,234,567', '12,34,567', '1,5');
SELECT reads('int', '{"group_mark": " "}', ' 1 234 ');
SELECT reads('numeric', '{}', '1,234', '$5', '(5)');
SELECT reads('numeric', '{"currency": "$", "group_mark": ","}', '-$1,234.50', '$ -5', '5');
SELECT reads('int', '{"signed": false}', '5', '-5');
SELECT reads('money', '{"decimals": 2}', '12345-');
SELECT reads('text', '{"decimals": 2}', '0012345');

-- Booleans
SELECT reads('boolean', '{"true": ["J", "ja"], "false": ["X", "1"]}', 'J', 'j', ' JA', 'X', '1', 'yes', 'n', '?', ' ');
SELECT reads('int', '{"true": "J"}', '1');

-- Types with no fast path
CREATE TYPE colour AS ENUM ('red', 'green');
SELECT reads('colour', '{}', ' red ', 'blue');
SELECT reads('jsonb', '{}', '{"a": 1} ', '{');
SELECT reads('bytea', '{}', '\x00ff');

-- Positions: gaps, overlaps, any order, and each way to give them
SELECT outcome('a text, b text, c text, "D" text', spec::jsonb, lines('0123456789')) FROM (VALUES
  ('{"columns": [{"name": "B", "start": 8, "end": 9}, {"name": "a", "start": 0, "length": 3}, {"length": 1}, {"name": "c", "end": 8},
                 {"name": "D", "end": 2, "length": 2}]}'),
  ('{"origin": 1, "long": "ignore", "columns": [{"name": "a", "start": 1, "end": 2}, {"name": "x", "length": 1, "load": false}, {"name": "b", "length": 1}]}'),
  ('{"origin": 0, "record_length": 10, "columns": [{"name": "a", "start": 1, "length": 2}]}'),
  ('{"columns": [{"name": "a", "start": 1, "length": 9}]}'),
  ('{"origin": 1, "columns": [{"name": "a", "start": 0, "length": 9}]}'),
  ('{"columns": [{"name": "a", "start": 0, "end": 10, "length": 10}]}'),
  ('{"columns": [{"name": "a", "start": 5, "end": 4}]}'),
  ('{"columns": [{"name": "a"}]}'),
  ('{"columns": [{"name": "a", "length": 5}, {"name": "A", "length": 5}]}'),
  ('{"record_length": 5, "columns": [{"name": "a", "length": 10}]}')) v(spec);

-- The keys at the top are defaults for every column.
SELECT outcome('a text, b text, n numeric', '{"trim": "both", "null_if": ["-"], "decimal_mark": ",", "columns": [
  {"name": "a", "length": 3}, {"name": "b", "length": 3, "trim": "right", "null_if": []}, {"name": "n", "length": 3}]}', lines(' x  - 1,5', ' -  y  - '));

\i sql/include/end.sql
