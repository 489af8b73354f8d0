"""The methods that can be compared, and their grids."""
