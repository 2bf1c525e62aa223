"""Real parts for the live tests and the benchmarks. Each is installed on first use, into a shared cache."""
