# A load as other sessions see it, how it is stopped, and databases in other encodings.
use strict;
use warnings;

use Fixedwidth;
use Test::More;

my $node = start_node('session', conf => "client_min_messages = warning\nfixedwidth.threads = 2");
my $file = write_file('numbers.dat', join '', map { sprintf "%7d\n", $_ } 1 .. 300_000);
$node->safe_psql('postgres', 'CREATE TABLE t (n int, waited bool)');

# Starts a load that sleeps at its 200,000th record, and returns once it does.
sub start_load
{
	my ($keys) = @_;
	my $slow = qq{SELECT fixedwidth_load('{$keys "columns": [{"name": "n", "length": 7},
	             {"name": "waited", "expression": "n = 200000 AND pg_sleep(600) IS NULL"}]}', '$file', 't')};
	my $next = q{SELECT fixedwidth_load('{"columns": [{"name": "n", "length": 1}]}', '1'::bytea, 't')};
	my $load = IPC::Run::start([ 'psql', '-XAtq', '-d', $node->connstr('postgres'), '-c', $slow, '-c', $next ], '>&', \my $output);
	$node->poll_query_until('postgres', q{SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'}) or die 'no load sleeps';
	return sub { $load->finish; return $output };
}

for my $keys ('', '"on_error": "reject",')
{
	my $finish = start_load($keys);
	is( $node->safe_psql(
			'postgres', q{SELECT relid::regclass, command, bytes_total, bytes_processed BETWEEN 1 AND bytes_total - 1,
			                     tuples_processed BETWEEN 1 AND 199999, (SELECT count(*) FROM t) FROM pg_stat_progress_copy}),
		't|COPY FROM|2400000|t|t|0', "progress shows, and no row yet $keys");
	$node->safe_psql('postgres', 'SELECT pg_cancel_backend(pid) FROM pg_stat_progress_copy');
	like($finish->(), qr/canceling statement due to user request\n(?:CONTEXT.*\n)?1\n$/, 'a cancel is no bad record, and the session can load again');
	is($node->safe_psql('postgres', 'SELECT count(*) FROM t; SELECT count(*) FROM fixedwidth_loads; TRUNCATE t, fixedwidth_loads'),
		"1\n1", 'the cancelled load has left nothing');
}

my $finish = start_load('"on_error": "reject",');
$node->safe_psql('postgres', 'SELECT pg_terminate_backend(pid) FROM pg_stat_progress_copy');
like($finish->(), qr/terminating connection/, 'a load with threads can be terminated');
is($node->safe_psql('postgres', 'SELECT count(*) FROM t'), 0, 'and leaves nothing');

my $load = qq{SELECT fixedwidth_load('{"columns": [{"name": "n", "length": 7}]}', '$file', 't')};
like(
	($node->psql('postgres', "SET client_min_messages = notice; $load"))[2],
	qr/^\S+ NOTICE:  loaded 300000 rows, rejected 0, in [\d.]+ s \(\d+ rows\/s, [\d.]+ MB\/s\)$/, 'one notice closes a load');
unlike(PostgreSQL::Test::Utils::slurp_file($node->logfile), qr/WARNING|terminated by signal/, 'the server has no complaint');
$node->stop('immediate');
$node->start;
is($node->safe_psql('postgres', 'SELECT count(*), sum(n) FROM t'), '300000|45000150000', 'a load survives a crash');

# The file is in UTF-8 or UTF-16, the spec and the path are in the database's encoding, and so is the result.
for my $case ([ LATIN1 => 'Zoë' ], [ WIN1251 => 'Юля' ], [ EUC_JP => '山田x' ], [ SQL_ASCII => 'Zoë' ])
{
	my ($encoding, $word) = @$case;
	$node->safe_psql('postgres', qq{CREATE DATABASE "$encoding" ENCODING '$encoding' TEMPLATE template0});
	my $spec = qq{"unit": "characters", "columns": [{"name": "$word", "length": 3, "null_if": "x$word"},
	              {"name": "padded", "start": 0, "length": 3}, {"name": "list", "start": 0, "length": 3, "repeat": 1},
	              {"name": "same", "expression": "\\"$word\\" = ''$word''"}]};
	my $path = write_file('words.dat', "$word\n😀ab\n");
	my (undef, $output, $error) = $node->psql(
		$encoding, qq{
		SET client_encoding = UTF8;
		CREATE EXTENSION fixedwidth;
		CREATE TABLE t ("$word" text, padded char(6), list text[], same bool);
		SELECT fixedwidth_load('{$spec, "on_error": "reject"}', '$path', 't');
		SELECT "$word", length(padded::text || '.') = length('$word.'), list, same FROM t LIMIT 1;
		SELECT line, value, sqlstate FROM fixedwidth_rejects;
		SELECT fixedwidth_load('{$spec}', '$path', 't');});
	my $keeps_all = $encoding eq 'SQL_ASCII';
	is($output, $keeps_all ? "2\n$word|t|{$word}|t\n2" : "1\n$word|t|{$word}|t\n2|?ab|22P05", "a database in $encoding");
	like($error, qr/line 2, column "$word": .* has no equivalent in encoding "$encoding"/, 'refuses a character that it lacks') unless $keeps_all;
}

done_testing();
