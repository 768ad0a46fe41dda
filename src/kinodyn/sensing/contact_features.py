"""The features of each contact in a frame where more than the feet carry the body."""

from collections.abc import Sequence

import numpy as np

from kinodyn.contact.patch import Patch
from kinodyn.contact.rules.posture import Posture
from kinodyn.contact.sites.geometry import LIMB_ROOTS, SITE_SEGMENTS
from kinodyn.dynamics.momentum import AT_REST
from kinodyn.records import as_numbers, as_records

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


def heading_to_world(heading: float) -> np.ndarray:
    """Return the rotation about Z by a heading in rad, shape (3, 3)."""
    cos = np.cos(heading)
    sin = np.sin(heading)
    return np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]])


def contact_features(
    posture: Posture, sharp_force: np.ndarray, patches: Sequence[Patch], least_effort: np.ndarray
) -> np.ndarray:
    """Return the `CONTACT_FEATURES` of k contacts, shape (k,).

    Args:
        posture: The frame.
        sharp_force: The required force through a sharper filter, in the world, in body weights, shape (3,).
        patches: The contacts.
        least_effort: Their wrenches of least effort, in their own frames, in body weights, shape (k, 6).
    """
    required_force = posture.wrench[:3]
    in_world = np.zeros(len(patches), CONTACT_FEATURES)
    in_world["pelvis_velocity"] = 0.5 * posture.velocities[0]
    in_world["com_acceleration"] = 2.0 * (required_force - AT_REST)
    in_world["impact"] = 4.0 * (sharp_force - required_force)
    for features, patch, wrench in zip(in_world, patches, least_effort, strict=True):
        limb_root = posture.positions[LIMB_ROOTS[patch.site]]
        features["least_effort_force"] = LEAST_EFFORT_FACTOR * patch.rotation @ wrench[:3]
        features["from_com"] = 3.0 * (patch.point - posture.com) / posture.height
        features["from_limb_root"] = 4.0 * (patch.point - limb_root) / posture.height
        features["velocity"] = posture.velocities[SITE_SEGMENTS[patch.site]]
        if patch.is_grasp:
            _, knuckles, _ = posture.points[patch.site]
            features["from_palm"] = 10.0 * (patch.point - knuckles)
        else:
            features["normal"] = patch.normal
    vectors = as_numbers(in_world).reshape(len(patches), -1, 3) @ heading_to_world(posture.heading)
    return as_records(vectors.reshape(len(patches), -1), CONTACT_FEATURES)
