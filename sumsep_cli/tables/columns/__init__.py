"""What a column means, in files and frames alike.

Either becomes Arrow columns (`arrow`, `values`). `typer` gives each one of the `kinds`, which read
the spellings in `numerals`, `dates`, `clocks` and `categories`. A model keeps a `column` for each.
"""
