"""The rows of the anthropometric tables, scaled to a skeleton and laid on its segments.

The tables have fewer parts than the skeleton. The abdomen, the thorax and the head with the neck are
each halved between two segments; shoulders and toes are massless.
"""

from typing import NamedTuple

import numpy as np

from kinodyn.body.dumas import DUMAS, Sex
from kinodyn.body.segments import INDEX, MIRROR, OPPOSITE, SEGMENTS
from kinodyn.body.skeleton import Skeleton

# Rotations from the tables' ISB axes to a segment's axes in the T-pose, for the right side.
_UPRIGHT = np.array([[1.0, 0.0, 0.0], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]])
_ARM_OUT = np.eye(3)
_PALM_DOWN = np.array([[0.0, 0.0, 1.0], [0.0, 1.0, 0.0], [-1.0, 0.0, 0.0]])

# The tables measure a hand to the heads of its metacarpals, and a foot to those of its metatarsals.
_HAND_LENGTH = 0.425  # of wrist to fingertip
_FOOT_LENGTH = 0.9  # of ankle to toe joint


class SegmentInertias(NamedTuple):
    """The mass properties of the 23 segments.

    Attributes:
        masses: In kg, shape (23,).
        coms: Each segment's centre of mass in its own frame, in m, shape (23, 3).
        inertias: About those centres, in the segments' axes, in kg m^2, shape (23, 3, 3).
    """

    masses: np.ndarray
    coms: np.ndarray
    inertias: np.ndarray


class _Part(NamedTuple):
    """Where a row of the tables lies on the skeleton.

    Attributes:
        name: The row's.
        segments: Those that share its mass equally.
        origin: The segment from whose origin the row measures its centre of mass.
        length: In m.
        table_to_segment: The rotation between their axes.
    """

    name: str
    segments: tuple[str, ...]
    origin: str
    length: float
    table_to_segment: np.ndarray


def segment_inertias(skeleton: Skeleton, sex: Sex | None) -> SegmentInertias:
    """Return the mass properties of a symmetric body of about 100 kg, for the caller to scale.

    Args:
        skeleton: Gives the parts' lengths.
        sex: Whose table to use, or None for the mean of both.
    """
    sexes = [sex] if sex else list(DUMAS)
    bodies = [_symmetric(_trunk_and_right_limbs(skeleton, each)) for each in sexes]
    return SegmentInertias(
        masses=np.mean([body.masses for body in bodies], axis=0),
        coms=np.mean([body.coms for body in bodies], axis=0),
        inertias=np.mean([body.inertias for body in bodies], axis=0),
    )


def _parts(skeleton: Skeleton) -> list[_Part]:
    # `Skeleton.length` measures up to a segment's origin, so each part takes it from the next segment.
    length = skeleton.length
    head_length = float(np.linalg.norm(skeleton.head_top))
    hand_length = float(np.linalg.norm(skeleton.fingertip))
    return [
        _Part("pelvis", ("pelvis",), "l5", length("l5"), _UPRIGHT),
        _Part("abdomen", ("l5", "l3"), "t12", length("l3") + length("t12"), _UPRIGHT),
        _Part("thorax", ("t12", "t8"), "neck", length("t8") + length("neck"), _UPRIGHT),
        _Part("head_neck", ("neck", "head"), "neck", length("head") + head_length, _UPRIGHT),
        _limb_part("upper_arm", "right_upper_arm", length("right_forearm"), _ARM_OUT),
        _limb_part("forearm", "right_forearm", length("right_hand"), _PALM_DOWN),
        _limb_part("hand", "right_hand", _HAND_LENGTH * hand_length, _PALM_DOWN),
        _limb_part("thigh", "right_upper_leg", length("right_lower_leg"), _UPRIGHT),
        _limb_part("shank", "right_lower_leg", length("right_foot"), _UPRIGHT),
        _limb_part("foot", "right_foot", _FOOT_LENGTH * length("right_toe"), _UPRIGHT),
    ]


def _limb_part(name: str, segment: str, length: float, table_to_segment: np.ndarray) -> _Part:
    """A part of a limb is a single segment, and is measured from that segment's own origin."""
    return _Part(name, (segment,), segment, length, table_to_segment)


def _trunk_and_right_limbs(skeleton: Skeleton, sex: Sex) -> SegmentInertias:
    """Lay one table on the skeleton. The left limbs stay massless."""
    masses = np.zeros(len(SEGMENTS))
    coms = np.zeros((len(SEGMENTS), 3))
    inertias = np.zeros((len(SEGMENTS), 3, 3))
    origins_in_t_pose = skeleton.t_pose
    for part in _parts(skeleton):
        row = DUMAS[sex][part.name]
        rotation = part.table_to_segment
        com_from_origin = part.length * rotation @ row.com / 100.0
        com_in_t_pose = origins_in_t_pose[INDEX[part.origin]] + com_from_origin
        mass = row.mass / len(part.segments)
        for segment in part.segments:
            index = INDEX[segment]
            masses[index] = mass
            coms[index] = com_in_t_pose - origins_in_t_pose[index]
            inertias[index] = mass * part.length**2 * rotation @ row.tensor @ rotation.T
    return SegmentInertias(masses, coms, inertias)


def _symmetric(one_sided: SegmentInertias) -> SegmentInertias:
    """Copy the right limbs to the left, and average each central segment with its own reflection."""
    masses, coms, inertias = one_sided
    mirrored_masses = masses[OPPOSITE]
    mirrored_coms = MIRROR * coms[OPPOSITE]
    mirrored_inertias = np.outer(MIRROR, MIRROR) * inertias[OPPOSITE]

    is_central = np.arange(len(SEGMENTS)) == OPPOSITE
    share = np.where(is_central, 0.5, 1.0)
    return SegmentInertias(
        masses=share * (masses + mirrored_masses),
        coms=share[:, None] * (coms + mirrored_coms),
        inertias=share[:, None, None] * (inertias + mirrored_inertias),
    )
