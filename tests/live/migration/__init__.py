"""What the tests and the benchmark of `migrate` share."""
