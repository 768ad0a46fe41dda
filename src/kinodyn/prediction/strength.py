"""Torque limits of a fit young adult. docs/prediction.md lists the sources.

Every figure is a peak isometric torque divided by body weight times height. The limits do not
depend on a joint's angle or speed.
"""

import numpy as np

from kinodyn.body.hinges import both_sides

_GYMNAST = 69.6 * 9.81 * 1.732  # weight times height of the whole-body set's subject, in N m
_MAN = 1.0 / _GYMNAST  # for men's figures that were published without their size
_ARM = 0.86 / _GYMNAST  # young men's hips and knees have 0.86 of the gymnast's strength
_WOMENS_ARMS = 0.74  # 56 % of men's torque, from about three quarters of their weight times height
_ECCENTRIC = 1.1  # the least that any joint of the whole-body set gains when it resists a stretch


def _table(male: bool) -> np.ndarray:
    """Towards the negative, then the positive angle of the right side's hinge."""
    arm = _ARM * (1.0 if male else _WOMENS_ARMS)
    trunk = {"y": (275 * _ARM, 212 * _ARM), "z": (80 * _ARM,) * 2, "x": (160 * _ARM,) * 2}
    neck = {"y": (51 * _MAN, 30 * _MAN), "z": (13 * _MAN,) * 2, "x": (32 * _MAN,) * 2}
    peaks = {
        **{f"{j}_{a}": peak for j in ("l5_s1", "l4_l3", "l1_t12", "t9_t8") for a, peak in trunk.items()},
        **{f"{j}_{a}": peak for j in ("t1_c7", "c1_head") for a, peak in neck.items()},
        "t4_shoulder_z": (128 * arm, 128 * arm),
        "t4_shoulder_x": (128 * arm, 128 * arm),
        "shoulder_y": (91 * arm, 127 * arm),
        "shoulder_z": (44 * arm, 51 * arm),
        "shoulder_x": (95 * arm, 128 * arm),
        "elbow_z": (70 * arm, 101 * arm),
        "elbow_y": (14 * arm, 13 * arm),
        "wrist_z": (31 * arm, 24 * arm),
        "wrist_x": (16 * arm, 39 * arm),
        "hip_y": (0.113, 0.161) if male else (0.127, 0.181),
        "hip_z": (0.04, 0.04),
        "hip_x": (0.125, 0.125),
        "knee_y": (0.163, 0.087) if male else (0.159, 0.080),
        "ankle_y": (0.033 if male else 0.027, 0.095 + 1.5 * 0.022),
        "ankle_x": (0.016, 0.027),
        "ball_foot_y": (14.2 * _MAN, 14.2 * _MAN),
    }
    return _ECCENTRIC * both_sides({name: (-down, up) for name, (down, up) in peaks.items()})


_FEMALE, _MALE = _table(False), _table(True)


def torque_limits(weight: float, height: float, male: float) -> np.ndarray:
    """Return each hinge's lowest and highest torque in N m, shape (2, 49).

    Args:
        weight: The person's own, in N.
        height: In m.
        male: 0 for a woman, 1 for a man, 0.5 for their mean.
    """
    return weight * height * (_FEMALE + male * (_MALE - _FEMALE))
