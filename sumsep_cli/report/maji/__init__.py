"""The exhibits and claims of Maji's paper."""
