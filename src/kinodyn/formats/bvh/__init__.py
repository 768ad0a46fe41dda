"""BVH animation files."""
