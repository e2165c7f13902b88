# A table, a file and a load for each way of writing.
package Strategies;

use strict;
use warnings;

use Exporter 'import';
use Fixedwidth;

our @EXPORT = qw(each_strategy rows_sql state_sql);

my $by_group = 'PARTITION BY LIST (grp); CREATE TABLE TABLE_0 PARTITION OF TABLE_ FOR VALUES IN (0);
                CREATE TABLE TABLE_1 PARTITION OF TABLE_ FOR VALUES IN (1)';
my $by_year = q{PARTITION BY RANGE (at); CREATE TABLE TABLE_2030 PARTITION OF TABLE_ FOR VALUES FROM ('2030-01-01') TO ('2031-01-01')};

# The name, the keys of the spec, the table's key, and its partitions.
my @strategies = (
	[ append => '"strategy": "append"', 'id, at' ],
	[ rejecting => '"on_error": "reject"', 'id' ],
	[ rebuilding => '"indexes": "rebuild"', 'id, at' ],
	[ overwrite => '"strategy": "overwrite"', 'id' ],
	[ freezing => '"strategy": "overwrite", "freeze": true', 'id' ],
	[ swap => '"strategy": "swap"', 'id' ],
	[   attach => '"strategy": "attach", "partition": {"name": "TABLE_2031", "bounds": {"from": ["2031-01-01"], "to": ["2032-01-01"]}}',
		'id, at', $by_year
	],
	[ by_column => '"strategy": "overwrite_by_partition", "partition_by": ["grp"]', 'id, at' ],
	[ by_partition => '"strategy": "overwrite_by_partition", "partition_by": "partitions"', 'id, grp', $by_group ],
	[ upsert => '"strategy": "upsert_by_key"', 'id' ],
	[ upsert_newer => '"strategy": "upsert_by_key_and_timestamp", "timestamp": "at"', 'id' ],
	[ delete_then_insert => '"strategy": "delete_then_insert"', 'id' ],
	[ scd2 => '"strategy": "scd2", "key": ["id"], "timestamp": "at"', 'id, valid_from' ]);

# Calls `test` with each table's name and its statements: `create`, `fill` with 2,000 rows, and `load` of
# `count` records, of which 1,000 have a key that is there already. Every 500th record is toasted.
sub each_strategy
{
	my ($count, $test) = @_;
	my $long = join '', map { chr(65 + rand 26) } 1 .. 3000;
	my $file = write_file("$count.dat",
		join '', map { sprintf "%6d12031-06-01%-30s%s\n", $_, 'new ' . $_ * 7919 % 10_007, $_ % 500 ? '' : $long } 1001 .. 1000 + $count);
	my $columns = '"short": "pad", "columns": [{"name": "id", "length": 6}, {"name": "grp", "length": 1},
	               {"name": "at", "length": 10}, {"name": "name", "length": 30}, {"name": "note", "length": 3000}]';
	for (@strategies)
	{
		my ($name, $keys, $key, $partitions) = @$_;
		my $table = "t_$name";
		my %sql = (
			create => "CREATE TABLE TABLE_ (id int, grp int, at date, name text, note text, valid_from date, valid_to date,
			                                PRIMARY KEY ($key)) @{[ $partitions // '' ]}; CREATE INDEX ON TABLE_ (name)",
			fill => "INSERT INTO TABLE_ SELECT i, i % 2, '2030-01-01', 'old', NULL, '2030-01-01' FROM generate_series(1, 2000) i",
			load => "SELECT fixedwidth_load('{$keys, $columns}', '$file', 'TABLE_')");
		s/TABLE_(?=\d)/${table}_/g, s/TABLE_/$table/g for values %sql;
		$test->($table, %sql);
	}
	return;
}

sub rows_sql { return "SELECT count(*), sum(hashtext(t::text)) FROM $_[0] t" }

# A table's rows, its history, the relations that exist, and what amcheck finds in heaps and indexes.
sub state_sql
{
	my ($table) = @_;
	my $ours = "FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relname ~ '^$table(_|\$)'";
	return rows_sql($table) . ";
		SELECT count(*) FROM fixedwidth_loads WHERE target = '$table'::regclass;
		SELECT count(*) FROM pg_class;
		SELECT count(bt_index_parent_check(oid, true)) $ours AND relkind = 'i';
		SELECT 'corrupt: ' || (verify_heapam(oid, check_toast => true)).msg $ours AND relkind = 'r'";
}

1;
