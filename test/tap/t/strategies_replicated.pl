# Every strategy reaches a subscriber and a standby, and a swap survives a crash.
use strict;
use warnings;

use Fixedwidth;
use PostgreSQL::Test::Cluster;
use Test::More;

my $publisher = start_node('publisher', allows_streaming => 'logical');
my $subscriber = start_node('subscriber');
$publisher->backup('base');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($publisher, 'base', has_streaming => 1);
$standby->start;

my $columns = 'k int, v text, valid_from timestamptz DEFAULT now(), valid_to timestamptz, PRIMARY KEY (k, valid_from)';
$publisher->safe_psql(
	'postgres', qq{
	CREATE TABLE t ($columns) PARTITION BY RANGE (k);
	CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (5);
	CREATE PUBLICATION everything FOR TABLE t WITH (publish_via_partition_root)});
my $address = $publisher->connstr . ' dbname=postgres';
$subscriber->safe_psql('postgres',
	"CREATE TABLE t ($columns); CREATE SUBSCRIPTION copy CONNECTION @{[ literal($address) ]} PUBLICATION everything");
$subscriber->wait_for_subscription_sync($publisher, 'copy');

sub load
{
	my ($keys, $lines) = @_;
	my $spec = qq({$keys, "columns": [{"name": "k", "length": 1}, {"name": "v", "length": 1}]});
	my $data = $lines =~ s/ /\n/gr;
	return $publisher->safe_psql('postgres', "SELECT fixedwidth_load('$spec', '$data'::bytea, 't')");
}

my $rows = q{SET enable_seqscan = off; SELECT string_agg(k || v, ' ' ORDER BY k, v) FROM t WHERE k > 0};
for (
	[ '"indexes": "rebuild"', '1a', '1a' ],
	[ '"strategy": "overwrite", "freeze": true', '2b', '2b' ],
	[ '"strategy": "swap"', '3c 4d', '3c 4d' ],
	[ '"strategy": "attach", "partition": {"name": "high", "bounds": {"from": [5], "to": [9]}}', '5e', '3c 4d 5e' ],
	[ '"strategy": "upsert_by_key", "key": "k"', '3x 6f', '3x 4d 5e 6f' ],
	[ '"strategy": "delete_then_insert", "key": "k"', '4y', '3x 4y 5e 6f' ],
	[ '"strategy": "scd2", "key": "k"', '3z', '3x 3z 4y 5e 6f' ],
	[ '"strategy": "overwrite_by_partition", "partition_by": "k"', '5g', '3x 3z 4y 5g 6f' ])
{
	my ($keys, $lines, $expected) = @$_;
	load($keys, $lines);
	$publisher->wait_for_catchup('copy');
	$publisher->wait_for_catchup($standby, 'replay', $publisher->lsn('flush'));
	is($_->safe_psql('postgres', $rows), $expected, $_->name . " after $keys") for $publisher, $subscriber, $standby;
}

eval { load('"strategy": "overwrite_by_partition", "partition_by": "partitions"', '7g') };
like($@, qr/publication "everything" would not pass that on/, 'a truncation that a subscriber would miss is refused');

load('"strategy": "swap"', '1a 8h');
$publisher->stop('immediate');
$publisher->start;
is($publisher->safe_psql('postgres', $rows), '1a 8h', 'a swap is recovered');

done_testing();
