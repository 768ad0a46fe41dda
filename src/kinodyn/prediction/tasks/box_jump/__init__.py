"""Jumping on a box: Example 2 of Bataineh et al."""
