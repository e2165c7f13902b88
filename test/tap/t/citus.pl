# Citus tables, on a coordinator with two workers.
use strict;
use warnings;

use Engine;
use Fixedwidth;
use Test::More;

require_extension('citus');

my ($node, @workers) =
  map { start_node($_, conf => "shared_preload_libraries = citus\nmax_prepared_transactions = 20\ncitus.shard_count = 4") }
  qw(coordinator worker_1 worker_2);
sub sql { return $node->safe_psql('postgres', $_[0]) }

$_->safe_psql('postgres', 'CREATE EXTENSION citus') for $node, @workers;
sql(sprintf 'SELECT citus_set_coordinator_host(%s, %d)', literal($node->host), $node->port);
sql(sprintf 'SELECT citus_add_node(%s, %d)', literal($_->host), $_->port) for @workers;

check_engine($node, "SELECT create_distributed_table('events', 'id')");

like(error_of($node, load_into('events', records(7), strategy => $_)), qr/cannot merge into/, "$_ refuses")
  for qw(upsert_by_key delete_then_insert);

is($workers[0]->safe_psql('postgres', load_into('events', records(300_001 .. 300_010))), 10, 'a worker can load too');
is(sql('SELECT count(*) FROM events WHERE id > 300000'), 10, 'and the coordinator sees its rows');

sql(q{
	CREATE TABLE reference (id int, name text);
	SELECT create_reference_table('reference');
	CREATE TABLE managed (id int, name text);
	SELECT citus_add_local_table_to_metadata('managed');
	CREATE TABLE parted (id int, name text) PARTITION BY RANGE (id);
	CREATE TABLE parted_low PARTITION OF parted FOR VALUES FROM (0) TO (50);
	CREATE TABLE parted_high PARTITION OF parted DEFAULT;
	SELECT create_distributed_table('parted', 'id');
	CREATE EXTENSION IF NOT EXISTS citus_columnar;
	CREATE TABLE by_column (id int, name text) USING columnar});
for my $table (qw(reference managed parted by_column))
{
	sql(load_into($table, records(1 .. 100)));
	is(sql("SELECT sum(id) FROM $table WHERE name = 'n' || id"), 5050, "the table $table takes every row");
}

sql(q{
	CREATE TABLE fired (what text);
	CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql
	  AS $$ BEGIN INSERT INTO public.fired VALUES (TG_LEVEL); RETURN NULL; END $$;
	CREATE TRIGGER after_all AFTER INSERT ON managed EXECUTE FUNCTION note();
	CREATE TRIGGER after_each AFTER INSERT ON managed FOR EACH ROW EXECUTE FUNCTION note()});
sql(load_into('managed', records(1, 2)));
is(sql('TABLE fired'), "ROW\nROW\nSTATEMENT", 'triggers do not fire twice');

done_testing();
