"""The clock of sensing. Networks step at 100 Hz from the start of a stretch, whatever the capture's rate."""

import math

import numpy as np

PERIOD = 0.01
"""The time from one step of a network to the next, in s."""

LOOK_AHEAD = 0.05
"""How far past a frame a live estimate looks, in s."""

LONGEST_GAP = 0.15
"""Poses further apart than this, in s, belong to separate stretches of motion."""

TICK = 1e-5
"""Times closer than this, in s, are the same instant. Files round their frame times."""


def steps_until(elapsed: float) -> int:
    """Count the steps up to and including the first that is at least `elapsed` s into a stretch."""
    return math.ceil((elapsed - TICK) / PERIOD) + 1


def live_horizons(time: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Find how far each step sees in a live stream: as far as the first frame that needs it may.

    Args:
        time: Of the frames, in s, shape (n,).
        steps: The times of the steps, in s, shape (m,).
    """
    first_frames = np.searchsorted(time, steps - PERIOD + TICK)
    return time[np.minimum(first_frames, len(time) - 1)] + LOOK_AHEAD
