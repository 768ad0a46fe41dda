"""Forces as markers."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.contact.forces import ContactForces, Flag
from kinodyn.formats.bag.drawing.marker import Action, Shape, Style, marker, marker_array, point_list

_METRES_PER_NEWTON = 0.001
_METRES_PER_NEWTON_METRE = 0.02
_CONE_EDGE_LENGTH = 0.12  # m
_CONE_EDGE_ANGLES = np.linspace(0.0, 2.0 * np.pi, 8, endpoint=False)  # rad, about the surface's normal
_UNIT_CIRCLE = np.array([[np.cos(angle), np.sin(angle), 0.0] for angle in _CONE_EDGE_ANGLES])
_NORMAL = np.array([0.0, 0.0, 1.0])
_LIFETIME = 200_000_000  # ns, so that nothing stale stays on screen

_FORCE = Style("force", Shape.ARROW, (0.02, 0.04, 0.0), (0.9, 0.25, 0.1, 1.0), _LIFETIME)
_SUSPECT_FORCE = _FORCE._replace(rgba=(0.6, 0.6, 0.6, 1.0))
_MEASURED_FORCE = _FORCE._replace(namespace="measured_force", rgba=(0.1, 0.7, 0.3, 0.8))
_TORQUE = Style("torque", Shape.ARROW, (0.01, 0.02, 0.0), (0.6, 0.3, 0.8, 1.0), _LIFETIME)
_COP = Style("center_of_pressure", Shape.SPHERE_LIST, (0.03, 0.03, 0.03), (1.0, 0.8, 0.1, 1.0), _LIFETIME)
_COM = Style("center_of_mass", Shape.SPHERE_LIST, (0.07, 0.07, 0.07), (0.1, 0.5, 0.9, 1.0), _LIFETIME)
_CONE = Style("friction_cone", Shape.LINE_LIST, (0.003, 0.0, 0.0), (0.9, 0.6, 0.1, 0.6), _LIFETIME)

Strokes = Iterator[tuple[Style, int, np.ndarray]]
"""What to draw: for each marker its style, its number and its points in the world, shape (n, 3)."""


class ForceMarkers:
    """Draws one frame after another, and deletes each marker once it is no longer drawn.

    Args:
        strokes_of: `estimate_strokes` or `measurement_strokes`.
    """

    def __init__(self, strokes_of: Callable[[ContactForces], Strokes]) -> None:
        self._strokes_of = strokes_of
        self._on_screen: set[tuple[str, int]] = set()

    def draw(self, header: Any, forces: ContactForces) -> Any:
        """Build the `MarkerArray` for the first row of `forces`."""
        markers = [
            marker(header, style, number, point_list(points))
            for style, number, points in self._strokes_of(forces)
            if np.isfinite(points).all()
        ]
        drawn = {(each.ns, each.id) for each in markers}
        for namespace, number in sorted(self._on_screen - drawn):
            markers.append(marker(header, Style(namespace), number, action=Action.DELETE))
        self._on_screen = drawn
        return marker_array(markers)


def estimate_strokes(forces: ContactForces) -> Strokes:
    """Yield each contact's wrench and cone, and the centre of mass. A suspect force is grey."""
    force_style = _SUSPECT_FORCE if forces.flags[0] & int(Flag.SUSPECT) else _FORCE
    for site in _touching(forces):
        cop = forces.cop[0, site]
        yield force_style, site, np.array([cop, cop + _METRES_PER_NEWTON * forces.force[0, site]])
        yield _TORQUE, site, np.array([cop, cop + _METRES_PER_NEWTON_METRE * forces.moment[0, site]])
        yield _COP, site, cop[None]
        friction = forces.friction[0, site]
        surface = forces.surface[0, site]
        if np.isfinite(friction) and np.linalg.norm(surface) > 0.0:
            yield _CONE, site, _cone_lines(cop, surface, friction)
    yield _COM, 0, forces.com[:1]


def measurement_strokes(forces: ContactForces) -> Strokes:
    """Yield one arrow for each contact."""
    for site in _touching(forces):
        cop = forces.cop[0, site]
        yield _MEASURED_FORCE, site, np.array([cop, cop + _METRES_PER_NEWTON * forces.force[0, site]])


def _touching(forces: ContactForces) -> list[int]:
    return np.flatnonzero(forces.in_contact[0] == 1.0).tolist()


def _cone_lines(apex: np.ndarray, quaternion_surface_to_world: np.ndarray, friction: float) -> np.ndarray:
    """Return the two ends of each line of a friction cone's wire frame, in the world, shape (32, 3)."""
    edges_in_surface = _NORMAL + friction * _UNIT_CIRCLE
    edges_in_surface *= _CONE_EDGE_LENGTH / np.hypot(friction, 1.0)
    rim = apex + Rotation.from_quat(quaternion_surface_to_world).apply(edges_in_surface)
    ends = [np.broadcast_to(apex, rim.shape), rim, rim, np.roll(rim, 1, axis=0)]
    return np.stack(ends, axis=1).reshape(-1, 3)
