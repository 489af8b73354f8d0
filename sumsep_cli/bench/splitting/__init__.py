"""Which rows each run trains and tests on, and how they are prepared."""
