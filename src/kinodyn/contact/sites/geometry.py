"""The sites as arrays, for vectorised and compiled code."""

from functools import lru_cache

import numpy as np

from kinodyn.body.segments import INDEX, PARENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.contact.sites.table import ALL_SITES

SITE_SEGMENTS = np.array([INDEX[site.segment] for site in ALL_SITES])
"""For each site, the index of its segment."""

_PARENT_OR_PELVIS = np.maximum(PARENTS, 0)

LIMB_ROOTS = _PARENT_OR_PELVIS[_PARENT_OR_PELVIS[SITE_SEGMENTS]]
"""For each site, the segment two joints nearer the pelvis: a foot's thigh, or a hand's upper arm."""

SKIN_DEPTHS = np.array([site.skin_depth for site in ALL_SITES])
"""For each site, the distance from its points to its skin, in body heights."""


@lru_cache(maxsize=8)
def point_table(skeleton: Skeleton) -> tuple[np.ndarray, np.ndarray]:
    """Return the segment of each site's points, shape (sites, 3), and their offsets in it, shape (sites, 3, 3)."""
    points = [site.points(skeleton) for site in ALL_SITES]
    segments = np.array([[INDEX[point.segment] for point in site] for site in points])
    offsets = np.array([[point.offset for point in site] for site in points])
    return segments, offsets


def site_points(skeleton: Skeleton, positions: np.ndarray, rotations: np.ndarray) -> np.ndarray:
    """Locate the three points of each site.

    Args:
        skeleton: The person's geometry.
        positions: Of the segments' origins in the world, in m, shape (n, 23, 3).
        rotations: Segment to world, shape (n, 23, 3, 3).

    Returns:
        The points in the world, back to front, in m, shape (n, sites, 3, 3).
    """
    segments, offsets = point_table(skeleton)
    return positions[:, segments] + np.einsum("nspij,spj->nspi", rotations[:, segments], offsets)


def site_centres(skeleton: Skeleton, positions: np.ndarray, rotations: np.ndarray) -> np.ndarray:
    """Return the point midway between each site's back and middle, shape (n, sites, 3). See `site_points`."""
    return site_points(skeleton, positions, rotations)[:, :, :2].mean(axis=2)
