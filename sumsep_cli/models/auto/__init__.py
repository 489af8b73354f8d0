"""The self-tuning classifier: its recipes, column screening and blending."""
