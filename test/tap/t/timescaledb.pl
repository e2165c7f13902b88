# TimescaleDB's hypertables.
use strict;
use warnings;

use Engine;
use Fixedwidth;
use Test::More;

require_extension('timescaledb');

my $node = start_node('timescaledb',
	conf => "shared_preload_libraries = timescaledb\ntimescaledb.telemetry_level = off\ntimescaledb.max_background_workers = 0");
sub sql { return $node->safe_psql('postgres', $_[0]) }

sql('CREATE EXTENSION timescaledb');
check_engine($node, "SELECT create_hypertable('events', 'id', chunk_time_interval => 50000)");

my $names = "SELECT string_agg(name, ' ' ORDER BY id) FROM events";
for my $strategy (qw(upsert_by_key delete_then_insert))
{
	my $name = substr $strategy, 0, 6;
	sql(load_into('events', "000007$name\n" . records(60_000), strategy => $strategy));
	is(sql($names), "n5 n6 $name n60000", "$strategy works");
}

my $chunk = sql("SELECT min(chunk::text) FROM show_chunks('events', older_than => 50000) chunk");
sql("ALTER TABLE events SET (timescaledb.compress); SELECT compress_chunk('$chunk')");
like(error_of($node, load_into('events', records(7, 8))), qr/duplicate key/, 'a compressed chunk keeps its keys unique');
sql(load_into('events', records(0, 130_000)));
is(sql('SELECT name FROM events WHERE id = 0'), 'n0', 'and takes new rows');

sql(q{
	CREATE TABLE watched (id int NOT NULL, name text);
	SELECT create_hypertable('watched', 'id', chunk_time_interval => 50000);
	CREATE TABLE fired (what text);
	CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
	  INSERT INTO fired VALUES (TG_WHEN || ' ' || TG_LEVEL); RETURN CASE WHEN NEW.id <> 2 THEN NEW END; END $$;
	CREATE TRIGGER before_all BEFORE INSERT ON watched EXECUTE FUNCTION note();
	CREATE TRIGGER after_all AFTER INSERT ON watched EXECUTE FUNCTION note()});
sql(load_into('watched', records(1 .. 120_000)));
is(sql('TABLE fired'), "BEFORE STATEMENT\nAFTER STATEMENT", 'statement triggers fire once, however many batches there are');

sql(load_into(sql("SELECT show_chunks('watched', older_than => 50000)"), records(0)));
is(sql('SELECT name FROM watched WHERE id = 0'), 'n0', 'a chunk can itself be the target');

sql('TRUNCATE fired; CREATE TRIGGER before_each BEFORE INSERT ON watched FOR EACH ROW EXECUTE FUNCTION note()');
is(sql(load_into('watched', records(1 .. 3))), 2, 'a row trigger can drop a row');
is(sql("SELECT count(*) FROM fired WHERE what = 'BEFORE ROW'"), 3, 'and fires once for each');

sql(q{
	DROP TRIGGER before_each ON watched;
	TRUNCATE fired, watched;
	CREATE TRIGGER after_each AFTER INSERT ON watched FOR EACH ROW EXECUTE FUNCTION note();
	CREATE TABLE known AS SELECT generate_series(1, 3) AS id;
	ALTER TABLE known ADD PRIMARY KEY (id);
	ALTER TABLE watched ADD FOREIGN KEY (id) REFERENCES known});
like(error_of($node, load_into('watched', records(1 .. 4))), qr/violates foreign key/, 'foreign keys are checked');
sql(load_into('watched', records(1 .. 3)));
is(sql("SELECT count(*) FROM fired WHERE what = 'AFTER ROW'"), 3, 'an AFTER trigger fires once for each row');

done_testing();
