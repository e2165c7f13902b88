# GnuCOBOL writes records for generated copybooks, and the same values must load. Nothing here knows
# a field's size or place: those come from the compiler on one side, and the importer on the other.
use strict;
use warnings;

use Fixedwidth;
use File::Basename;
use JSON::PP;
use PostgreSQL::Test::Utils;
use Test::More;

my $COPYBOOKS = 12;    # for each compiler setting
my $RECORDS = 4;

sub between { return $_[0] + int rand($_[1] - $_[0] + 1); }
sub one_of  { return $_[ rand @_ ]; }
sub chance  { return rand() < $_[0]; }
sub run_of  { return $_[1] == 0 ? '' : $_[1] < 4 && chance(0.5) ? $_[0] x $_[1] : "$_[0]($_[1])"; }

sub digits
{
	my ($count) = @_;
	return join '', map { between(0, 9) } 1 .. $count;
}

# A maker of literals, which COBOL and JSON both read. Many are zero, short, or the largest that fits.
sub numbers
{
	my ($signed, $whole, $fraction, $scaling) = @_;
	return sub {
		my $count = $whole + $fraction;
		my $all = one_of(0, '9' x $count, digits(between(1, $count)), (digits($count)) x 3);
		$all = '0' x ($count - length $all) . $all;
		$scaling //= 0;
		my $text = '0' . substr($all, 0, $whole) . '0' x ($fraction ? 0 : $scaling);
		$text .= '.' . '0' x $scaling . substr($all, $whole) if $fraction;
		return ($signed && $all =~ /[1-9]/ && chance(0.5) ? '-' : '') . $text =~ s/^0+(?=\d)//r;
	};
}

# Each kind of field gives its clauses and a maker of its values.
sub number
{
	my ($most, $usage, $sign) = @_;
	my $count = between(1, one_of(4, 9, $most));
	my $fraction = chance(0.5) ? 0 : between(1, $count);
	$sign //= one_of('S', '');
	my $picture = $sign . run_of(9, $count - $fraction) . ($fraction ? 'V' . run_of(9, $fraction) : '');
	return ("PIC $picture $usage", numbers($sign, $count - $fraction, $fraction));
}

sub scaled
{
	my ($count, $zeros) = (between(1, 9), between(1, 3));
	my ($nines, $ps) = (run_of(9, $count), run_of('P', $zeros));
	return chance(0.5)
	  ? ("PIC S$nines$ps", numbers(1, $count, 0, $zeros))
	  : ("PIC SV$ps$nines", numbers(1, 0, $count, $zeros));
}

sub edited
{
	my ($picture, @shape) = @{ one_of(
			[ 'ZZ,ZZ9.99-', 1, 5, 2 ], [ '+9(4)', 1, 4, 0 ], [ '-(5)9', 1, 5, 0 ], [ '+++.++', 1, 2, 2 ],
			[ '$$$,$$9.99CR', 1, 5, 2 ], [ '$Z(4).ZZBDB', 1, 4, 2 ], [ '$**,**9.99', 0, 5, 2 ],
			[ '***.**', 0, 3, 2 ], [ 'Z(6)', 0, 6, 0 ], [ 'ZZ,ZZ9V99', 0, 5, 2 ],
			[ '9(3) BLANK WHEN ZERO', 0, 3, 0 ]) };
	return ("PIC $picture", numbers(@shape));
}

sub text
{
	my $length = between(1, 12);
	my $make = sub { '"' . join('', map { one_of('A' .. 'Z', 'a' .. 'z', 0 .. 9, '.') } 1 .. between(1, $length)) . '"' };
	return ('PIC ' . run_of('X', $length) . one_of('', '', ' JUSTIFIED RIGHT'), $make);
}

sub elementary
{
	my ($may_align) = @_;
	my $sync = $may_align && chance(0.5) ? ' SYNC' : '';
	return one_of(
		\&text, \&text, \&edited, \&scaled,
		sub { number(38, one_of('', 'DISPLAY')) },
		sub { number(18, 'SIGN ' . one_of('LEADING', 'TRAILING') . one_of('', ' SEPARATE'), 'S') },
		sub { number(38, one_of('COMP-3', 'USAGE IS PACKED-DECIMAL')) },
		sub { number(38, 'COMP-6', '') },
		sub { number(18, one_of('COMP', 'BINARY', 'COMP-4')) },
		# GnuCOBOL keeps two digits of COMP-5 in one byte, and IBM in two.
		sub { my $whole = between(2, 17); ("PIC S9($whole)V9 COMP-5", numbers(1, $whole, 1)) },
		sub { number(18, 'COMP-X', '') },
		# GnuCOBOL aligns 8 bytes of binary on a doubleword, and IBM on a fullword.
		sub { number(9, "COMP$sync") },
		sub { (one_of('BINARY-SHORT', 'BINARY-LONG', 'BINARY-DOUBLE'), numbers(1, 4, 0)) },
		sub { (one_of('COMP-1', 'COMP-2') . $sync, sub { between(-4000, 4000) / 4 }) })->();
}

my $names = 0;

# An item is {name, clauses}, with `make` or `members`, and maybe `occurs`, `counter` or `view`.
sub item
{
	my ($depth, $may_align) = @_;
	my $item = { name => 'F-' . ++$names, clauses => '' };
	$item->{occurs} = between(1, 3) if chance(0.2);
	$may_align &&= !$item->{occurs};
	if ($depth < 3 && chance(0.2))
	{
		$item->{members} = [ map { item($depth + 1, $may_align) } 1 .. between(1, 3) ];
	}
	elsif (chance(0.05))
	{
		$item->{clauses} = 'COMP-3';
		$item->{members} = [ map { field('F-' . ++$names, number(18, '')) } 1, 2 ];
	}
	else
	{
		@$item{qw(clauses make)} = elementary($may_align);
	}
	return $item;
}

sub field { return { name => $_[0], clauses => $_[1], make => $_[2] }; }

sub group
{
	my (%keys) = @_;
	return { name => 'F-' . ++$names, clauses => '', members => [ map { item(2) } 1 .. between(1, 3) ], %keys };
}

sub views
{
	my $first = group(view => 1);
	push @{ $first->{members} }, field('FILLER', 'PIC X(4000)');    # room for the second
	return ($first, group(view => 2, clauses => "REDEFINES $first->{name}"));
}

sub record
{
	my ($number) = @_;
	# GnuCOBOL misplaces what follows a variable table if the record has slack bytes or views.
	my $varies = chance(0.5);
	my @members = (
		field("KIND-$number", 'PIC 9', sub { between(1, 2) }),
		field("COUNT-$number", 'PIC S99 ' . one_of('', 'COMP', 'COMP-3'), sub { between(0, 3) }),
		(map { item(1, !$varies) } 1 .. between(3, 10)),
		field('FILLER', 'PIC X(3)'),
		$varies ? group(occurs => 3, counter => "COUNT-$number") : views(),
		field("LAST-$number", elementary()));
	return { name => "R-$number", clauses => '', members => \@members };
}

sub entries
{
	my ($item, $level) = @_;
	my $occurs =
	    $item->{counter} ? "OCCURS 0 TO $item->{occurs} DEPENDING ON $item->{counter}"
	  : $item->{occurs}  ? "OCCURS $item->{occurs} TIMES"
	  :                    '';
	return (sprintf('%02d %s %s %s', $level, @$item{qw(name clauses)}, $occurs) =~ s/ *$/./r,
		map { entries($_, $level + 4) } @{ $item->{members} // [] });
}

# Card images: a sequence number, a few words a line, and an identification from column 73.
sub cards
{
	my $number = 0;
	return join '', map { sprintf "%06d     %-61sTEST%04d\n", ++$number, $_, $number } map { /\S.{0,40}(?= |$)/g } @_;
}

sub column { return lc $_[0] =~ tr/-/_/r; }

sub columns_of
{
	my ($item) = @_;
	return $item->{make} ? column($item->{name}) : map { columns_of($_) } @{ $item->{members} // [] };
}

# Adds the MOVEs that fill an item to `moves`, and returns each column's value as JSON.
sub fill
{
	my ($item, $moves, $chosen, @subscripts) = @_;
	return map { $_ => 'null' } columns_of($item) if $item->{view} && $item->{view} != $chosen->{KIND};
	if ($item->{occurs})
	{
		my @each = map { +{ fill({ %$item, occurs => 0 }, $moves, $chosen, @subscripts, $_) } }
		  1 .. ($item->{counter} ? $chosen->{COUNT} : $item->{occurs});
		return map { my $name = $_; $name => '[' . join(',', map { $_->{$name} } @each) . ']' } columns_of($item);
	}
	return map { fill($_, $moves, $chosen, @subscripts) } @{ $item->{members} // [] } unless $item->{make};
	my $value = $chosen->{ $item->{name} =~ s/-.*//r } = $item->{make}->();
	push @$moves, "MOVE $value TO $item->{name}" . (@subscripts ? " (@subscripts)" : '');
	return column($item->{name}) => $value;
}

sub program
{
	my ($copies, $statements) = @_;
	return cards(
		'IDENTIFICATION DIVISION. PROGRAM-ID. WRITER. ENVIRONMENT DIVISION. INPUT-OUTPUT SECTION.',
		'FILE-CONTROL. SELECT OUT ASSIGN TO OUT-PATH. DATA DIVISION. FILE SECTION.',
		'FD OUT RECORD VARYING 1 TO 32000 DEPENDING ON OUT-LENGTH. 01 OUT-RECORD PIC X(32000).',
		'WORKING-STORAGE SECTION. 01 OUT-PATH PIC X(20). 01 OUT-LENGTH PIC 9(5).',
		@$copies, 'PROCEDURE DIVISION.', @$statements, 'STOP RUN.');
}

my $node = start_node('cobol', conf => 'client_min_messages = warning');

sub check_compiler
{
	my ($label, $padded, @flags) = @_;
	my (@cases, @copies, @statements);
	for my $number (1 .. $COPYBOOKS)
	{
		my $record = record($number);
		my $case = { name => "${label}_$number", copybook => cards(entries($record, 1)) };
		write_file("$case->{name}.cpy", $case->{copybook});
		$case->{views} = {
			map { $_->{name} => { field => "KIND-$number", value => $_->{view} } }
			grep { $_->{view} } @{ $record->{members} } };
		push @copies, "COPY '$case->{name}.cpy'.";
		push @statements, "MOVE '$case->{name}.dat' TO OUT-PATH OPEN OUTPUT OUT";
		my $measure = "MOVE LENGTH OF $record->{name} TO OUT-LENGTH";
		push @statements, "MOVE 3 TO COUNT-$number $measure";
		for (1 .. $RECORDS)
		{
			my %row = fill($record, \@statements, {});
			push @{ $case->{rows} }, '{' . join(',', map { "\"$_\":$row{$_}" } keys %row) . '}';
			push @statements, $measure if $padded eq 'false';
			push @statements, "WRITE OUT-RECORD FROM $record->{name}(1:OUT-LENGTH)";
		}
		push @statements, 'CLOSE OUT';
		push @cases, $case;
	}

	my $directory = dirname(write_file("$label.cob", program(\@copies, \@statements)));
	command_ok([ 'env', '-C', $directory, qw(cobc -x -j -w -fbinary-size=2-4-8 -fcomplex-odo ), @flags, "$label.cob" ],
		"$label: GnuCOBOL writes the records");

	for my $case (@cases)
	{
		my $overrides = encode_json({
				encoding => 'LATIN1', framing => 'rdw', rdw => { counts_itself => JSON::PP::false },
				floats => 'ieee', native_byte_order => pack('S', 1) eq "\1\0" ? 'little' : 'big',
				padded => $padded, redefines => $case->{views}, columns => [ { name => 'line', from => 'line' } ] });
		my $spec = "fixedwidth_spec('copybook', @{[ literal($case->{copybook}) ]}, @{[ literal($overrides) ]})";
		my $expected = literal('[' . join(',', @{ $case->{rows} }) . ']');
		my (undef, $result, $error) = $node->psql('postgres', qq{
			SELECT fixedwidth_ddl($spec, '$case->{name}') \\gexec
			SELECT fixedwidth_load($spec, '$directory/$case->{name}.dat', '$case->{name}');
			SELECT line, key, value, got -> key
			FROM $case->{name} t, to_jsonb(t) got, jsonb_each(${expected}::jsonb -> line::int - 1)
			WHERE value IS DISTINCT FROM got -> key});
		is($result . $error, $RECORDS, "$case->{name}: every value is as written") or diag($case->{copybook});
	}
	return;
}

srand 1;
check_compiler('ascii', 'true', '-fsign=ASCII');
check_compiler('ebcdic', 'false', '-fsign=EBCDIC', '-fodoslide');

done_testing();
