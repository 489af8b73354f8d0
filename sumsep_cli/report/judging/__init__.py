"""What `fit` and `evaluate` show of one model: measures, and curves."""
