"""What a column means, in files and frames alike: ids, dates, and the spellings of a category."""
