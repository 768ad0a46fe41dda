import numpy as np
import pytest

from kinodyn.motion.markers.landmarks import identify
from kinodyn.motion.markers.markers import Markers

ON_EACH_SIDE = ("ASI", "PSI", "THI", "KNE", "TIB", "ANK", "HEE", "TOE", "MT5", "SHO", "ELB", "WRA", "WRB", "FHD", "BHD")
GAIT_LABELS = ("C7", "T10", "CLAV", "STRN", *(side + name for side in "RL" for name in ON_EACH_SIDE))


@pytest.fixture(scope="session")
def wear_markers():
    """Stick a gait lab's markers on a motion, each on its landmark unless `shifts` moves it, in m."""

    def wear(motion, labels=GAIT_LABELS, shifts=None):
        rotations = motion.rotations()
        points = np.empty((len(motion), len(labels), 3))
        for column, landmark in identify(labels).items():
            place = landmark.position + (shifts or {}).get(labels[column], 0.0)
            points[:, column] = motion.positions[:, landmark.segment] + rotations[:, landmark.segment] @ place
        return Markers(motion.time, labels, points, unit=1.0)

    return wear


@pytest.fixture(scope="session")
def walking(stroll):
    """A little more than one stride of the stroll."""
    return stroll.motion[100:240]
