"""A package, so that benchmarks can use its parts where a dependency has installed a `tests` of its own."""
