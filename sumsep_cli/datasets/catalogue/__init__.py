"""The named data sets: their entries, generators, downloads and recipes."""
