"""What one instant of a motion says about its contacts, before any surface is considered."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kinodyn.body.segments import INDEX
from kinodyn.body.skeleton import Skeleton
from kinodyn.contact.patch import Patch
from kinodyn.contact.scene.surfaces import surface_frame
from kinodyn.contact.sites.geometry import SITE_SEGMENTS, extremity_points
from kinodyn.contact.sites.table import ALL_SITES, FEET, HANDS, SEAT

STILL = 0.12  # m/s
RESTING = 0.4  # m/s; a hand or foot that is pressed on still rolls and gives
CALM = 0.3  # m/s, of the pelvis; any faster, and a centre of mass outside the feet is just a step
STEP_HEIGHT = 0.3  # m
KNEELING = 0.085  # m, from a knee's centre down to the ground

_KNEES = (INDEX["left_lower_leg"], INDEX["right_lower_leg"])
_CHEST, _NECK = INDEX["t8"], INDEX["neck"]
_LEVEL = np.cos(np.radians(15.0))
DIRECTIONS = np.array([[np.cos(angle), np.sin(angle)] for angle in np.arange(24) * np.pi / 12.0])

# A knee or the chest on the ground makes the forces unknown, unless it is part of a site.
_CLEARANCES = {_KNEES[0]: KNEELING, _KNEES[1]: KNEELING, _CHEST: 1.6 * KNEELING}
_WITHOUT_SITE = list(_CLEARANCES)
SKIN_DEPTHS = np.array([0.0, 0.0, 0.009, 0.009, 0.055])


def fading(ratio: float) -> float:
    """Fall smoothly from 1, for a ratio well under 1, to 0 for one well over it."""
    return 1.0 / (1.0 + max(ratio, 0.0) ** 4)


@dataclass(frozen=True, eq=False)
class Posture:
    """One frame, in the world.

    Attributes:
        positions: Of the segments' origins, shape (23, 3).
        rotations: Segment to world, shape (23, 3, 3).
        velocities: Of the origins, shape (23, 3).
        com: Of the body and what it carries.
        wrench: What the contacts must supply, in body weights: force, then moment about `com`.
    """

    skeleton: Skeleton
    height: float
    time: float
    positions: np.ndarray
    rotations: np.ndarray
    velocities: np.ndarray
    com: np.ndarray
    wrench: np.ndarray

    @cached_property
    def points(self) -> np.ndarray:
        """Three points along each foot, each hand and the seat, shape (5, 3, 3)."""
        extremities = extremity_points(self.skeleton, self.positions[None], self.rotations[None])[0]
        return np.concatenate([extremities, self.positions[None, [0, 0, 0]]])

    @cached_property
    def speeds(self) -> np.ndarray:
        """Of each site; a foot's is that of its ankle or its ball, whichever is slower."""
        every = np.linalg.norm(self.velocities, axis=1)
        segments = SITE_SEGMENTS[: SEAT + 1]
        return np.minimum(every[segments], every[segments + np.isin(range(SEAT + 1), FEET)])

    @property
    def heading(self) -> float:
        """Of the pelvis about Z, in rad."""
        return float(np.arctan2(-self.rotations[0, 0, 1], self.rotations[0, 1, 1]))

    def depth(self, site: int) -> float:
        """Return how far a site's skin lies from its points."""
        return self.height * SKIN_DEPTHS[site]

    def lowest(self, site: int) -> float:
        """Return the height of a site's underside."""
        return self._undersides[site]

    @cached_property
    def _undersides(self) -> list[float]:
        heights = self.points[..., 2].copy()
        heights[:2, 2] = heights[:2, 1]  # most captures do not see the toes bend
        return (heights.min(axis=1) - self.height * SKIN_DEPTHS).tolist()

    def footing(self, foot: int, gap: float) -> float:
        """Return the firmness of a foot `gap` m above a surface. It may slide back, as on a treadmill."""
        velocity, speed = self.velocities[SITE_SEGMENTS[foot] + 1], self.speeds[foot]
        if velocity[:2] @ self.rotations[0, :2, 0] < 0.0:
            speed = min(speed, 2.0 * abs(velocity[2]))
        return fading(gap / 0.035) * fading(speed / (2.0 * RESTING))

    def is_flat(self, site: int) -> bool:
        """Tell whether a sole or a hand is about level."""
        along = self.points[site, 1] - self.points[site, 0]
        return bool(abs(along[2]) < 0.4 * np.linalg.norm(along))

    def is_standing(self) -> bool:
        """Tell whether the lower foot is as level as a foot on the ground, and unlike one that dangles."""
        return bool(self.rotations[SITE_SEGMENTS[min(FEET, key=self.lowest)], 2, 2] > _LEVEL)

    def is_bent(self) -> bool:
        """Tell whether the trunk leans."""
        trunk = self.positions[_NECK] - self.positions[0]
        return bool(trunk[2] < _LEVEL * np.linalg.norm(trunk))

    def is_overhead(self, hand: int) -> bool:
        """Tell whether a hand is above the neck."""
        return bool(self.points[hand, 1, 2] > self.positions[_NECK, 2] + 0.05)

    def could_rest_unseen(self, site: int) -> bool:
        """Tell whether a hand or the seat is placed so that it could be resting on something unseen.

        A hand is not if it dangles or lies on the body, and the seat only if the thighs are raised.
        """
        if site == SEAT:
            return bool(self.rotations[np.array(_KNEES) - 1, 2, 2].mean() < 0.7)
        if site not in HANDS:
            return False
        wrist = SITE_SEGMENTS[site]
        limbs = np.diff([self.positions[wrist - 1], *self.points[site, :2]], axis=0)
        if (-limbs[:, 2] > 0.85 * np.linalg.norm(limbs, axis=1)).all():
            return False
        starts, ends = self.positions[[0, _KNEES[0] - 1, _KNEES[1] - 1]], self.positions[[_NECK, *_KNEES]]
        to_palm, along = self.points[site, 1] - starts, ends - starts
        share = np.clip(np.sum(to_palm * along, axis=1) / np.sum(along**2, axis=1), 0.0, 1.0)
        clearance = np.linalg.norm(to_palm - share[:, None] * along, axis=1)
        return bool((clearance > self.height * np.array([0.12, 0.07, 0.07])).all())

    def is_on_knees_or_lying(self, ground: float) -> bool:
        """Tell whether a knee or the chest rests at the height `ground`."""
        parts, clearances = _WITHOUT_SITE, self.height / 1.75 * np.array([_CLEARANCES[each] for each in _WITHOUT_SITE])
        resting = np.linalg.norm(self.velocities[parts], axis=1) < RESTING
        return bool((resting & (self.positions[parts, 2] < ground + clearances)).any())

    def imbalance(self, others: list[Patch], ground: float) -> tuple[float, np.ndarray]:
        """Return how far, and which way, the body is past the edge of its feet and `others`.

        Both the centre of mass and the zero-moment point must be past it. Negative is inside.
        """
        feet = [self.points[foot] for foot in FEET if self.lowest(foot) < ground + STEP_HEIGHT]
        rest = [t.point + np.outer([-1.0, 1.0], t.half_size[0] * t.rotation[:, 0]) for t in others]
        if not feet + rest:
            return -np.inf, np.zeros(2)
        force, moment = self.wrench[:3], self.wrench[3:]
        tipping = np.array([-moment[1], moment[0]]) - (self.com[2] - ground) * force[:2]
        zmp = self.com[:2] + tipping / max(force[2], 0.2)
        edge = (np.concatenate(feet + rest)[:, :2] @ DIRECTIONS.T).max(axis=0)
        past = np.minimum(DIRECTIONS @ self.com[:2], DIRECTIONS @ zmp) - edge
        past -= self.height * ALL_SITES[FEET[0]].half_width * np.abs(DIRECTIONS @ self.rotations[0, :2, 1])
        return past.max(), DIRECTIONS[past.argmax()]

    def on_plane(self, site: int, origin: np.ndarray, normal: np.ndarray, friction: float) -> Patch:
        """Return the patch with which a site touches a plane."""
        points = self.points[site]
        width = self.height * (0.07 if site == SEAT else ALL_SITES[site].half_width)
        if site == SEAT:
            frame = surface_frame(normal, self.rotations[0, :, 0])
            return Patch(site, points[0] - ((points[0] - origin) @ normal) * normal, frame, (width, width), friction)
        if site in HANDS:  # the fingers' ends carry little
            points = np.array([self.positions[SITE_SEGMENTS[site] - 1], points[0], points[1:].mean(axis=0)])
        heights = (points - origin) @ normal
        reach = np.maximum(heights, 0.0) - max(heights.min(), 0.0)
        touching = reach < np.array([0.04 if site in HANDS else 0.03, 0.03, 0.03])
        touching[1] |= site in FEET and touching[2]
        ends = (points - np.outer(heights, normal))[touching][[0, -1]]
        across = self.rotations[SITE_SEGMENTS[site], :, 0 if site in HANDS else 1]
        frame = surface_frame(normal, np.cross(across, normal) if touching.sum() < 2 else ends[1] - ends[0])
        half_size = (max(float(np.linalg.norm(ends[1] - ends[0])) / 2.0, 0.02), width)
        if site in FEET:
            return Patch(site, ends.mean(axis=0), frame, half_size, friction, self.footing(site, heights.min()))
        return Patch(site, ends.mean(axis=0), frame, half_size, friction, on_elbow=site in HANDS and bool(touching[0]))
