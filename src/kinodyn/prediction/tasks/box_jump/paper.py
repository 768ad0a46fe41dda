"""The jumping cases of Bataineh et al., in m: the training grid of Table 3, and the test cases of Table 4."""

import numpy as np

_BOX_HEIGHTS = np.linspace(0.5, 1.0, 11)
# The smallest and the largest person each jump on every box.
_LINK_RANGES = {
    "spine_to_hip": (0.078, 0.09),
    "hip_to_knee": (0.38, 0.43),
    "knee_to_ankle": (0.39, 0.39),
    "ankle_to_ball": (0.09, 0.12),
}

TRAINING_GRID = {
    "box_height": np.concatenate([_BOX_HEIGHTS, _BOX_HEIGHTS]),
    **{link: np.repeat(lengths, len(_BOX_HEIGHTS)) for link, lengths in _LINK_RANGES.items()},
}

TEST_CASES = {
    "box_height": np.array([0.68, 0.92]),  # the table says cm
    "spine_to_hip": np.array([0.082, 0.088]),
    "hip_to_knee": np.array([0.40, 0.42]),
    "knee_to_ankle": np.array([0.39, 0.39]),
    "ankle_to_ball": np.array([0.10, 0.11]),
}
