"""Keeping the horizontal impulse true to the motion.

From instant to instant the network's horizontal force is better than the noisy one that the motion
requires. Over half a second the noise averages out, while the network's bias does not.
"""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.forces import Flag
from kinodyn.sensing.decode import FORCE
from kinodyn.sensing.features import FORCES, HEADING

REACH = 1.0
"""Beyond this many seconds, a frame has no say in another's correction."""

_BOTH_WAYS, _BEHIND = (0.15, 0.8), (0.15, 0.4)  # each the time constant in s, and the share that is made up
_LEAST_IMPULSE = 0.05  # body weights times s
_ONE_SIDED = int(Flag.ONE_SIDED)


def no_past() -> np.ndarray:
    """Return the memory before any frame: a time, and the sums of the lacking force, x and y, and of the load."""
    return np.array([math.inf, 0.0, 0.0, 0.0])


def keep_impulse(time: np.ndarray, flags: np.ndarray, contexts: np.ndarray, priors: np.ndarray) -> None:
    """Correct the feet's priors in place, from the frames before and after each."""
    sums, backwards = np.zeros((len(time), 3)), slice(None, None, -1)
    _add_up(time, flags, contexts, priors, _BOTH_WAYS[0], no_past(), sums)
    _add_up(
        -time[backwards],
        flags[backwards],
        contexts[backwards],
        priors[backwards],
        _BOTH_WAYS[0],
        no_past(),
        sums[backwards],
    )
    _make_up(contexts, priors, sums, _BOTH_WAYS[1])


@kernel
def keep_impulse_live(time: float, flags: int, contexts: np.ndarray, priors: np.ndarray, memory: np.ndarray) -> None:
    """Correct one frame's priors in place, from `memory`, which advances."""
    sums = np.zeros((1, 3))
    _add_up(np.full(1, time), np.full(1, flags), contexts, priors, _BEHIND[0], memory, sums)
    _make_up(contexts, priors, sums, _BEHIND[1])


@kernel
def _add_up(
    time: np.ndarray,
    flags: np.ndarray,
    contexts: np.ndarray,
    priors: np.ndarray,
    span: float,
    memory: np.ndarray,
    sums: np.ndarray,
) -> None:
    for row in range(len(time)):
        step = max(time[row] - memory[0], 0.0)
        memory[0], kept, weight = time[row], math.exp(-step / span), 0.0 if flags[row] & _ONE_SIDED else step
        x = contexts[row, FORCES + 3] - priors[row, 0, FORCE] - priors[row, 1, FORCE]
        y = contexts[row, FORCES + 4] - priors[row, 0, FORCE + 1] - priors[row, 1, FORCE + 1]
        cos, sin = math.cos(contexts[row, HEADING]), math.sin(contexts[row, HEADING])
        load = priors[row, 0, FORCE + 2] + priors[row, 1, FORCE + 2]
        for axis, value in enumerate((cos * x - sin * y, sin * x + cos * y, load)):
            sums[row, axis] += kept * memory[1 + axis] + 0.5 * weight * value
            memory[1 + axis] = kept * memory[1 + axis] + weight * value


@kernel
def _make_up(contexts: np.ndarray, priors: np.ndarray, sums: np.ndarray, gain: float) -> None:
    for row in range(len(sums)):
        cos, sin = math.cos(contexts[row, HEADING]), math.sin(contexts[row, HEADING])
        for foot in range(2):
            share = gain * priors[row, foot, FORCE + 2] / (sums[row, 2] + _LEAST_IMPULSE)
            priors[row, foot, FORCE] += share * (cos * sums[row, 0] + sin * sums[row, 1])
            priors[row, foot, FORCE + 1] += share * (cos * sums[row, 1] - sin * sums[row, 0])
