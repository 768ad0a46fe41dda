import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from kinodyn import Body, ContactForces, Motion, Skeleton
from kinodyn.body.segments import INDEX

BODY = Body.from_skeleton(Skeleton.from_height(1.75), 70.0)


class Clip:
    """Two seconds of a still T-pose at 100 Hz in which nothing touches, for a test to change."""

    weight = BODY.weight

    def __init__(self, names=("left_foot", "right_foot", "left_hand", "right_hand")):
        time = np.arange(200) / 100.0
        positions = np.tile(BODY.skeleton.t_pose, (len(time), 1, 1))
        orientations = np.tile([0.0, 0.0, 0.0, 1.0], (len(time), 23, 1))
        self.motion = Motion(time, positions, orientations, BODY.skeleton)
        self.forces = ContactForces.unknown(time, names)
        for field in (self.forces.in_contact, self.forces.force, self.forces.moment, self.forces.residual):
            field[:] = 0.0

    def press(self, name, frames=slice(None), *, force=BODY.weight, ahead=0.0):
        """Push a contact upwards, at a point of the floor `ahead` m in front of the ankles."""
        contact = self.forces.names.index(name)
        self.forces.in_contact[frames, contact] = 1.0
        self.forces.force[frames, contact, 2] = force
        self.forces.cop[frames, contact] = [ahead, 0.0, 0.0]

    def pitch(self, foot, toes_up_deg, frames=slice(None)):
        turn = Rotation.from_euler("y", -toes_up_deg, degrees=True)
        self.motion.orientations[frames, INDEX[foot]] = turn.as_quat()


@pytest.fixture
def make_clip():
    return Clip


@pytest.fixture
def clip():
    return Clip()
