"""The rows of Eq. 1 that depend on the configuration alone: contact points, penetration and guides.

There are n nodes, and p points of the person's outline.
"""

from typing import NamedTuple

import numpy as np

from kinodyn.body import hinges
from kinodyn.prediction.optimiser.nodes import Rows, Terms
from kinodyn.prediction.optimiser.plan import Guide, Plan
from kinodyn.prediction.outline import parts_of
from kinodyn.prediction.schedule import Clearance, Instants, Obstacle
from kinodyn.prediction.spatial import skew

# Missing by this much throughout costs as much as one joint at full strength.
_CONTACT_TOLERANCE = 7e-4  # m
_GUIDE_TOLERANCE = 0.1  # m

# Margins for what happens between nodes.
_LIMB_MARGIN = 0.01  # m, around the balls of the limbs and the trunk
_EDGE_MARGIN = 0.03  # m, in front of an obstacle, whose edge a fast foot could cut

_NEVER_BINDS = -1.0  # m, as the least distance from a surface
_UP = np.array([0.0, 0.0, 1.0])
_BACKWARD = np.array([-1.0, 0.0, 0.0])


class Points(NamedTuple):
    """The outline in the world.

    Attributes:
        positions: In m, shape (n, p, 3).
        jacobians: By the configuration, if asked for, shape (n, p, 3, 55).
    """

    positions: np.ndarray
    jacobians: np.ndarray | None


class WatchedOutline:
    """The points of the outline that need rows, as arrays.

    Attributes:
        parts: The name of each point's part, shape (p,).
        radii: In m, shape (p,).
    """

    def __init__(self, plan: Plan) -> None:
        outline = plan.person.outline
        all_parts = tuple(outline)
        watched_parts = np.array(all_parts)[plan.needs_watching(all_parts)]
        points = [point for part in watched_parts for point in outline[part]]
        self.parts = np.array([part for part in watched_parts for _ in outline[part]])
        self.radii = np.array([point.radius for point in points])
        self._segments = np.array([point.segment for point in points])
        self._positions_in_segment = np.array([point.position for point in points])
        self._skeleton = plan.person.body.skeleton

    def locate(self, configurations: np.ndarray, twists: np.ndarray | None) -> Points:
        """Place the points for configurations, shape (n, 55). With the coordinates' twists, differentiate too."""
        rotations = hinges.segment_rotations(configurations)
        origins = self._skeleton.positions(configurations[:, hinges.PELVIS_POSITION], rotations)
        from_origins = np.einsum("npij,pj->npi", rotations[:, self._segments], self._positions_in_segment)
        positions = origins[:, self._segments] + from_origins
        if twists is None:
            return Points(positions, None)

        # A twist (v, w) moves the point x at v + cross(w, x), if its coordinate moves the point's segment.
        identities = np.broadcast_to(np.eye(3), (*positions.shape, 3))
        twist_to_velocity = np.concatenate([identities, -skew(positions)], axis=-1)
        velocities = twist_to_velocity.reshape(len(positions), -1, 6) @ twists.mT
        jacobians = velocities.reshape(*positions.shape, hinges.SIZE)
        jacobians *= hinges.MOVERS[self._segments, None]
        return Points(positions, jacobians)


class ContactPoints:
    """Equalities h of Bataineh et al., Eq. 1: the corners of a resting foot or hand stay at their places.

    Attributes:
        resting: Marks the points that rest at each node, shape (n, p).
    """

    def __init__(self, plan: Plan, outline: WatchedOutline, instants: Instants) -> None:
        targets = _targets_by_episode(plan, outline)[instants.episode]
        self.resting = np.isfinite(targets).all(axis=2)
        # Every node needs as many rows as any other, so other points fill its list, with no weight.
        most_resting = self.resting.sum(axis=1).max()
        resting_first = np.argsort(~self.resting, axis=1, kind="stable")
        each_node = np.arange(len(targets))[:, None]
        self._listed = (each_node, resting_first[:, :most_resting])
        self._targets = np.nan_to_num(targets[self._listed])
        self._weights = self.resting[self._listed][..., None] / _CONTACT_TOLERANCE

    def rows(self, points: Points) -> Rows:
        """Return how far each resting corner is from its place, along X, Y and Z."""
        misses = self._weights * (points.positions[self._listed] - self._targets)
        if points.jacobians is None:
            return _rows(misses)
        return _rows(misses, self._weights[..., None] * points.jacobians[self._listed])


class Penetration:
    """Inequalities g of Bataineh et al., Eq. 1: the points that do not rest stay clear of every surface."""

    def __init__(self, plan: Plan, outline: WatchedOutline, instants: Instants, resting: np.ndarray) -> None:
        clearances = _clearances_by_episode(plan, outline)[instants.episode]
        clearance = np.einsum("nc,npc->np", _clearance_weights(instants.progress), clearances)
        margin = np.where(outline.radii > 0.0, _LIMB_MARGIN, 0.0)
        self._least_distance = np.where(resting, _NEVER_BINDS, clearance + outline.radii + margin)
        self._obstacles = plan.obstacles

    def rows(self, points: Points) -> Rows:
        """Return how much nearer each point is to a surface than it may be."""
        nearest = nearest_surface(points.positions, self._obstacles)
        depth = (self._least_distance - nearest.distance) / _CONTACT_TOLERANCE
        if points.jacobians is None:
            return _rows(depth)
        return _rows(depth, -nearest.normal[..., None, :] @ points.jacobians / _CONTACT_TOLERANCE)


class GuideCost:
    """A weak cost on how far a part of the outline strays from its guide."""

    def __init__(self, guide: Guide, outline: WatchedOutline, instants: Instants) -> None:
        self._own_points = np.flatnonzero(outline.parts == guide.part)
        self._path = guide.path(instants.time)

    def rows(self, points: Points) -> Rows:
        """Return how far the part's middle is from the guide, along X, Y and Z."""
        middle = points.positions[:, self._own_points].mean(axis=1)
        misses = (middle - self._path) / _GUIDE_TOLERANCE
        if points.jacobians is None:
            return _rows(misses)
        return _rows(misses, points.jacobians[:, self._own_points].mean(axis=1) / _GUIDE_TOLERANCE)


class Geometry:
    """All the rows of this module for one plan."""

    def __init__(self, plan: Plan, instants: Instants, guides: tuple[Guide, ...]) -> None:
        self._outline = WatchedOutline(plan)
        self._contact_points = ContactPoints(plan, self._outline, instants)
        self._penetration = Penetration(plan, self._outline, instants, self._contact_points.resting)
        self._guides = [GuideCost(guide, self._outline, instants) for guide in guides]

    def terms(self, configurations: np.ndarray, twists: np.ndarray | None) -> Terms:
        """Evaluate the rows for configurations, shape (n, 55). With the coordinates' twists, differentiate too."""
        points = self._outline.locate(configurations, twists)
        return Terms(
            costs=[guide.rows(points) for guide in self._guides],
            equalities=[self._contact_points.rows(points)],
            inequalities=[self._penetration.rows(points)],
        )


class NearestSurface(NamedTuple):
    """The distance from points to a surface in m, negative inside, and the direction in which it grows."""

    distance: np.ndarray
    normal: np.ndarray


def nearest_surface(positions: np.ndarray, obstacles: tuple[Obstacle, ...]) -> NearestSurface:
    """Find the floor or obstacle that is nearest to each position, shape (..., 3)."""
    distance = positions[..., 2]
    normal = np.broadcast_to(_UP, positions.shape)
    for obstacle in obstacles:
        candidate = _obstacle_surface(positions, obstacle)
        is_nearer = candidate.distance < distance
        normal = np.where(is_nearer[..., None], candidate.normal, normal)
        distance = np.minimum(candidate.distance, distance)
    return NearestSurface(distance, normal)


def _obstacle_surface(positions: np.ndarray, obstacle: Obstacle) -> NearestSurface:
    """Measure from an obstacle's front and top, as if it were endlessly wide and deep."""
    face_normals = np.array([_BACKWARD, _UP])
    edge = np.array([obstacle.front - _EDGE_MARGIN, 0.0, obstacle.height])
    from_edge = positions - edge
    beyond_faces = from_edge @ face_normals.T

    in_front, above = np.moveaxis(beyond_faces, -1, 0)
    is_outside = (in_front > 0.0) | (above > 0.0)
    from_surface = np.maximum(beyond_faces, 0.0) @ face_normals
    shortest_way_out = np.where((above > in_front)[..., None], _UP, _BACKWARD)
    normal = np.where(is_outside[..., None], from_surface, shortest_way_out)
    normal /= np.linalg.norm(normal, axis=-1, keepdims=True)
    return NearestSurface(np.vecdot(normal, from_edge), normal)


def _targets_by_episode(plan: Plan, outline: WatchedOutline) -> np.ndarray:
    """Return where each point rests in each episode, or NaN if it is free, shape (episodes, p, 3)."""
    episodes = plan.schedule.episodes
    targets = np.full((len(episodes), len(outline.parts), 3), np.nan)
    for index, episode in enumerate(episodes):
        for contact in episode.contacts:
            for part, corners in contact.resting_corners(plan.person).items():
                if part in outline.parts:
                    targets[index, outline.parts == part] = corners
    return targets


def _clearances_by_episode(plan: Plan, outline: WatchedOutline) -> np.ndarray:
    """Give the corners of free feet and hands their episode's `Clearance`, shape (episodes, p, 3)."""
    episodes = plan.schedule.episodes
    is_corner = outline.radii == 0.0
    clearances = np.zeros((len(episodes), len(outline.parts), len(Clearance._fields)))
    for index, episode in enumerate(episodes):
        clearances[index, is_corner] = episode.clearance
        for contact in episode.contacts:
            for part in parts_of(contact.site):
                clearances[index, outline.parts == part] = 0.0
    return clearances


def _clearance_weights(progress: np.ndarray) -> np.ndarray:
    """Weigh an episode's clearances at its start, middle and end, shape (n, 3).

    The weights are squared, so that a foot may leave or meet a surface with no speed.
    """
    halves_away = 2.0 * np.abs(progress[:, None] - [0.0, 0.5, 1.0])
    return np.maximum(1.0 - halves_away, 0.0) ** 2


def _rows(values: np.ndarray, jacobians: np.ndarray | None = None) -> Rows:
    """Flatten each node's values, and their derivatives by the configuration."""
    count = len(values)
    if jacobians is not None:
        jacobians = jacobians.reshape(count, 1, -1, hinges.SIZE)
    return Rows(values.reshape(count, -1), jacobians)
