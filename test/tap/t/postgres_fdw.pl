# A table partitioned over three postgres_fdw shards.
use strict;
use warnings;

use Fixedwidth;
use PostgreSQL::Test::Cluster;
use Test::More;

my $rows = 30_000;
my $node = start_node('coordinator');
my @shards = map { start_node("shard_$_") } 0 .. 2;
sub sql { return $node->safe_psql('postgres', $_[0]) }

sub on_shards
{
	my ($query) = @_;
	return map { $_->safe_psql('postgres', $query) } @shards;
}

sql(q{
	CREATE EXTENSION postgres_fdw;
	CREATE TABLE events (id int, name text, origin text DEFAULT 'file') PARTITION BY LIST ((id % 3))});
while (my ($n, $shard) = each @shards)
{
	$shard->safe_psql(
		'postgres', q{
		CREATE TABLE events (id int PRIMARY KEY, name text, origin text);
		CREATE SEQUENCE statements;
		CREATE FUNCTION count_statement() RETURNS trigger LANGUAGE plpgsql
		  AS $$ BEGIN PERFORM nextval('public.statements'); RETURN NULL; END $$;
		CREATE TRIGGER counted AFTER INSERT ON events EXECUTE FUNCTION count_statement()});

	# The last shard's columns are in another order than the parent's.
	my $columns = $n == 2 ? 'origin text, name text, id int' : 'id int, name text, origin text';
	my $batch_size = (", batch_size '50'", '', '')[$n];
	sql(qq{
		CREATE SERVER shard_$n FOREIGN DATA WRAPPER postgres_fdw
		  OPTIONS (host '${\ $shard->host}', port '${\ $shard->port}', dbname 'postgres'$batch_size);
		CREATE USER MAPPING FOR CURRENT_USER SERVER shard_$n;
		CREATE FOREIGN TABLE events_$n ($columns) SERVER shard_$n OPTIONS (table_name 'events');
		ALTER TABLE events ATTACH PARTITION events_$n FOR VALUES IN ($n)});
}

my $records = join '', map { sprintf "%06d%-8s\n", $_, "n$_" } 1 .. $rows;

sub load
{
	my ($target, $bytes) = @_;
	return sprintf q{SELECT fixedwidth_load('{"columns": [{"name": "id", "length": 6}, {"name": "name", "length": 8}]}',
	  %s, '%s')}, literal(write_file('events.dat', $bytes)), $target;
}

like(error_of($node, load('events', $records . "00000xbad     \n")), qr/line 30001\b/, 'a bad last record stops the load');
like(error_of($node, load('events', $records . "000001again   \n")), qr/duplicate key.*in a batch from file .*events\.dat", line \d/s, "so does a shard's own error");
is_deeply([ on_shards('SELECT count(*) FROM events') ], [ 0, 0, 0 ], 'and no shard keeps a row');

on_shards('ALTER SEQUENCE statements RESTART');
is(sql(load('events', $records)), $rows, 'a good file loads');
is_deeply(
	[ on_shards(q{SELECT id % 3, count(*) FROM events WHERE name = 'n' || id AND origin = 'file' GROUP BY 1}) ],
	[ map { "$_|10000" } 0 .. 2 ],
	'each shard holds its own rows');
my @statements = on_shards('SELECT last_value FROM statements');
cmp_ok($statements[0], '>=', 200, 'no statement carried more than batch_size rows');
cmp_ok($_, '<=', 220, 'the rows went in batches, also where no batch_size is set') for @statements;

is(sql(load('events_1', "100000direct  \n")), 1, 'a foreign table can itself be the target');
is(sql('SELECT name FROM events WHERE id = 100000'), 'direct', 'and its row arrives');

$shards[1]->safe_psql(
	'postgres', q{
	CREATE FUNCTION drop_row() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN NULL; END $$;
	CREATE TRIGGER drops BEFORE INSERT ON events FOR EACH ROW WHEN (NEW.name = 'drop') EXECUTE FUNCTION drop_row()});
sql(load('events_1', "100003keep    \n100006drop    \n100009keep    \n"));
is(sql('SELECT loaded, skipped FROM fixedwidth_loads ORDER BY load_id DESC LIMIT 1'),
	'2|1', "a row that the shard's trigger drops counts as skipped");

sql(q{
	CREATE TABLE seen (id int);
	CREATE FUNCTION see() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO seen VALUES (NEW.id); RETURN NULL; END $$;
	CREATE TRIGGER sees AFTER INSERT ON events_1 FOR EACH ROW EXECUTE FUNCTION see()});
sql(load('events', "100012a       \n100015b       \n"));
is(sql('TABLE seen'), "100012\n100015", 'a local trigger sees each row');

done_testing();
