"""The sites as arrays, for vectorised and compiled code."""

import numpy as np

from kinodyn.body.segments import INDEX, PARENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.contact.sites.table import ALL_SITES, FEET, HANDS

SITE_SEGMENTS = np.array([INDEX[site.segment] for site in ALL_SITES])
"""For each site, the index of its segment."""

_PARENT_OR_PELVIS = np.maximum(PARENTS, 0)

LIMB_ROOTS = _PARENT_OR_PELVIS[_PARENT_OR_PELVIS[SITE_SEGMENTS]]
"""For each site, the segment two joints nearer the pelvis: a foot's thigh, or a hand's upper arm."""

SPHERES = tuple(sphere for site in ALL_SITES for sphere in site.spheres)
"""The spheres of all sites, in the order of those."""

SPHERE_SITES = np.array([index for index, site in enumerate(ALL_SITES) for _ in site.spheres])
"""For each sphere, the index of its site."""

SPHERE_SEGMENTS = np.array([INDEX[sphere.segment] for sphere in SPHERES])
"""For each sphere, the index of the segment that it is fixed to."""

COVERED_TOWARDS = np.array([INDEX[sphere.covered_towards] if sphere.covered_towards else -1 for sphere in SPHERES])
"""For each sphere, the index of the segment from whose side nothing can touch it, or -1."""

FIRST_SPHERES = np.searchsorted(SPHERE_SITES, np.arange(len(ALL_SITES) + 1))
"""The spheres of site k are those from entry k up to entry k + 1."""


def sphere_centres(
    skeleton: Skeleton, positions: np.ndarray, rotations: np.ndarray, spheres: np.ndarray | slice = slice(None)
) -> np.ndarray:
    """Locate the centres of spheres in n frames.

    Args:
        skeleton: The person's geometry.
        positions: Of the segments' origins in the world, in m, shape (n, 23, 3).
        rotations: Segment to world, shape (n, 23, 3, 3).
        spheres: Indices into `SPHERES`, in any shape. By default all of them.

    Returns:
        The centres in the world, in m, shape (n, *spheres.shape, 3).
    """
    offsets = np.array([sphere.centre(skeleton) for sphere in SPHERES])[spheres]
    segments = SPHERE_SEGMENTS[spheres]
    return positions[:, segments] + (rotations[:, segments] @ offsets[..., None])[..., 0]


def extremity_points(skeleton: Skeleton, positions: np.ndarray, rotations: np.ndarray) -> np.ndarray:
    """Return each foot's heel, ball and tip, and then each hand's wrist, knuckles and fingertip.

    The arguments are those of `sphere_centres`. The result has shape (n, 4, 3, 3).
    """
    first_three = FIRST_SPHERES[[*FEET, *HANDS], None] + np.arange(3)
    return sphere_centres(skeleton, positions, rotations, first_three)


def site_centres(skeleton: Skeleton, positions: np.ndarray, rotations: np.ndarray) -> np.ndarray:
    """Return the point midway between each site's first two spheres, shape (n, sites, 3). See `sphere_centres`."""
    first = FIRST_SPHERES[:-1]
    second = np.minimum(first + 1, FIRST_SPHERES[1:] - 1)
    return sphere_centres(skeleton, positions, rotations, np.column_stack([first, second])).mean(axis=2)
