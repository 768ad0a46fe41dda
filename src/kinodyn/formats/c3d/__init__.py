"""C3D files: markers and force plates."""
