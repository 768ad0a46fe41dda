"""The instants at which frames were captured, from stamps that may have been taken when they arrived."""

import numpy as np


def capture_times(stamps: np.ndarray) -> np.ndarray:
    """Return when each frame of a recording was captured, in s after the first one's stamp.

    Args:
        stamps: In ns, as integers that do not fall, shape (n,).
    """
    return (stamps - stamps[0]) / 1e9
