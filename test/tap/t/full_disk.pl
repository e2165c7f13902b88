# Each strategy runs out of space, on a small file system that only this test sees.
use strict;
use warnings;

BEGIN
{
	my @unshare = qw(unshare --map-current-user --keep-caps --mount);
	exec @unshare, $^X, (map { "-I$_" } @INC), $0, 'unshared'
	  if !@ARGV && system("@unshare mount -t tmpfs none /tmp 2>/dev/null") == 0;
}

use Fixedwidth;
use Session;
use Strategies;
use Test::More;

plan skip_all => 'this system lets no user mount a file system' unless @ARGV;

srand 1;
my $disk = PostgreSQL::Test::Utils::tempdir();
sub mount { return PostgreSQL::Test::Utils::system_or_bail('mount', @_, $disk) }
mount qw(-t tmpfs -o size=100m none);

my $node = start_node('full_disk', conf => "fixedwidth.threads = 2\nautovacuum = off\nwork_mem = 64kB");
my $session = Session->new($node);
$session->run("CREATE EXTENSION amcheck; CREATE TABLESPACE small LOCATION '$disk'; SET default_tablespace = small; SET temp_tablespaces = small");

each_strategy(
	12_000,
	sub {
		my ($table, %sql) = @_;
		$session->run("$sql{create}; $sql{fill}; CHECKPOINT");
		my $before = $session->run(state_sql($table));
		my ($used) = qx(df -k --output=used $disk) =~ /(\d+)/;
		mount '-o', 'remount,size=' . ($used + int rand 1200) . 'k';
		like($session->run($sql{load}), qr/No space left on device|Check free disk space/, "$table fills the disk");
		is($session->leftovers, '', 'and leaves no thread or descriptor');
		mount '-o', 'remount,size=100m';
		is($session->run(state_sql($table)), $before, 'the table is as before');
		like($session->run("$sql{load}; DROP TABLE $table"), qr/^\d+$/, 'and loads once there is room');
	});

$session->quit;
$node->stop;
PostgreSQL::Test::Utils::system_or_bail('umount', $disk);
done_testing();
