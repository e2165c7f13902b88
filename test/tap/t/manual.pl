# Runs the SQL examples of the README and the manual. docs/development.md gives the conventions.
use strict;
use warnings;

use File::Basename qw(dirname);
use File::Path qw(make_path);
use Fixedwidth;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('manual');
my %available = map { $_ => 1 } split /\n/, $node->safe_psql('postgres', 'SELECT name FROM pg_available_extensions');
my $separator = '-- end of example --';

# The page's examples in order, each with its line, its script and the output that it shows.
sub examples_of
{
	my ($page, $directory) = @_;
	my $text = slurp_file($page) =~ s{(?<![\w/])/data(?=[/'",\s])}{$directory}gr;
	my @examples;
	my $previous_end = -1;
	while ($text =~ /^(?|```(.*)\n((?s:.*?))^```|<!-- (sql|text file=\S+)\n((?s:.*?))^-->)\n*/mg)
	{
		my ($kind, $body, $start, $end) = ($1, $2, $-[0], $+[0]);
		my $line = 1 + (substr($text, 0, $start) =~ tr/\n//);
		if ($kind =~ /\bfile=(\S+)/)
		{
			make_path(dirname($1));
			append_to_file($1, $body);
			utime time - 3600, time - 3600, $1;
		}
		elsif ($kind =~ /^sql(?: needs=(\w+))?$/ && (!$1 || $available{$1}))
		{
			push @examples, { line => $line, script => $body };
			$previous_end = $end;
		}
		elsif ($kind =~ /^(text)?$/ && $start == $previous_end)
		{
			$examples[-1]{shown} = $body;
		}
	}
	return @examples;
}

# Blanks and rules depend on the length of the directory's name, and figures of speed on the machine.
sub essence
{
	my ($output) = @_;
	$output =~ s/^psql:.*?:\d+: //mg;
	$output =~ s/, in [\d.]+ s \(.*\)$//mg;
	$output =~ s/-{2,}/-/g;
	return join("\n", grep { length } map { join ' ', split ' ' } split /\n/, $output);
}

sub check_example
{
	my ($example, $output, $name) = @_;
	my $shown = essence($example->{shown} // '');
	return unlike($output, qr/^psql:.*?: (ERROR|error|WARNING):/m, "$name runs") if $shown eq '';
	my $pattern = join '(?s:.*?)', map { quotemeta } split /…/, $shown;
	my $failed = $output =~ /^psql:.*?: ERROR:/m && $shown !~ /^ERROR:/m;
	return ok(!$failed && essence($output) =~ /^$pattern/m, "$name prints what it shows") || diag($output);
}

for my $page ('README.md', glob 'docs/*.md')
{
	next unless -e $page;
	my $directory = PostgreSQL::Test::Utils::tempdir_short();
	my @examples = examples_of($page, $directory) or next;
	my $script = join '', map { "$_->{script}\n\\echo $separator\n" } @examples;
	$script = "CREATE EXTENSION fixedwidth;\n$script" unless $script =~ /^CREATE EXTENSION fixedwidth/m;

	$node->safe_psql('postgres', 'CREATE DATABASE example');
	my @psql = ('psql', '-Xq', '-d', $node->connstr('example'), '-f', write_file('page.sql', $script));
	local $ENV{PGTZ} = 'UTC';
	local $ENV{PGCLIENTENCODING} = 'UTF8';
	IPC::Run::run(\@psql, '>&', \my $output);
	my @outputs = split /^\Q$separator\E\n/m, $output, -1;
	is(@outputs - 1, scalar @examples, "$page runs to its end");
	check_example($_, shift @outputs // '', "$page, line $_->{line},") for @examples;

	$node->safe_psql(
		'postgres', q{
		DROP DATABASE example WITH (FORCE);
		SELECT format('DROP ROLE %I', rolname) FROM pg_roles WHERE rolname !~ '^pg_' AND rolname <> user \gexec
	});
}

done_testing();
