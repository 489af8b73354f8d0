"""The compiled inner loops of the models, and how they are compiled."""
