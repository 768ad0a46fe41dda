"""From labelled markers to a Motion."""
