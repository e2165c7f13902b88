# Readers go on reading during a swap and an attach, and see the new rows all at once.

setup
{
  CREATE TABLE t (k int PRIMARY KEY, v text);
  CREATE TABLE parted (k int PRIMARY KEY, v text) PARTITION BY LIST (k);
  CREATE TABLE rest PARTITION OF parted DEFAULT;
  INSERT INTO t VALUES (1, 'old');
  INSERT INTO parted VALUES (1, 'old');

  -- Waits amid its rows while the gate is shut.
  CREATE FUNCTION load(strategy text, target regclass) RETURNS bigint LANGUAGE sql
  SET client_min_messages = warning
  RETURN fixedwidth_load(jsonb_build_object(
    'strategy', strategy,
    'partition', jsonb_build_object('name', 'two', 'bounds', jsonb_build_object('in', 2)),
    'columns', ARRAY[jsonb_build_object('name', 'k', 'length', 1),
                     jsonb_build_object('name', 'v', 'expression', $$'new' || pg_advisory_xact_lock_shared(1)$$)]),
    '2'::bytea, target);
}

teardown
{
  DROP FUNCTION load;
  DROP TABLE t, parted;
}

session loader
step swap { SELECT load('swap', 't'); }
step attach { SELECT load('attach', 'parted'); }
# A session takes its next step only once the one before has ended.
step loaded { }

session reader
setup { SET enable_seqscan = off; }
step shut_gate { SELECT pg_advisory_lock(1); }
step open_gate { SELECT pg_advisory_unlock(1); }
step begin { BEGIN; }
step take_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT; }
step read { SELECT * FROM t WHERE k > 0; }
step read_parted { SELECT * FROM parted ORDER BY k; }
step commit { COMMIT; }

session writer
step insert { INSERT INTO t VALUES (3, 'late'); }
step inserted { }

permutation shut_gate swap read open_gate loaded read

# The swap waits for a reader only at its end.
permutation begin read shut_gate swap read open_gate read commit loaded read

# An older snapshot never finds the table empty.
permutation take_snapshot swap read commit

# A writer waits, and its row is not lost.
permutation shut_gate swap insert(swap) open_gate inserted read

permutation shut_gate attach read_parted open_gate loaded read_parted
