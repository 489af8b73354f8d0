"""Learning only: bases, losses, penalties, solvers, estimators and model files."""
