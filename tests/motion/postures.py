"""People who hold still on the floor at Z = 0 and face along X, built from the angles of their segments."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX, SEGMENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.motion.motion import Motion

# How far the skin lies from a joint, in m. The toe's joint is taken at the sole.
FLESH = {
    "pelvis": 0.09,
    "t8": 0.1,
    "upper_arm": 0.07,
    "lower_leg": 0.05,
    "forearm": 0.04,
    "hand": 0.025,
    "foot": 0.06,
    "toe": 0.02,
}


class Posture(NamedTuple):
    """Pitches in degrees from standing with the arms hanging; a positive one bows. Both `supports` touch."""

    supports: tuple[str, str]
    trunk: float
    thigh: float
    shank: float
    foot: float
    upper_arm: float
    forearm: float
    nod: float = 0.0


POSTURES = {
    "plank": Posture(("hand", "toe"), 72, 72, 72, 70, 0, 0),
    "forearm plank": Posture(("forearm", "toe"), 84, 84, 84, 75, 0, -90),
    "all fours": Posture(("hand", "lower_leg"), 80, 0, 92, 160, 0, 0),
    "downward dog": Posture(("hand", "toe"), 135, 35, 35, 20, -45, -45),
    "kneeling": Posture(("lower_leg", "toe"), 0, -5, 100, 95, 0, 0),
    "supine": Posture(("t8", "pelvis"), -90, -85, -90, -60, -78, -87),
    "supine with bent knees": Posture(("t8", "pelvis"), -90, -135, -48, 0, -78, -87),
    "prone": Posture(("t8", "pelvis"), 90, 85, 92, 165, 78, 87),
    "long sitting": Posture(("pelvis", "foot"), -20, -86, -88, -70, 20, 20),
    "bridge": Posture(("upper_arm", "toe"), -115, -108, -15, 0, -85, -87, nod=45),
}


def hold(name, frames=30):
    """Return one second of a posture, for a person of 1.75 m."""
    posture = POSTURES[name]
    skeleton = Skeleton.from_height(1.75)

    def underside(tilt, part):
        origins = skeleton.positions(np.zeros(3), _rotations(posture, tilt).as_matrix())
        return origins[INDEX.get(part, INDEX.get(f"left_{part}")), 2] - FLESH[part]

    one, other = posture.supports
    tilt = brentq(lambda tilt: underside(tilt, one) - underside(tilt, other), -25.0, 25.0)
    rotations = _rotations(posture, tilt)
    origins = skeleton.positions(np.array([2.0, 3.0, -underside(tilt, one)]), rotations.as_matrix())
    return Motion(
        time=np.arange(frames) / 30.0,
        positions=np.tile(origins, (frames, 1, 1)),
        orientations=np.tile(rotations.as_quat(), (frames, 1, 1)),
        skeleton=skeleton,
    )


def _rotations(posture, tilt):
    """Each segment's orientation. The hands go on along the forearms, as they do where nothing shows them."""
    pitches = {"upper_leg": posture.thigh, "lower_leg": posture.shank, "foot": posture.foot, "toe": posture.foot}
    pitches["neck"] = pitches["head"] = posture.trunk + posture.nod
    arms = {"upper_arm": posture.upper_arm, "forearm": posture.forearm, "hand": posture.forearm}
    angles = []
    for segment in SEGMENTS:
        part = segment.removeprefix("left_").removeprefix("right_")
        lowering = (part in arms) * (90.0 if segment.startswith("right") else -90.0)
        angles.append([lowering, (pitches | arms).get(part, posture.trunk) + tilt, 0.0])
    return Rotation.from_euler("xyz", angles, degrees=True)
