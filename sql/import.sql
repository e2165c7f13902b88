\pset format unaligned
\pset null ~
SET DateStyle = ISO;
SET TimeZone = UTC;

CREATE FUNCTION pg_temp.load(spec jsonb, data text) RETURNS bigint LANGUAGE plpgsql SET client_min_messages = warning AS $$
BEGIN
  DROP TABLE IF EXISTS t;
  EXECUTE fixedwidth_ddl(spec, 'pg_temp.t');
  RETURN fixedwidth_load(spec, convert_to(data, 'UTF8'), 't');
END $$;

-- Starlake: the filter comes before bad values, and a private field is loaded masked
SELECT pg_temp.load(fixedwidth_spec('starlake', $$
table:
  filter: "value not rlike '^#'"
  attributes:
    - {name: Id, rename: no, type: long, position: {first: 0, last: 1}, default: "0"}
    - {name: owner, position: {first: 2, last: 9}, trim: BOTH, privacy: INITIALS}
    - {name: pin, position: {first: 10, last: 11}, privacy: "SQL:concat(left(pin, 1), '*')"}
    - {name: seen, type: stamp, position: {first: 12, last: 21}, ignore: true}
    - {name: ok, type: oui, position: {first: 22, last: 22}}
    - {name: at, type: timestamp, script: seen}
types:
  - {name: stamp, primitiveType: timestamp, pattern: ddMMyyHHmm, zone: Europe/Paris}
  - {name: oui, primitiveType: boolean, pattern: "O<-TF->N"}
$$), E'#remark\n07Ada King422406191200O and more\n  Bo');
TABLE t;

-- Spark's meaning, where PostgreSQL's differs
CREATE FUNCTION pg_temp.script(sql text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_temp.load(fixedwidth_spec('starlake', format(
    'attributes: [{name: a, position: {first: 0, last: 7}}, {name: x, script: %s}]', to_json(sql))), '20190624');
  RETURN (SELECT x FROM t);
END $$;
SELECT sql, pg_temp.script(sql) FROM unnest(ARRAY[
  'concat(a, null)', 'substring(a, -4, 2)', 'substr(a, 0, 2)', 'left(a, -1)', 'cast(2.7 as int)', '1 / 0', 'round(7 / 2, 1)',
  'if(a like ''2019%'', "y", "n")', 'case length(a) when 8 then lpad(1, 3, ''0'') end', 'a rlike ''\\d{8}\\b''',
  'date_format(date_add(to_date(a, ''yyyyMMdd''), 7), ''d/M/yyyy'')', 'left(sha2(a, 256), 8)']) sql;

-- Fairway: short lines fail, even where bad values become NULL
SELECT fixedwidth_spec('fairway', $$
record_type_filter: {position: 0, length: 1, value: P}
type_enforcement: {on_fail: null}
columns:
  - {name: id, start: 1, length: 1, type: INTEGER, cast_mode: strict}
  - {name: income, start: 2, length: 3, type: BIGINT}
  - {name: name, start: 5, length: 3}
$$) AS fairway \gset
SELECT pg_temp.load(:'fairway', E'H\nP1ZZZBo more\nP2 12 Al\n');
SELECT id, income, quote_literal(name) FROM t;
\set VERBOSITY terse
SELECT pg_temp.load(:'fairway', E'Px123Bob\n');
SELECT pg_temp.load(:'fairway', E'P1123Bo\n');
\set VERBOSITY default

-- DDI: record types share the call's table, or have their own
SELECT $$<codeBook><fileDscr><fileTxt><fileStrc type="hierarchical">
  <recGrp recidvar="RECTYPE" rectype="H"><labl>Household</labl></recGrp><recGrp recidvar="RECTYPE" rectype="P"/>
</fileStrc></fileTxt></fileDscr><dataDscr>
  <var name="RECTYPE" rectype="H P"><location StartPos="1" EndPos="1"/><varFormat type="character"/></var>
  <var name="WEIGHT" rectype="H" dcml="2"><location StartPos="2" EndPos="6"/><labl>Household's weight</labl></var>
  <var name="AGE" rectype="P"><location StartPos="2" EndPos="3"/></var>
</dataDscr></codeBook>$$ AS codebook \gset
SELECT pg_temp.load(fixedwidth_spec('ddi', :'codebook'), E'H-0125\nP36\n');
TABLE t;
SELECT fixedwidth_ddl(fixedwidth_spec('ddi', :'codebook', '{"records": [{"name": "H", "target": "homes"}]}'), 'people');

-- csvkit and Starlake's reference files count characters
SELECT pg_temp.load(fixedwidth_spec('csvkit', E'Column;Start;Length\r\nCity;1;6\r\nCode;7;2'), E' Orlé 45 and more\nPau');
TABLE t;
SELECT pg_temp.load(fixedwidth_spec('starlake_reference', E'city:Orlé \ntime:12:30'), 'Sète 09:15');
TABLE t;

SELECT fixedwidth_spec('csvkit', NULL);
SELECT fixedwidth_spec('csv', '');
