"""Fitting a method on some rows and scoring it on others, for every command."""
