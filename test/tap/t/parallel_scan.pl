# Scans of files that are large enough to be cut into ranges: in parallel, sampled, and on a standby.
use strict;
use warnings;

use Fixedwidth;
use IO::Compress::Gzip 'gzip';
use PostgreSQL::Test::Cluster;
use Test::More;

my $node = start_node('main', allows_streaming => 1, conf => "parallel_setup_cost = 0\nparallel_tuple_cost = 0");
sub sql { return $node->safe_psql('postgres', shift) }

my $count = 300_000;
my $sum = $count * ($count + 1) / 2;
my $records = join '', map { sprintf "%07d%-40s\n", $_, 'row ' . $_ % 10 } 1 .. $count;
my $text = "HEADER\nMORE HEADER\n${records}FOOTER\n";
my $plain = write_file('a.dat', $text);
gzip(\$text, \my $packed);
write_file('b.dat', $packed);
write_file('c.dat', $text =~ s/\n/\r\n/gr);
my $glob = $plain =~ s/a\.dat$/?.dat/r;

sub declare
{
	my ($name, $path, $options, $more) = @_;
	sql("CREATE FOREIGN TABLE $name (n int OPTIONS (length '7'), label text OPTIONS (length '40')" . ($more // '') . ')'
		  . ' SERVER files OPTIONS (filename ' . literal($path) . ", $options)");
	return;
}
my $framed = "header '2', footer '1'";
sql('CREATE SERVER files FOREIGN DATA WRAPPER fixedwidth');
declare('one', $plain, $framed);
declare('many', $glob, $framed);
declare('numbered', $plain, $framed, ", line int OPTIONS (\"from\" 'line')");
declare('unseparated', write_file('fixed.dat', $records =~ tr/\n//dr), "framing 'fixed'");

my $plan = sql('EXPLAIN (ANALYZE) SELECT count(*) FROM one');
like($plan, qr/Parallel Foreign Scan/, 'a large file is scanned in parallel');
like($plan, qr/Records Read: ${\($count + 3)}\s+Records Skipped: 3\b/, 'the counts are those of all processes');
is(sql("SELECT count(*), sum(n) FROM $_"), "$count|$sum", "$_ has every row once") for qw(one unseparated);
is(sql('SELECT count(*), sum(n) FROM many'), 3 * $count . '|' . 3 * $sum, 'plain and compressed files of a glob');
is(sql('SELECT count(*) FROM numbered WHERE line = n + 2'), $count, 'line numbers are true');
is(sql("SET parallel_leader_participation = off; SELECT count(*) FROM one WHERE label = 'row 3'"), $count / 10, 'workers alone');
is( sql('SET enable_material = off; SELECT string_agg(c::text, $$ $$) FROM generate_series(1, 3) i'
		  . ' LEFT JOIN (SELECT count(*) c FROM one) s ON c > i'),
	"$count $count $count", 'a parallel scan is run again');

declare('flawed', write_file('flawed.dat', $text =~ s/^0250000/02500x0/mr), $framed);
like(error_of($node, 'SELECT sum(n) FROM flawed'), qr/flawed\.dat", line 250002, column "n"/, 'an error amid a range names its line');

declare('counted', $glob, $framed, ", f text OPTIONS (\"from\" 'file'), o bigint OPTIONS (\"from\" 'ordinal')");
is(sql("SELECT count(*) FROM counted WHERE f LIKE '%c.dat' AND o = n + 2 * $count"),
	$count, 'ordinals run through all the files, whichever a query asks for');

my $ledger = (map { write_file("$_.ledger", "    1$_\n" x 100_000) } qw(CR DR))[0] =~ s/CR\.ledger$/*.ledger/r;
declare('ledger', $ledger, "short 'pad'");
like(sql('SET min_parallel_table_scan_size = 0; EXPLAIN SELECT sum(n) FROM ledger'), qr/Parallel/, 'credits and debits may go to different processes');
like(error_of($node, 'SET min_parallel_table_scan_size = 0; SELECT sum(n) FROM ledger'), qr/both credits/, 'and are refused all the same');
like(error_of($node, $_), qr/both credits/, "and so they are by $_")
  for 'SELECT n FROM ledger LIMIT 1', 'SELECT n FROM ledger WHERE n < 0 LIMIT 1',
  qq{SELECT * FROM fixedwidth_read('{"columns": [{"name": "n", "length": 7}]}', '$ledger') AS (n int) LIMIT 1};
sql("ALTER FOREIGN TABLE ledger ALTER n OPTIONS (minus_mark 'DR')");
is(sql('SELECT sum(n) FROM ledger'), 0, 'unless the minus is named');

like(sql('EXPLAIN SELECT FROM unseparated'), qr/rows=$count /, 'rows are estimated from the size');
sql('SET default_statistics_target = 1; ANALYZE many');
my $estimate = sql("SELECT reltuples::bigint FROM pg_class WHERE relname = 'many'");
cmp_ok(abs($estimate / (3 * $count) - 1), '<', 0.02, 'ANALYZE counts the rows from a sample');
is(sql("SELECT n_distinct FROM pg_stats WHERE tablename = 'many' AND attname = 'label'"), 10, 'and finds their values');

$node->backup('base');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($node, 'base', has_streaming => 1);
$standby->start;
is($standby->safe_psql('postgres', 'SELECT count(*), sum(n) FROM one'), "$count|$sum", 'a standby reads the file');

done_testing();
