"""Each site's own frame, in which robots' software expects its wrench.

It is fixed to the site's segment and has that segment's axes. Its origin is the site's centre in the T-pose: on
the sole midway between heel and ball, or in the palm midway between wrist and knuckles.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import SEGMENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.contact.sites.geometry import SITE_SEGMENTS, site_centres


def origins_in_segments(skeleton: Skeleton) -> np.ndarray:
    """Return the origin of each site's frame in its segment's frame, in m, shape (k, 3)."""
    t_pose = skeleton.t_pose
    unturned = np.tile(np.eye(3), (1, len(SEGMENTS), 1, 1))
    return site_centres(skeleton, t_pose[None], unturned)[0] - t_pose[SITE_SEGMENTS]


class SiteFrames(NamedTuple):
    """The frames of k sites at one instant. Nothing is computed until one is asked for.

    Attributes:
        segment_origins: In the world, in m, shape (k, 3).
        orientations: Site to world, xyzw, shape (k, 4).
        origins_in_segments: In m, shape (k, 3).
    """

    segment_origins: np.ndarray
    orientations: np.ndarray
    origins_in_segments: np.ndarray

    @classmethod
    def in_pose(cls, positions: np.ndarray, orientations: np.ndarray, origins_in_segments: np.ndarray) -> Self:
        """Take the sites' segments from a pose, whose shapes are (23, 3) and (23, 4)."""
        return cls(positions.take(SITE_SEGMENTS, axis=0), orientations.take(SITE_SEGMENTS, axis=0), origins_in_segments)

    def express(self, sites: list[int], wrenches_in_world: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Move the wrenches of m sites into their frames.

        Args:
            sites: Indices into `SITES`.
            wrenches_in_world: Force, and moment about the world's origin, shape (m, 6).

        Returns:
            Each frame's origin in the world and its unit xyzw quaternion to the world, shape (m, 7); and the force
            and the moment about that origin, in its axes, shape (m, 6).
        """
        rotations = Rotation.from_quat(self.orientations[sites])
        site_to_world = rotations.as_matrix()
        origins = self.segment_origins[sites] + (site_to_world @ self.origins_in_segments[sites, :, None])[..., 0]
        forces = wrenches_in_world[:, :3]
        moments = wrenches_in_world[:, 3:] - np.cross(origins, forces)
        wrenches_in_site = np.stack([forces, moments], axis=1) @ site_to_world
        return np.hstack([origins, rotations.as_quat()]), wrenches_in_site.reshape(-1, 6)
