"""What a fitted model does with each column and each row."""
