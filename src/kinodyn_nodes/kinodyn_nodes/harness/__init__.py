"""Starts the nodes as real processes and talks to them, for the tests, the benchmarks and the demo."""
