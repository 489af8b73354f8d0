"""Terms that all classes share, and the stochastic solver that fits them."""
