"""Contact forces from many recordings."""
