"""Studies and benchmarks, each run by one command."""
