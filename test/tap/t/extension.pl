# CREATE EXTENSION in a schema, and DROP EXTENSION.
use strict;
use warnings;

use Fixedwidth;
use Installation;
use Test::More;

my $node = start_node('extension');
sub sql { return $node->safe_psql('postgres', $_[0]) }

my $objects = 'SELECT ' . join ', ',
  map { "(SELECT count(*) FROM pg_$_)" } qw(class proc type policy namespace foreign_data_wrapper depend);

sql('DROP EXTENSION fixedwidth');
my $before = sql($objects);
my $load = q{fixedwidth_load('{"columns": [{"name": "n", "length": 1}]}', '7'::bytea, 'numbers')};

# One connection throughout, so that anything it remembers of a dropped extension would show.
is( sql(
		qq{
	CREATE TABLE numbers (n int);
	CREATE SCHEMA one;
	CREATE SCHEMA two;
	CREATE EXTENSION fixedwidth SCHEMA one;
	SELECT one.$load;
	DROP EXTENSION fixedwidth;
	CREATE EXTENSION fixedwidth SCHEMA two;
	SELECT two.$load;
	SELECT count(*) FROM two.fixedwidth_loads;
	DROP EXTENSION fixedwidth;
	SELECT sum(n) FROM numbers;
	DROP TABLE numbers;
	DROP SCHEMA one, two}),
	"1\n1\n1\n14",
	'it works in a schema off the search path, and again in another; the rows outlive it');
is(sql($objects), $before, 'DROP EXTENSION leaves nothing behind');

sql('CREATE EXTENSION fixedwidth');
check_installation($node, fill_installation($node));
like(error_of($node, 'DROP EXTENSION fixedwidth'), qr/server files depends on/, 'foreign tables stop a plain DROP');
sql('DROP EXTENSION fixedwidth CASCADE');
is(sql('SELECT count(*) FROM pg_foreign_table'), 0, 'CASCADE drops them');

done_testing();
