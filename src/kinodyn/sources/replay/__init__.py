"""A recording, played as if it were being captured."""
