# What must hold for a table whose rows Citus or TimescaleDB keeps elsewhere.
package Engine;

use strict;
use warnings;

use Exporter 'import';
use Fixedwidth;
use JSON::PP;
use Test::More;

our @EXPORT = qw(check_engine load_into records);

sub records { return join '', map { sprintf "%06d%-8s\n", $_, "n$_" } @_ }

sub load_into
{
	my ($target, $bytes, %keys) = @_;
	my $spec = encode_json({ columns => [ { name => 'id', length => 6 }, { name => 'name', length => 8 } ], %keys });
	return sprintf 'SELECT fixedwidth_load(%s, %s, %s)', map { literal($_) } $spec, write_file('events.dat', $bytes), $target;
}

# `$convert` is the SQL that hands the table "events" over to the engine.
sub check_engine
{
	my ($node, $convert) = @_;
	my $sql = sub { $node->safe_psql('postgres', $_[0]) };
	my $count = sub { $sql->('SELECT count(*) FROM events') };
	$sql->(qq{
		CREATE TABLE events (gone int, id int PRIMARY KEY, name text NOT NULL CHECK (name <> 'bad'),
		  "Origin" text DEFAULT 'file', number bigserial, twice int GENERATED ALWAYS AS (2 * id) STORED);
		ALTER TABLE events DROP gone;
		$convert});

	# Enough for several batches.
	my $rows = 120_000;
	my $records = records(1 .. $rows);
	like(error_of($node, load_into('events', $records . "00000xbad     \n")), qr/line 120001\b/, 'a bad last record stops the load');
	like(error_of($node, load_into('events', records(1, 2, 1))), qr/duplicate key.*in a batch from file/s, 'so does a duplicate');
	is($count->(), 0, 'and no row stays');

	is($sql->(load_into('events', $records)), $rows, 'a good file loads');
	is( $sql->(q{SELECT count(*), max(number) - min(number) + 1 FROM events
		WHERE name = 'n' || id AND "Origin" = 'file' AND twice = 2 * id}),
		"$rows|$rows", 'every row is visible, with its defaults and generated columns');
	is($sql->("SELECT pg_relation_size('events')"), 0, "none is in the table's own heap");

	is($sql->('BEGIN; ' . load_into('events', records(200_000)) . '; SELECT name FROM events WHERE id = 200000; ROLLBACK'),
		"1\nn200000", "a load is part of the caller's transaction");
	is($count->(), $rows, 'and is rolled back with it');

	is($sql->(load_into('events', records(200_001, 1, 200_001) . "200002bad     \n200003        \n", on_error => 'reject')),
		1, 'bad records can be rejected');
	is($sql->("SELECT string_agg(line || ':' || sqlstate, ' ' ORDER BY line) FROM fixedwidth_rejects"),
		'2:23505 3:23505 4:23514 5:23502', 'for duplicates and constraints');

	is($sql->(load_into('events', records(5, 6, 7), strategy => 'overwrite') . '; SELECT sum(id) FROM events'),
		"3\n18", 'overwrite replaces the rows');
	like(error_of($node, load_into('events', records(1), strategy => 'swap')), qr/cannot swap/, 'swap refuses');
	return;
}

1;
