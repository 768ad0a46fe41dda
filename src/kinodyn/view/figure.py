"""The body as solids, and what it carries."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.carried import Load
from kinodyn.body.segments import SEGMENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.body.urdf.solids import solids
from kinodyn.dynamics.held.loads import ObjectPath, bearing_points
from kinodyn.view.batch import Batch
from kinodyn.view.content import Frame
from kinodyn.view.server import Server

_SHAPE_OF_SOLID = {"box": "rounded box", "cylinder": "cylinder", "sphere": "sphere"}
_BOX_GROWTH = 1.18  # makes up for what the rounding takes, so that neighbours still meet
_OPACITY = 0.5  # a force's arrow mostly runs inside the leg
_COLOUR_OF_SIDE = {"left": (85, 120, 160), "right": (160, 120, 98)}
_TRUNK_COLOUR = (88, 98, 118)
_FADED_COLOUR = (190, 190, 190)
_LOAD_COLOUR = (150, 105, 55)
_LOAD_DENSITY = 900.0  # kg/m^3; a scene gives a load no size
_HALF_BORNE = 0.5


class _Solids(NamedTuple):
    """The n solids of a body, each in its segment's frame, with shapes (n,) or (n, 3)."""

    shapes: np.ndarray
    segments: np.ndarray
    centres: np.ndarray
    solid_to_segment: Rotation
    sizes: np.ndarray
    colours: np.ndarray


class Figure:
    """Draws a person with the solids of their URDF."""

    def __init__(self, server: Server) -> None:
        shapes = _SHAPE_OF_SOLID.values()
        self._batches = {shape: Batch(server, f"/body/{shape}", shape, opacity=_OPACITY) for shape in shapes}
        self._load_batch = Batch(server, "/loads", "box")
        self._skeleton: Skeleton | None = None

    def show(self, frame: Frame, scene_loads: Sequence[Load], origin: np.ndarray, *, faded: bool) -> None:
        """Draw a frame that has a pose, with the world's point `origin` in the middle of the picture."""
        if frame.skeleton is not self._skeleton:
            self._skeleton = frame.skeleton
            self._solids = _solids_of(frame.skeleton)
        body = self._solids
        segment_to_world = Rotation.from_quat(frame.orientations[body.segments])
        centres = frame.positions[body.segments] + segment_to_world.apply(body.centres) - origin
        orientations = (segment_to_world * body.solid_to_segment).as_quat()
        for shape, batch in self._batches.items():
            own = body.shapes == shape
            batch.show(centres[own], orientations[own], body.sizes[own], _FADED_COLOUR if faded else body.colours[own])
        self._show_loads(frame, scene_loads, origin, _FADED_COLOUR if faded else _LOAD_COLOUR)

    def hide(self) -> None:
        """Draw nobody."""
        for batch in (*self._batches.values(), self._load_batch):
            batch.hide()

    def _show_loads(self, frame: Frame, scene_loads: Sequence[Load], origin: np.ndarray, colour: Sequence[int]) -> None:
        cubes = [cube for load, path in carried(frame, scene_loads) for cube in _cubes(frame, load, path)]
        if not cubes:
            self._load_batch.hide()
            return
        centres, segments, masses = map(np.array, zip(*cubes, strict=True))
        edges = np.cbrt(masses / _LOAD_DENSITY)
        self._load_batch.show(centres - origin, frame.orientations[segments], np.outer(edges, np.ones(3)), colour)


def carried(frame: Frame, scene_loads: Sequence[Load]) -> Iterator[tuple[Load, ObjectPath | None]]:
    """Yield each load that the person bears in a frame, with the path of its markers if it has any."""
    yield from ((load, None) for load in scene_loads if load.is_constant)
    for hold in frame.held.holds:
        if hold.share(np.array([frame.time]))[0] >= _HALF_BORNE:
            yield hold.load, hold.path


def _cubes(frame: Frame, load: Load, path: ObjectPath | None) -> list[tuple[np.ndarray, int, float]]:
    """Return the centre, the bearing segment and the mass of each part of a load, as the estimate places them."""
    positions = np.array(frame.positions[None])
    orientations = np.array(frame.orientations[None])
    segments, points = bearing_points(load, frame.skeleton, positions, orientations)
    if path is not None:
        return [(path.at(np.array([frame.time]))[0], segments[0], load.mass)]
    return [(point, segment, load.mass / len(segments)) for point, segment in zip(points[0], segments, strict=True)]


def _solids_of(skeleton: Skeleton) -> _Solids:
    rows = []
    for index, segment in enumerate(SEGMENTS):
        colour = _COLOUR_OF_SIDE.get(segment.partition("_")[0], _TRUNK_COLOUR)
        for solid in solids(skeleton, segment):
            size = solid.extent * (_BOX_GROWTH if solid.kind == "box" else 1.0)
            rows.append((_SHAPE_OF_SOLID[solid.kind], index, solid.center, solid.rpy, size, colour))
    shapes, segments, centres, angles, sizes, colours = map(np.array, zip(*rows, strict=True))
    return _Solids(shapes, segments, centres, Rotation.from_euler("xyz", angles), sizes, colours)
