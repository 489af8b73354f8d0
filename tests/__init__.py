"""Also a package, so that the benchmarks can use its database servers."""
