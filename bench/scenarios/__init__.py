"""Each module here is a scenario: its docstring says what it measures, and `run(bench)` does it."""
