# pg_dump and restore keep foreign tables and the history.
use strict;
use warnings;

use Fixedwidth;
use Installation;
use PostgreSQL::Test::Utils;
use Test::More;

my $source = start_node('source');
my $history = fill_installation($source);
my $dumps = PostgreSQL::Test::Utils::tempdir();

my %restore = (
	plain => [ 'psql', '--no-psqlrc', '--set=ON_ERROR_STOP=1', '--file' ],
	custom => [ 'pg_restore', '--dbname=postgres', '--exit-on-error', '--jobs=2' ]);

for my $format (sort keys %restore)
{
	$source->command_ok([ 'pg_dump', "--format=$format", "--file=$dumps/$format" ], "a $format dump");

	# The objects get other OIDs here, as they do in any restore.
	my $copy = start_node($format);
	$copy->safe_psql('postgres', 'DROP EXTENSION fixedwidth; CREATE ROLE regress_other; CREATE ROLE regress_loader');
	$copy->command_ok([ @{ $restore{$format} }, "$dumps/$format" ], 'is restored');
	check_installation($copy, $history);
	$copy->stop;
}

$source->safe_psql('postgres', 'ALTER ROLE regress_loader LOGIN; GRANT SELECT ON people TO regress_loader');
$source->command_like([ 'pg_dump', '--username=regress_loader', '--exclude-table-data=*.fixedwidth_*' ],
	qr/^3\tGrace$/m, 'an ordinary role dumps all but the history');

done_testing();
