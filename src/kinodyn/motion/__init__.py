"""Segment poses over time, and how markers and animations become them."""
