"""Meshes as surfaces: reading their files, matching them to a motion, and thinning them for drawing."""
