"""The benchmark of fixedwidth: run it with scripts/bench."""
