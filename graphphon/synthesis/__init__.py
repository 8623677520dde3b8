"""A seeded source-filter synthesiser, for the demo, the tests and the benchmarks."""
