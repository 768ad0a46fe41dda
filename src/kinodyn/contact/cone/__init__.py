"""The cone program that makes wrenches physical, and its two solvers."""
