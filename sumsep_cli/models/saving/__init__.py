"""Writing a fitted model to a file, and reading it back."""
