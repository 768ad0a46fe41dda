"""Scripted motions on the floor, in which shins, forearms or the trunk touch."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import brentq

from kinodyn.body.segments import INDEX
from kinodyn.body.skeleton import Skeleton
from kinodyn.contact.forces import SITES
from kinodyn.contact.scene import Scene
from kinodyn.contact.sites.geometry import FIRST_SPHERES, SPHERES, sphere_centres
from kinodyn.synthetic.multi_contact.scripts import (
    ALWAYS,
    ARM,
    NEVER,
    PALM,
    TRUNK,
    TUCKED,
    Draw,
    Script,
    ankle_over_tucked_toes,
    both,
    inclined,
)
from kinodyn.synthetic.posing import KeyPose, blend, pose

_X, _Y, _Z = np.eye(3)
_PALMS_DOWN = {"fingers": np.array([_X, _X]), "knuckles": np.array([_Z, _Z])}
_HEELS_TUCKED = np.full(2, TUCKED)
_KEY_TIME = 1.1  # s from one key pose to the next


def kneel(skeleton: Skeleton, draw: Draw, used: np.ndarray) -> Script:
    """Kneel upright on tucked toes, and sink part of the way back towards the heels."""
    height = skeleton.height

    def kneeling(back: float) -> KeyPose:
        def at(pelvis_height: float) -> KeyPose:
            pelvis = pelvis_height * _Z - back * height * _X
            wrists = both(pelvis + height * (TRUNK - 0.97 * ARM) * _Z, 0.13 * height)
            return KeyPose(pelvis, _ankles_behind_knees(skeleton), wrists, heel_lift=_HEELS_TUCKED)

        return _lowered(skeleton, at, "left_shin", 0.15 * height, 0.33 * height)

    return _on_the_floor([kneeling(back) for back in (0.02, 0.02, draw(0.06, 0.1), 0.02)], "foot", "shin")


def all_fours(skeleton: Skeleton, draw: Draw, used: np.ndarray) -> Script:
    """Rock forwards and back on hands, knees and tucked toes."""
    height = skeleton.height
    wrists = both(height * (draw(0.26, 0.3) * _X + PALM * _Z), draw(0.11, 0.14) * height)

    def rocked(forwards: float) -> KeyPose:
        def at(pelvis_height: float) -> KeyPose:
            pelvis = pelvis_height * _Z + forwards * height * _X
            pitch = np.full(2, np.arccos((0.92 * ARM * height - pelvis_height) / (TRUNK * height)))
            return KeyPose(pelvis, _ankles_behind_knees(skeleton), wrists, pitch, _HEELS_TUCKED, **_PALMS_DOWN)

        return _lowered(skeleton, at, "left_shin", 0.15 * height, 0.33 * height)

    shifts = (0.0, 0.0, draw(0.03, 0.06), draw(-0.05, -0.02), 0.0)
    return _on_the_floor([rocked(forwards) for forwards in shifts], "foot", "hand", "shin")


def forearm_plank(skeleton: Skeleton, draw: Draw, used: np.ndarray) -> Script:
    """Hold a plank on the elbows."""
    height = skeleton.height
    ankle = ankle_over_tucked_toes(skeleton)
    leg = 0.995 * skeleton.leg_length
    forearm = np.linalg.norm(skeleton.offsets[INDEX["left_hand"]])
    wrists = both((leg + TRUNK * height + draw(0.8, 0.9) * forearm) * _X + PALM * height * _Z, 0.06 * height)

    def at(angle: float) -> KeyPose:
        pelvis = ankle + leg * inclined(angle)
        return KeyPose(pelvis, both(ankle, 0.05 * height), wrists, np.full(2, angle), _HEELS_TUCKED, **_PALMS_DOWN)

    held = _lowered(skeleton, at, "left_forearm", 1.35, 1.55)
    return _on_the_floor([held, held], "foot", "forearm")


def lie(skeleton: Skeleton, draw: Draw, used: np.ndarray) -> Script:
    """Lie on the back, with the arms at the sides."""
    height = skeleton.height
    supine = np.full(2, -np.pi / 2.0)
    ankles = both(0.995 * skeleton.leg_length * _X - skeleton.heel[0] * _Z, draw(0.05, 0.08) * height)
    wrists = both(height * ((0.98 * ARM - TRUNK) * _X + PALM * _Z), 0.15 * height)

    def at(pelvis_height: float) -> KeyPose:
        return KeyPose(pelvis_height * _Z, ankles, wrists, supine, heel_lift=supine, **_PALMS_DOWN)

    lying = _lowered(skeleton, at, "seat", 0.0, 0.15 * height)
    return _on_the_floor([lying, lying], "foot", "seat", "trunk", "head")


def _ankles_behind_knees(skeleton: Skeleton) -> np.ndarray:
    """Return the ankles of a person who kneels near the origin."""
    shank = np.linalg.norm(skeleton.offsets[INDEX["left_foot"]])
    return both(ankle_over_tucked_toes(skeleton) - 0.97 * shank * _X, 0.05 * skeleton.height)


def _lowered(skeleton: Skeleton, posed_at: Callable[[float], KeyPose], site: str, low: float, high: float) -> KeyPose:
    """Return the pose, for a value between `low` and `high`, in which a site's first sphere touches the floor."""
    sphere = FIRST_SPHERES[SITES.index(site)]
    instant = np.zeros(1)

    def clearance(value: float) -> float:
        motion = pose(skeleton, instant, blend([(0.0, posed_at(value))], instant))
        centres = sphere_centres(skeleton, motion.positions, motion.rotations())
        return centres[0, sphere, 2] - skeleton.height * SPHERES[sphere].radius

    return posed_at(brentq(clearance, low, high))


def _on_the_floor(poses: list[KeyPose], *parts: str) -> Script:
    """Pass through some poses while the sites whose names end in `parts` touch."""
    keys = [(_KEY_TIME * count, each) for count, each in enumerate(poses)]
    return Script(keys, Scene(), [ALWAYS if name.endswith(parts) else NEVER for name in SITES])


FLOOR_SCRIPTS = {"kneel": kneel, "all-fours": all_fours, "forearm-plank": forearm_plank, "lie": lie}
