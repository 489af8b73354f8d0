"""The search behind the self-tuning estimators: its recipes, column screening and blending."""

from functools import partial

from sumsep_cli.old_pickles import moved_class

__getattr__ = partial(moved_class, __name__)  # old pickles look for the classifier here
