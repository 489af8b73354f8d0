"""The classifiers that can be compared, their grids, and selection from a grid."""
