# Each strategy is cancelled, terminated and killed at random points, and leaves all or nothing.
use strict;
use warnings;

use Fixedwidth;
use Session;
use Strategies;
use Test::More;
use Time::HiRes qw(time sleep);

srand 1;
my $node = start_node(
	'interruptions',
	extra => ['--data-checksums'],
	conf => "fixedwidth.threads = 2\nrestart_after_crash = on\nautovacuum = off\nlog_statement = none");
my $session = Session->new($node);
$session->run('CREATE EXTENSION amcheck');
my %stopped;

sub interrupt
{
	my ($load, $signal, $delay) = @_;
	my $log_size = -s $node->logfile;
	$session->start($load . ($signal eq 'INT' ? '' : '; SELECT pg_sleep(600)'));
	sleep $delay;
	$session->signal($signal);
	if ($signal eq 'INT')
	{
		like($session->run(''), qr/^\d+$|ERROR:  canceling statement/, 'a cancel is the only error');
		is($session->leftovers, '', 'and leaves no thread or descriptor');
		return;
	}
	$session->await_end;
	$node->wait_for_log(qr/ready to accept connections/, $log_size) if $signal eq 'KILL';
	$session = Session->new($node);
	return;
}

each_strategy(
	12_000,
	sub {
		my ($table, %sql) = @_;
		$session->run("$sql{create}; $sql{fill}");
		my $reset = "DROP TABLE $table; TRUNCATE fixedwidth_loads, fixedwidth_rejects; $sql{create}; $sql{fill}";
		my $before = $session->run(state_sql($table));
		my $started = time;
		like($session->run($sql{load}), qr/^\d+$/, "$table loads");
		my $duration = time - $started;
		my $after = $session->run(state_sql($table));
		like($after, qr/^[-\d|\n]+$/, 'and is sound');
		$session->run($reset);

		for my $signal (qw(INT INT TERM KILL))
		{
			# A signal that comes too late is sent again, and sooner.
			for my $latest (map { $duration * 0.6**$_ } 0 .. 4)
			{
				interrupt($sql{load}, $signal, rand $latest);
				my $state = $session->run(state_sql($table));
				is($state, $state eq $after ? $after : $before, "$table is as before or fully loaded after SIG$signal");
				++$stopped{$signal}, last if $state eq $before;
				$session->run($reset);
			}
		}
		$session->run("$sql{load}");
		is($session->run(state_sql($table)), $after, 'and then loads as ever');
		$session->run("DROP TABLE $table; TRUNCATE fixedwidth_loads, fixedwidth_rejects");
	});

ok($stopped{$_}, "SIG$_ stopped " . ($stopped{$_} // 0) . ' loads midway') for qw(INT TERM KILL);
unlike(PostgreSQL::Test::Utils::slurp_file($node->logfile), qr/WARNING|PANIC|terminated by signal (?!9)/, 'the server has no other complaint');
$session->quit;
done_testing();
