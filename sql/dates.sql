-- Formats, time zones, and dates that could be read in two ways.
\i sql/include/begin.sql
SELECT setseed(0.17);

-- What to_char writes is read back, as far as the format keeps it.
CREATE TABLE moments AS
SELECT n, timestamptz '1950-01-01' + random() * 99 * interval '365 days' AS moment FROM generate_series(1, 300) n;
CREATE TABLE ours (n int, moment timestamptz);
CREATE FUNCTION round_trip(format text, unit text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM ours;
  PERFORM fixedwidth_load(
    jsonb_build_object('first_year', 1950, 'columns', jsonb_build_array(
      '{"name": "n", "from": "line"}'::jsonb, jsonb_build_object('name', 'moment', 'length', 60, 'format', format))),
    lines(VARIADIC array_agg(rpad(to_char(moment, format), 60) ORDER BY n)), 'ours') FROM moments;
  RETURN count(*) FROM moments JOIN ours USING (n) WHERE ours.moment = date_trunc(unit, moments.moment);
END $$;
SET TimeZone = '<-03:30>+03:30';
SELECT format, round_trip(format, unit) FROM (VALUES
  ('YYYYMMDD', 'day'), ('DD/MM/YYYY', 'day'), ('MMDDYY', 'day'), ('YYDDD', 'day'), ('YYYYMM', 'month'), ('YYYY', 'year'),
  ('DD-MON-YY', 'day'), ('dd mon yyyy', 'day'), ('Day, DD Month YYYY', 'day'), ('FMDay FMMonth FMDD, YYYY', 'day'),
  ('MonthDDYYYY', 'day'), ('FMMM/FMDD/YYYY FMHH12:MI AM', 'minute'), ('Dy YYYY-MM-DD HH:MI:SS p.m.', 'second'),
  ('YYYYMMDDHH24MISS', 'second'), ('YYYY-MM-DD-HH24.MI.SS.US', 'microseconds'), ('YYYYMMDDHH24MISSMS', 'milliseconds'),
  ('YYYY-MM-DD"T"HH24:MI:SS.FF3OF', 'milliseconds'), ('YYYYMMDD HH24MI TZH:TZM', 'minute'),
  ('YYYY"年"MM"月"DD"日"', 'day')) v(format, unit);

-- Local times on and around every change of the clocks in some years, by the connection's zone and by the column's.
CREATE FUNCTION zone_errors(zone text) RETURNS bigint LANGUAGE plpgsql SET TimeZone = 'UTC' AS $$
DECLARE
  spec CONSTANT jsonb := '{"columns": [{"name": "local", "length": 19}, {"name": "moment", "start": 0, "length": 19}]}';
  data bytea;
  errors bigint;
BEGIN
  SELECT lines(VARIADIC array_agg((date_trunc('day', day AT TIME ZONE zone) + step * interval '30 min' - back)::text)) INTO data
  FROM unnest('{1883, 1916, 1945, 1994, 2011, 2024, 2038, 2499, 2500, 9998}'::int[]) year,
       generate_series(make_date(year, 1, 1)::timestamptz, make_date(year, 12, 31), '1 day') day,
       generate_series(0, 96) step, unnest('{0, 1 s}'::interval[]) back
  WHERE (day + '1 day') AT TIME ZONE zone <> day AT TIME ZONE zone + '1 day' OR day = '2024-01-01';
  PERFORM fixedwidth_load(spec || jsonb_build_object('time_zone', zone), data, 'local_times');
  PERFORM set_config('TimeZone', zone, true);
  PERFORM fixedwidth_load(spec, data, 'local_times');
  WITH seen AS (DELETE FROM local_times RETURNING *)
  SELECT sum((moment IS DISTINCT FROM local::timestamptz)::int) INTO errors FROM seen;
  RETURN errors;
END $$;
CREATE TABLE local_times (local text, moment timestamptz);
SELECT zone, zone_errors(zone)
FROM unnest('{UTC, America/New_York, Europe/Dublin, Europe/Moscow, Australia/Lord_Howe, Pacific/Apia, Pacific/Kiritimati,
              Asia/Kathmandu, Africa/Casablanca, America/Sao_Paulo, Antarctica/Troll, EST5EDT}'::text[]) zone;

SET TimeZone = 'UTC';
-- An offset has ISO's sign, and one in the value wins. The input function gets the column's zone too.
SELECT reads('timestamptz', '{"time_zone": "+05:30"}', '2024-01-02 12:00:00', '2024-01-02 12:00:00Z', '2 Jan 2024 12:00');
SELECT reads('timestamptz', '{"time_zone": "UTC+3"}', '2024-01-02');
SELECT reads('timestamptz', '{"time_zone": "Mars/Olympus"}', '2024-01-02');
SELECT reads('timestamptz', '{"format": "epoch"}', '0', '-1', '1700000000.25', '99999999999999', '1.2.3');
SELECT reads('timestamp', '{"format": "epoch_ms", "time_zone": "Asia/Tokyo"}', '1700000000123');

-- A format is read strictly, and all zeros are NULL.
SELECT reads('date', '{"format": "DD/MM/YYYY"}', '29/02/2024', '29/02/2023', '1/2/2024', '01-02-2024', '01/02/24', '01/02/2024x',
             '00/00/0000', '00000000', '00/02/2024');
SELECT reads('date', '{"format": "YYYYDDD"}', '2024366', '2023366', '2024000');
SELECT reads('date', '{"format": "Dy DD MON YYYY"}', 'TUE 02 jan 2024', 'Mon 02 Jan 2024');
SELECT reads('date', '{"format": "YYMMDD", "first_year": 1930}', '291231', '300101', '000101', '000000');
SELECT reads('time', '{"format": "HH24MISS"}', '000000', '235959', '240000', '236000');
SELECT reads('date', jsonb_build_object('format', format), '240102')
FROM unnest('{YYMMDD, YYYYMIDD, YYYY-MM-DD HH:MI, YYYY-WW, HH24MISS}'::text[]) format;

-- Without a format, DateStyle decides nothing.
SET DateStyle = 'ISO, DMY';
SELECT reads('date', '{}', '2024-01-02', '20240102', '2024/01/02', '2 Jan 2024', '0000-00-00', '01/02/2024', '13.02.2024', '240102',
             '02-Jan-24', '01022024');
SELECT reads('timestamp', '{}', '01/02/2024 03:04:05', '02-Jan-24 03:04:05.1234', '0000-00-00 00:00:00');

\i sql/include/end.sql
