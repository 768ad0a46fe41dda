"""The body as a URDF."""
