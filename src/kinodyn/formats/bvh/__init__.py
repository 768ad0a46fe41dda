"""BVH animation files: a HIERARCHY of joints, then a MOTION section with a row of channels for each frame."""
