# pg_upgrade keeps foreign tables and the history. It starts from the server in OLD_BINDIR, or else this one.
use strict;
use warnings;

use File::Basename;
use Fixedwidth;
use Installation;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

# Both clusters need the same setting, and the default changed in 18.
my @initdb = ('--data-checksums');

my $old = start_node('old', extra => \@initdb, install_path => $ENV{OLD_BINDIR} ? dirname($ENV{OLD_BINDIR}) : undef);
my $history = fill_installation($old);

# 15.20 gives every column an option that 18.6 and older do not know, so no table at all could be upgraded to those.
$old->safe_psql('postgres', "UPDATE pg_attribute SET attoptions = NULL WHERE attoptions[1] LIKE 'pg_attver=%'")
  if $ENV{OLD_BINDIR};
$old->stop;

my $new = PostgreSQL::Test::Cluster->new('new');
$new->init(extra => [ @initdb, '--encoding=UTF8', '--no-locale' ]);

# pg_upgrade leaves files in the current directory.
chdir $new->basedir or die "could not change directory: $!";
command_ok(
	[
		'pg_upgrade', '--no-sync',
		'--old-datadir' => $old->data_dir,
		'--new-datadir' => $new->data_dir,
		'--old-bindir' => $old->config_data('--bindir'),
		'--socketdir' => $new->host,
		'--old-port' => $old->port,
		'--new-port' => $new->port
	],
	'pg_upgrade from ' . $old->pg_version . ' to ' . $new->pg_version);

$new->start;
check_installation($new, $history);

done_testing();
