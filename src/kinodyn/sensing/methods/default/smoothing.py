"""Smoothing the feet's forces over a whole recording.

The network learnt from plates that were low-passed at 15 Hz. Whatever it answers above that is the capture's noise.
"""

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.motion.derivatives import derivatives
from kinodyn.motion.spatial import assign, turned_about_z, vector

_NO_FORCE = (0.0, 0.0, 0.0)


@kernel
def smooth_forces(time: np.ndarray, states: np.ndarray, feet: np.ndarray, width: float) -> None:
    """Low-pass each foot's force in place. A foot that has none, or that would pull, gets none.

    Args:
        time: In s, shape (n,).
        states: Each a `CENTROIDAL_STATE`, shape (n,).
        feet: Each a `FOOT_PRIOR`, shape (n, 2).
        width: Of the window under which a cubic is fitted, in s. Unlike an average, that keeps the peaks.
    """
    in_world = np.empty((len(time), 2, 3))
    for row, foot in np.ndindex(feet.shape):
        assign(in_world[row, foot], turned_about_z(vector(feet[row, foot]["force"]), states[row].heading))
    fits = derivatives(time, in_world.reshape(len(time), -1), time, width)
    for row, foot in np.ndindex(feet.shape):
        force = feet[row, foot]["force"]
        smoothed = turned_about_z(vector(fits[row, 0, 3 * foot :]), -states[row].heading)
        assign(force, smoothed if min(force[2], smoothed[2]) > 0.0 else _NO_FORCE)
