"""The features of each contact in a frame where more than the feet carry the body."""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.sites.geometry import LIMB_ROOTS, SITE_SEGMENTS
from kinodyn.contact.touch.cues import palm_of
from kinodyn.motion.spatial import Vector, assign, matrix_times, scaled, subtract, turned_about_z, vector, vector_at
from kinodyn.records import Record

CONTACT_FEATURES = np.dtype(
    [
        ("least_effort_force", float, 3),
        ("from_com", float, 3),  # to the patch
        ("from_limb_root", float, 3),  # the hip or the shoulder
        ("from_palm", float, 3),  # zero unless it is a grasp
        ("normal", float, 3),  # zero if it is a grasp
        ("velocity", float, 3),  # of the site's segment
        ("pelvis_velocity", float, 3),
        ("com_acceleration", float, 3),
        ("impact", float, 3),  # what a sharper filter adds to the required force
    ]
)
"""Vectors in the pelvis's heading frame, in body weights, body heights and m/s, each scaled to about 1."""

LEAST_EFFORT_FACTOR = 2.0
"""The feature `least_effort_force` is that force times this."""

IMPACT_FACTOR = 4.0
"""The feature `impact` is in body weights times this."""

_AT_REST = (0.0, 0.0, 1.0)
_NONE = (0.0, 0.0, 0.0)


@kernel
def fill_features(contact: Record, site: int, posture: Record, sharp_force: Vector, heading: float) -> None:
    """Fill the `features` of a `DESCRIBED_CONTACT` from its other fields.

    Args:
        contact: It touches.
        site: Its index.
        posture: The frame.
        sharp_force: The required force through a sharper filter, in the world, in body weights.
        heading: Of the pelvis, in rad.
    """
    features = contact.features
    point = vector(contact.patch.point)
    rotation = contact.patch.rotation
    is_grasp = math.isinf(contact.patch.bounds[0])
    required_force = vector(posture.required)
    limb_root = vector_at(posture.positions, LIMB_ROOTS[site])
    force = matrix_times(rotation, vector(contact.least_effort))

    _write(features.least_effort_force, force, LEAST_EFFORT_FACTOR, heading)
    _write(features.from_com, subtract(point, vector(posture.com)), 3.0 / posture.height, heading)
    _write(features.from_limb_root, subtract(point, limb_root), 4.0 / posture.height, heading)
    _write(features.from_palm, subtract(point, palm_of(posture, site)) if is_grasp else _NONE, 10.0, heading)
    _write(features.normal, _NONE if is_grasp else vector_at(rotation.T, 2), 1.0, heading)
    _write(features.velocity, vector_at(posture.velocities, SITE_SEGMENTS[site]), 1.0, heading)
    _write(features.pelvis_velocity, vector_at(posture.velocities, 0), 0.5, heading)
    _write(features.com_acceleration, subtract(required_force, _AT_REST), 2.0, heading)
    _write(features.impact, subtract(sharp_force, required_force), IMPACT_FACTOR, heading)


@kernel
def _write(feature: np.ndarray, in_world: Vector, factor: float, heading: float) -> None:
    assign(feature, turned_about_z(scaled(in_world, factor), -heading))
