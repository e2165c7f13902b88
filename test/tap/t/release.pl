# Every file that states the version agrees with the extension's own.
use strict;
use warnings;

use Fixedwidth;
use JSON::PP;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('release');
my $version = $node->safe_psql('postgres', "SELECT extversion FROM pg_extension WHERE extname = 'fixedwidth'");

my $meta = decode_json(slurp_file('META.json'));
is($meta->{version}, $version, 'META.json');
is($meta->{provides}{fixedwidth}{version}, $version, 'the extension in META.json');
ok(-f $meta->{provides}{fixedwidth}{file}, 'the script that META.json names exists');
like(slurp_file('CHANGELOG.md'), qr/\A# Changelog\n\n## \Q$version\E\n/, 'CHANGELOG.md');
like(slurp_file('debian/changelog'), qr/\Afixedwidth \(\Q$version\E\)/, 'debian/changelog');

is( $node->safe_psql(
		'postgres',
		"SELECT source FROM pg_extension_update_paths('fixedwidth') WHERE target = '$version' AND path IS NULL"),
	'',
	'every other version can be updated to this one');

done_testing();
