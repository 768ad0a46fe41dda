"""Which sites touch what, by how near they are and whether the motion needs them. Start at `finder.py`."""
