"""What is to be predicted, how its rows are dealt, and how predictions are scored.

`auto` tunes itself with these, and `evaluation` judges every method with them.
"""
