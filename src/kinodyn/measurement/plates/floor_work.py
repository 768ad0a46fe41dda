"""Which sites press on which plate while more than the feet are on the floor.

A file does not say where its plates end, so each resting site goes to the plate whose centre of pressure is
nearest. Two sites on one plate share its force by the lever rule. The shares of three or more are unknown.
"""

from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import NamedTuple, Self

import numpy as np
from scipy.ndimage import gaussian_filter1d

from kinodyn.contact.forces import ContactForces
from kinodyn.contact.sites.geometry import FIRST_SPHERES, SPHERE_SITES, SPHERES, sphere_centres
from kinodyn.contact.sites.table import ALL_SITES, FEET
from kinodyn.measurement.plates.forces import CONTACT_THRESHOLD, sample
from kinodyn.motion.motion import Motion

IS_FOOT = np.isin(np.arange(len(ALL_SITES)), FEET)
"""For each site, whether it is a foot."""

_WELL_CAPTURED = np.array([sphere.is_well_captured for sphere in SPHERES])

# Whether a site is on the floor.
_SMOOTHING = 0.015  # s
_LOW = 0.12  # m above the body's lowest point; a higher site cannot be on the same floor
_DOWN = 0.04 + np.array([site.tolerance for site in ALL_SITES])  # m; a lower one probably is
_STILL = 0.35  # m/s
_SAME_LEVEL = 0.03  # m; a site's spheres that are this near its lowest one make up its footprint

# Distances from a centre of pressure to a footprint, in m.
_REACH = 0.45  # a site that is farther away is not on that plate
_LONE_REACH = 0.25  # the same for a site that is alone on it
_CAPTURE_ERROR = 0.02  # a centre of pressure this near is on the footprint
_SHORTEST_LEVER = 0.06  # between two footprints that can be told apart
_CROWDED = 0.2  # a third site this near is on the plate too
_AS_NEAR = 1.4  # so is one within this many times the distance of a second site that bears
_SLIGHT_SHARE = 0.15


@dataclass(frozen=True, eq=False)
class Contour:
    """The undersides of a body's spheres in n frames.

    Attributes:
        points: The lowest point of each sphere in the world, in m, shape (n, spheres, 3).
        heights: Of each site's lowest point in the world, in m, shape (n, sites).
        gaps: The same above the body's lowest point that is well captured.
        is_still: Whether any of a site's points is, shape (n, sites).
    """

    points: np.ndarray
    heights: np.ndarray
    gaps: np.ndarray
    is_still: np.ndarray

    @classmethod
    def of(cls, motion: Motion) -> Self:
        """Trace a motion that has two poses or more. Its gaps are bridged."""
        valid = motion.valid
        centres = sphere_centres(motion.skeleton, motion.positions, motion.rotations())
        points = np.nan_to_num(sample(motion.time[valid], centres[valid], motion.time))
        points[..., 2] -= motion.skeleton.height * np.array([sphere.radius for sphere in SPHERES])

        smoothed = gaussian_filter1d(points, _SMOOTHING * motion.rate, axis=0, mode="nearest")
        speeds = np.linalg.norm(np.gradient(smoothed, motion.time, axis=0), axis=2)
        heights = _least_of_each_site(points[..., 2])
        gaps = heights - points[:, _WELL_CAPTURED, 2].min(axis=1, keepdims=True)
        gaps[~valid] = np.inf
        return cls(points, heights, gaps, _least_of_each_site(speeds) < _STILL)

    @property
    def rests(self) -> np.ndarray:
        """Whether each site lies still at the level of the body's lowest point, shape (n, sites)."""
        return (self.gaps < _DOWN) & self.is_still


class Shares(NamedTuple):
    """How p plates are shared among the sites in n frames.

    Attributes:
        is_floor_work: Whether a site other than a foot may touch, shape (n,). Other frames have no shares.
        is_on: Whether each site is on each plate, shape (n, p, sites).
        of_plates: Its share of that plate, from 0 to 1 or NaN, in the same shape.
        rests: Whether each site lies still on the floor, shape (n, sites).
    """

    is_floor_work: np.ndarray
    is_on: np.ndarray
    of_plates: np.ndarray
    rests: np.ndarray

    @property
    def is_beside_plates(self) -> np.ndarray:
        """Whether each site rests although it is on no plate, shape (n, sites)."""
        return self.is_floor_work[:, None] & self.rests & ~self.is_on.any(axis=1)

    def without_slight_ones(self, frames: np.ndarray) -> Self:
        """Take a site that has next to nothing of a plate to be beside it, in some frames of shape (n,)."""
        is_slight = frames[:, None, None] & self.is_on & (self.of_plates < _SLIGHT_SHARE)
        is_left_alone = is_slight.any(axis=2, keepdims=True) & self.is_on
        of_plates = np.select([is_slight, is_left_alone], [0.0, 1.0], self.of_plates)
        return self._replace(is_on=self.is_on & ~is_slight, of_plates=of_plates)


def floor_work_shares(contour: Contour, normal_forces: np.ndarray, cop: np.ndarray) -> Shares:
    """Share the plates in the frames in which a site other than a foot is near the floor or on a plate.

    Args:
        contour: The body.
        normal_forces: Of the plates, in body weights, shape (n, p).
        cop: Their centres of pressure in the world, in m, shape (n, p, 3).
    """
    is_loaded = (normal_forces > CONTACT_THRESHOLD) & np.isfinite(cop).all(axis=2)
    to_footprints = _to_footprints(contour, np.nan_to_num(cop[..., :2]))
    distances = np.where(is_loaded[..., None], np.linalg.norm(to_footprints, axis=3), np.inf)

    # A plate may be raised, as on a seat.
    is_level_with_plate = np.abs(contour.heights[:, None] - cop[..., 2:]) < _DOWN
    is_on_plate = is_level_with_plate & (distances < _LONE_REACH) & contour.is_still[:, None]
    is_low = (contour.gaps < _LOW) | is_on_plate.any(axis=1)
    is_floor_work = is_low[:, ~IS_FOOT].any(axis=1)

    candidates = _candidates(distances, contour.rests[:, None] | is_on_plate, (contour.gaps < _DOWN)[:, None])
    is_on = np.zeros(distances.shape, dtype=bool)
    shares = np.zeros(distances.shape)
    for frame, plate in np.argwhere(candidates.any(axis=2) & is_floor_work[:, None]):
        sites = np.flatnonzero(candidates[frame, plate]).tolist()
        steps = {site: to_footprints[frame, plate, site] for site in sites}
        for site, share in _lever_shares(steps).items():
            is_on[frame, plate, site] = True
            shares[frame, plate, site] = share
    return Shares(is_floor_work, is_on, shares, contour.rests)


def unmeasured_support(motion: Motion, forces: ContactForces) -> np.ndarray:
    """Find the frames in which a site other than a foot rests on the floor with an unknown force, shape (n,)."""
    if motion.valid.sum() < 2:
        return np.zeros(len(motion), dtype=bool)
    return (Contour.of(motion).rests & np.isnan(forces.in_contact))[:, ~IS_FOOT].any(axis=1)


def _candidates(distances: np.ndarray, rests: np.ndarray, is_down: np.ndarray) -> np.ndarray:
    """Tell which sites may be on each plate. The arguments and the result have shape (n, p, sites).

    A site that moves, as in landing or leaving, counts only on a plate that resting sites do not account for:
    one right at the centre of pressure, or two around it.
    """
    is_near = (distances == distances.min(axis=1, keepdims=True)) & (distances < _REACH)
    is_pressed_by_one = (is_near & rests & (distances < _SHORTEST_LEVER)).any(axis=2, keepdims=True)
    is_taken = is_pressed_by_one | ((is_near & rests).sum(axis=2, keepdims=True) > 1)
    return is_near & (rests | (is_down & ~is_taken))


def _lever_shares(to_footprints: dict[int, np.ndarray]) -> dict[int, float]:
    """Share one plate among its candidates, given the step from its centre of pressure to each, shape (2,)."""
    distances = {site: float(np.linalg.norm(step)) for site, step in to_footprints.items()}
    first, *farther = sorted(distances, key=lambda site: distances[site])
    if not farther:
        return {first: 1.0} if distances[first] < _LONE_REACH else {}

    second, *others = farther
    between = to_footprints[second] - to_footprints[first]
    span = float(np.linalg.norm(between))
    if span < _SHORTEST_LEVER:
        return dict.fromkeys(distances, np.nan)
    lever = -to_footprints[first] @ between / span
    share = min(max((lever - _CAPTURE_ERROR) / (span - 2.0 * _CAPTURE_ERROR), 0.0), 1.0)

    crowded_within = max(_CROWDED, _AS_NEAR * distances[second] if share > _SLIGHT_SHARE else 0.0)
    if any(distances[site] < crowded_within for site in others):
        return dict.fromkeys(distances, np.nan)
    return {first: 1.0 - share, second: share}


def _to_footprints(contour: Contour, cop: np.ndarray) -> np.ndarray:
    """Return the shortest steps from centres of pressure, shape (n, p, 2), to each site, shape (n, p, sites, 2)."""
    heights = contour.points[..., 2]
    lowest = _least_of_each_site(np.where(_WELL_CAPTURED, heights, np.inf))
    is_down = heights < lowest[:, SPHERE_SITES] + _SAME_LEVEL

    steps = np.full((*cop.shape[:2], len(ALL_SITES), 2), np.inf)
    for site in range(len(ALL_SITES)):
        spheres = range(FIRST_SPHERES[site], FIRST_SPHERES[site + 1])
        for first, second in combinations_with_replacement(spheres, 2):
            step = to_line(cop, contour.points[:, None, first, :2], contour.points[:, None, second, :2])
            is_shorter = np.linalg.norm(step, axis=2) < np.linalg.norm(steps[:, :, site], axis=2)
            is_better = is_shorter & (is_down[:, first] & is_down[:, second])[:, None]
            steps[is_better, site] = step[is_better]
    return steps


def to_line(point: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Return the shortest step from a point to the line segment between two others. All have shape (..., 2)."""
    along = end - start
    share = np.clip(np.vecdot(point - start, along) / (np.vecdot(along, along) + 1e-9), 0.0, 1.0)
    return start + share[..., None] * along - point


def _least_of_each_site(of_spheres: np.ndarray) -> np.ndarray:
    return np.minimum.reduceat(of_spheres, FIRST_SPHERES[:-1], axis=1)
