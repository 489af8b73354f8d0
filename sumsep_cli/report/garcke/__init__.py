"""The exhibits and claims of Garcke's paper."""
