"""Times how fast a desktop is handed back. docs/benchmarks.md describes the method."""
