# Two loads at once neither deadlock nor lose rows.

setup
{
  CREATE TABLE a (k int PRIMARY KEY, v text);
  CREATE TABLE b (k int PRIMARY KEY, v text);
  CREATE TABLE versions (k int, v text, valid_from timestamptz, valid_to timestamptz);
  CREATE TABLE p (k int, v text) PARTITION BY RANGE (k);
  CREATE TABLE low PARTITION OF p FOR VALUES FROM (0) TO (5);
  CREATE TABLE high PARTITION OF p FOR VALUES FROM (5) TO (10);

  -- Loads the lines into each of the tables in turn, and waits amid its rows while the gate is shut.
  CREATE FUNCTION load(strategy text, data text, VARIADIC tables text[]) RETURNS bigint LANGUAGE sql
  SET client_min_messages = warning
  RETURN fixedwidth_load(
    (SELECT jsonb_build_object('strategy', strategy, 'key', 'k', 'indexes', 'rebuild', 'records', jsonb_agg(jsonb_build_object(
       'target', name, 'when', jsonb_build_object('pattern', '^' || left(name, 1)),
       'columns', ARRAY[jsonb_build_object('name', 'k', 'start', 1, 'length', 1),
                        jsonb_build_object('name', 'given', 'length', 1, 'load', false),
                        jsonb_build_object('name', 'v', 'expression', 'given || pg_advisory_xact_lock_shared(1)')])), 'origin', 0)
     FROM unnest(tables) name),
    convert_to(replace(data, ' ', E'\n'), 'UTF8'), NULL);

  -- Waits once it has reached "high". The volatile default keeps it from routing later rows first.
  CREATE FUNCTION wait_at_gate() RETURNS trigger LANGUAGE plpgsql
  AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NEW; END';
  CREATE TRIGGER waiting BEFORE INSERT ON high FOR EACH ROW EXECUTE FUNCTION wait_at_gate();
  CREATE FUNCTION nothing() RETURNS text LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
  ALTER TABLE p ALTER v SET DEFAULT nothing();
  CREATE FUNCTION load_parent(data text) RETURNS bigint LANGUAGE sql SET client_min_messages = warning
  RETURN fixedwidth_load(jsonb_build_object('columns', ARRAY[jsonb_build_object('name', 'k', 'length', 1)]),
                         convert_to(replace(data, ' ', E'\n'), 'UTF8'), 'p');
}

teardown
{
  DROP FUNCTION load, load_parent;
  DROP TABLE a, b, versions, p;
  DROP FUNCTION wait_at_gate, nothing;
}

session one
step rebuild_ab { SELECT load('append', 'a1x b1x', 'a', 'b'); }
step upsert_ab { SELECT load('upsert_by_key', 'a1x a2x b1x', 'a', 'b'); }
step swap_ab { SELECT load('swap', 'a1x b1x', 'a', 'b'); }
step version_x { SELECT load('scd2', 'v1x', 'versions'); }
step append_high_low { SELECT load_parent('7 1'); }

session two
step rebuild_ba { SELECT load('append', 'b2y a2y', 'b', 'a'); }
step upsert_ba { SELECT load('upsert_by_key', 'b1y a3y a2y', 'b', 'a'); }
step swap_ba { SELECT load('swap', 'b2y a2y', 'b', 'a'); }
step version_y { SELECT load('scd2', 'v1y', 'versions'); }
step overwrite_low_high { SELECT load('overwrite', 'l2y h8y', 'low', 'high'); }
step take_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT; }
step rollback { ROLLBACK; }
# A session takes its next step only once its load has ended.
step wait { }

session gate
step shut { SELECT pg_advisory_lock(1); }
step open { SELECT pg_advisory_unlock(1); }
step show { SELECT 'a' AS table, * FROM a UNION ALL SELECT 'b', * FROM b ORDER BY 1, 2; }
step show_partitions { SELECT * FROM p ORDER BY k; }
step show_versions { SELECT v, valid_to IS NULL AS current FROM versions ORDER BY valid_from; }

permutation shut rebuild_ab rebuild_ba(rebuild_ab) open wait show
permutation shut upsert_ab upsert_ba(upsert_ab) open wait show
permutation shut swap_ab swap_ba(swap_ab) open wait show
permutation shut swap_ab upsert_ba(swap_ab) open wait show
permutation shut version_x version_y(version_x) open wait show_versions

# The first load holds the later partition, and has yet to reach the earlier one.
permutation shut append_high_low overwrite_low_high(append_high_low) open wait show_partitions

# A snapshot that misses the other load's row must not open a second current one.
permutation take_snapshot version_x version_y rollback show_versions
