"""From animation skeletons, joint positions and SMPL parameters to a Motion."""
