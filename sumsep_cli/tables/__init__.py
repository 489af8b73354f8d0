"""Users' files and frames, as typed columns."""
