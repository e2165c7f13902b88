\i sql/include/begin.sql

-- The rows that a layout gives in the table that fixedwidth_ddl writes for it, or the error.
CREATE FUNCTION imported(format text, source text, data bytea, overrides jsonb DEFAULT '{}') RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  spec jsonb;
  result text;
BEGIN
  spec := fixedwidth_spec(format, source, overrides);
  EXECUTE fixedwidth_ddl(spec, 'target');
  PERFORM fixedwidth_load(spec, data, 'target'::text::regclass);
  EXECUTE 'SELECT string_agg(row_to_json(target)::text, E''\n'') FROM target' INTO result;
  RAISE SQLSTATE 'UNDO1';
EXCEPTION
  WHEN SQLSTATE 'UNDO1' THEN RETURN result;
  WHEN OTHERS THEN RETURN SQLSTATE || ' ' || SQLERRM;
END $$;

-- A vendor's sheet: its descriptions become comments
SELECT $$Payments; version 3

Field Name;From;To;Picture;Description
Account #;1;4;X(4);The payer's account
Filler;5;5;X;
Amount ($);6;11;S9(4)V99;
Paid On;12;19;CCYYMMDD;
Total;;19$$ AS sheet \gset
SELECT fixedwidth_ddl(fixedwidth_spec('table', :'sheet'), 'payments');
SELECT imported('table', :'sheet', lines('0042 00125}20300201'));

-- CDS: a marker is NULL, and decimals are never implied
SELECT imported('cds', $$Byte-by-byte Description of file: stars.dat
   1-  5 F5.2 mag V   ?=-9.99 Magnitude
   7-  9 I3   --- S/N ?=- Ratio$$, lines('12.50 ---', '-9.99  17', '12'));

SELECT imported('cds', $$Byte-by-byte Description of file: stars.dat
   1-  3 F3.1 mag V   [0/9]+?=9.9 Magnitude, for
                      3 A1 or B2 stars
--------------------------------------------------
   5-  6 I2   --- n   ?=99, Count, and a line
that is not indented
       8 A1   --- k   Kind$$, lines('9.9 99 x', '1.5  2 y'));

-- SQL*Loader: tests, generated columns and short lines
SELECT imported('sqlldr', $$OPTIONS (SKIP=1) LOAD DATA INTO TABLE t WHEN (1) != '#'
  (kind FILLER CHAR, n INTEGER EXTERNAL(3) NULLIF kind = 'N' DEFAULTIF (2:4) = BLANKS,
   day DATE "DDMMRR" NULLIF day = '999999', rest DECIMAL EXTERNAL(9), line RECNUM, source CONSTANT 'bank')$$,
  lines('title', 'A1E10102601.5', '#remark', 'Nxxx999999', 'A   311249 7'));
SELECT imported('sqlldr', 'OPTIONS (SKIP=1) LOAD DATA CONCATENATE 2 INTO TABLE t (a CHAR(3), n SEQUENCE(10, 5), r RECNUM)',
  lines('ti', 'tle', 'ab', 'c', 'de', 'f'));

SELECT imported('sqlldr', 'LOAD DATA PRESERVE BLANKS INTO TABLE t (a CHAR(3), n INTEGER EXTERNAL(2) DEFAULTIF n = BLANKS, b CHAR(3))',
  lines(' a   b ', '   12', 'x'));
SELECT imported('sqlldr', 'LOAD DATA CHARACTERSET UTF16 BYTEORDER LITTLE INTO TABLE t (a POSITION(1:4), b POSITION(5:6))',
  '\xe900620063000a00');

-- A record goes to every table that takes it, and REPLACE empties a table first
CREATE TABLE people (id int, n int);
CREATE TABLE phones (id int, phone text);
INSERT INTO people VALUES (7, 40);
INSERT INTO phones VALUES (7, 'old');
SELECT fixedwidth_load(fixedwidth_spec('sqlldr', $$LOAD DATA
  INTO TABLE people APPEND (id POSITION(1:1), n SEQUENCE(MAX, 1))
  INTO TABLE phones REPLACE WHEN phone != BLANKS (id POSITION(1:1), phone POSITION(2:4))
  INTO TABLE phones REPLACE WHEN phone != BLANKS (id POSITION(1:1), phone POSITION(5:7))$$), lines('1111222', '2', '3   333'), NULL);
TABLE people;
TABLE phones;

-- A sequence counts the records that some table loads or rejects
SELECT imported('sqlldr', $$OPTIONS (ERRORS=1) LOAD DATA
  INTO TABLE t WHEN (1) = 'A' (a POSITION(2) INTEGER EXTERNAL(1), n SEQUENCE(10, 2))
  INTO TABLE t WHEN (1) = 'B' (b POSITION(2) CHAR)$$, lines('A1', 'Z', '', 'A2', 'Bb', 'Ax', 'A3'));

-- A table gets no row whose fields are all blank
SELECT imported('sqlldr', 'LOAD DATA INTO TABLE t (a CHAR, b CHAR) INTO TABLE t (a CHAR, b CHAR)', lines('ab c', '    ', 'd'));

-- Oracle's meaning, where PostgreSQL's differs
SELECT sql, imported('sqlldr', format('LOAD DATA INTO TABLE t (a BOUNDFILLER CHAR(8), b FILLER CHAR, x EXPRESSION "%s")', sql), lines('20600301'))
FROM unnest(ARRAY[
  ':a || :b', 'substr(:a, -4, 2)', 'substr(:a, -9)', 'substr(:a, 9)', 'nvl(:b, 0)', 'decode(:b, null, 1, 2)', 'decode(:a, 20600301, ''y'')',
  'trim(leading ''2'' from :a)', 'replace(:a, :b, ''x'')', 'least(:a, :b)', ':a / 1000', '1 / 2 || ''''', 'mod(7, 0)',
  'to_number(''1,250.5-'', ''9,999.9S'')', 'case when :a like ''2%'' and :a > 9 then ''y'' end',
  'to_date(:a, ''YYYYMMDD'') - 1.5', 'to_date(substr(:a, 3), ''RRMMDD'')', 'to_date(:b, ''YYYYMMDD'')',
  'to_date(''20600300'', ''YYYYMMDD'')', 'to_char(to_date(:a || ''0230'', ''YYYYMMDDHH24MI''), ''DD.MM. HH24'')']) sql;

-- SAS: a missing number is below all others, and statements run in order
SELECT imported('sas', $$data d; infile f truncover;
  input age 1-2 name $ 3-6 @7 pay comma6.;
  young = age < 18;
  if age = 99 then age = .; else if 60 <= age < 99 then do; age = 60; name = 'older'; end;
  half = age / 2;
  if name ne 'skip';$$, lines('17 Ann$1,250', ' . .', '99', '70Bo  5', '01skip'));

-- A date may have any separators, or none, and a year of either length
SELECT imported('sas', 'data d; infile f truncover; input a mmddyy8. b ddmmyy10. c yymmdd12.;',
  lines('01/02/202-1-2020  20200102', '0102202002012020  20.1.2', '1 2 26  .A        ._'));
SELECT imported('spss', E'SET EPOCH=1950.\nDATA LIST / a 1-10 (ADATE) b 11-18 (EDATE).', lines('1-2-2020  2/1/20'));
SELECT imported('sqlldr', $$LOAD DATA INTO TABLE t (a DATE(10) 'MM/DD/RRRR', b DATE(16) 'YYYY-MM-DD HH24:MI')$$,
  lines('1/2/20    2020/1/2 3:04', '01022020  20200102'));

-- Under MISSOVER, a year that the line's end may have cut is not taken for a short one
SELECT imported('sas', 'data d; infile f missover; input a mmddyy10.;', lines('01/02/20'));

-- Special missing values are NULL, and an integer may have a point
SELECT imported('sas', $$data d; missing r; input a 1-2 b $ 3-4; c = cats(b, '-', b);$$, lines('.A.A', '._x ', ' r y'));
SELECT imported('stata', 'infix int a 1-4 b 5-6 using f', lines('12.0.a', '  .z.5', '7'));

-- Oracle evaluates AND and OR from left to right
SELECT condition, imported('sqlldr', format('CREATE TABLE e (a CHAR, b CHAR) ORGANIZATION EXTERNAL (ACCESS PARAMETERS (
    LOAD WHEN %s FIELDS (a (1:1), b (2:2))))', condition), lines('Ax', 'Ay', 'Bx', 'By', 'Cx'))
FROM unnest(ARRAY[$$(a = 'A' OR (a) = 'C' OR (1:2) = 'By')$$, $$a = 'A' OR a = 'B' AND b != 'x'$$,
                  $$a = 'A' OR (a = 'B' AND b != 'x')$$]) condition;

-- Text is cut to its declared length
SELECT imported('sas', 'data d; length a $ 2; input a $ 1-4;', lines(' abc'));

-- RETAIN gives each person the fields of the household
SELECT imported('sas', $$data d; retain town; input kind $ 1 @;
  if kind = 'H' then input town $ 2-4; else do; input age 2-3; output; end;$$, lines('HPau', 'P31', 'P07', 'HAix', 'P55'));

-- Stata: a missing number is above all others
SELECT imported('stata', $$infix byte age 1-2 double wt 3-6 str s 7-8 using f.dat
  replace wt = wt / 100
  gen byte old = age > 60
  recode age (min/17 = 1) (18 19 = 2), gen(band)
  mvdecode age, mv(19)
  destring s, replace
  drop if wt == 0
  rename age years$$, lines('17012507', '  0300', '1900501', '700000'));

-- SPSS: a formula takes codes for missing, which themselves stay
SELECT imported('spss', $$DATA LIST RECORDS=2 /1 age 1-2 name 3-6 (A) /2 wt 1-3 (1).
MISSING VALUES age (99).
COMPUTE next = age + 1 + 0 / 0.
RECODE age (MISSING = SYSMIS) (LO THRU 17 = 1) (ELSE = 2) INTO band.
DO IF age > 60.
  COMPUTE wt = 0.
ELSE.
  COMPUTE name = UPCASE(name).
END IF.$$, lines('17 ann', '125', '99bo', '1.5', '70cy', ''));

SELECT imported('spss', $$FILE TYPE NESTED RECORD=1 (A).
RECORD TYPE 'H'.
DATA LIST / town 2-4 (A).
RECORD TYPE 'P'.
DATA LIST / age 2-3.
END FILE TYPE.$$, lines('HPau', 'P31', 'HAix', 'P55'));

-- A layout table's detail needs no code beside HDR, and its last field may run to the end.
\set layout 'Header record\nField,Position,Notes\nMark,1-3,"Always ""HDR"""\nPark,4-8,\n\nTrees\nField,Position,Notes\nHeight,1-4,2 decimals\nTree,5+,'
CREATE TABLE park_trees (record_type text, height numeric, tree text);
SELECT fixedwidth_load(fixedwidth_spec('table', :'layout', '{"table": 2}'),
                       E'HDRNorth\n0125ash\nHDRSouth\n1050silver birch'::bytea, 'park_trees');
TABLE park_trees;

-- A table of one record type takes no record of another.
SELECT fixedwidth_load(fixedwidth_spec('table', E'Field,Size,Notes\nRecord type,1,Always D\nTree,3,'),
                       E'Dash\nT001'::bytea, 'park_trees');

\i sql/include/end.sql
