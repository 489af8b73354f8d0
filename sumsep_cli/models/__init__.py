"""Learning only: bases, losses, penalties, solvers, estimators and model files."""

from sumsep_cli.models.old_pickles import provide_old_modules

provide_old_modules()
