# A physical standby and a logical subscriber get the same rows from every strategy, with data checksums on.
use strict;
use warnings;

use Fixedwidth;
use Session;
use Strategies;
use Test::More;

my @checksums = (extra => ['--data-checksums']);
my $primary = start_node('primary', @checksums, allows_streaming => 'logical',
	conf => "fixedwidth.threads = 2\nwal_consistency_checking = 'heap, heap2'");
my $subscriber = start_node('subscriber', @checksums, allows_streaming => 'logical', conf => 'wal_retrieve_retry_interval = 10ms');
$primary->safe_psql('postgres', 'CREATE EXTENSION amcheck');
$primary->backup('base');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($primary, 'base', has_streaming => 1);
$standby->start;

my ($writer, $follower) = map { Session->new($_) } $primary, $subscriber;
my (@tables, %loads);
each_strategy(
	6000,
	sub {
		my ($table, %sql) = @_;
		$_->run($sql{create}) for $writer, $follower;
		push @tables, $table;
		$loads{$table} = "$sql{fill}; BEGIN; $sql{load}; ROLLBACK; $sql{load}";
	});

# No subscriber hears of the rows that a table had before it was attached, whoever attaches it.
my @published = grep { $_ ne 't_attach' } @tables;
$writer->run('CREATE PUBLICATION loads FOR TABLE ' . join ', ', @published);
$follower->run("CREATE SUBSCRIPTION loads CONNECTION '@{[ $primary->connstr ]} dbname=postgres' PUBLICATION loads WITH (copy_data = false)");

like($writer->run($loads{$_}), qr/^(\d+)\n\1$/, "$_ loads") for @tables;
$primary->wait_for_catchup($_) for $standby, 'loads';
is($follower->run(rows_sql($_)), $writer->run(rows_sql($_)), "the subscriber has the rows of $_") for @published;

$standby->promote;
my $reader = Session->new($standby);
is($reader->run(state_sql($_)), $writer->run(state_sql($_)), "the standby has the rows of $_, and sound indexes") for @tables;
$_->quit for $writer, $follower, $reader;
for my $node ($subscriber, $standby, $primary)
{
	$node->stop;
	$node->command_ok([ 'pg_checksums', '--check', $node->data_dir ], 'every page of the ' . $node->name . ' has its checksum');
}
done_testing();
