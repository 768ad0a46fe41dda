"""A scene as compiled code holds it: bars and sets of triangles, which can be moved to where the body finds them."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.compiled import kernel
from kinodyn.contact.forces import SITES
from kinodyn.contact.scene import Box, Handle, Mesh, Plane, Scene, Surface
from kinodyn.contact.scene.triangles import Tree, build_tree
from kinodyn.motion.spatial import Vector, assign, cross, dot, norm, plus, scaled, vector
from kinodyn.records import Record

UP = (0.0, 0.0, 1.0)
PLACED = -1
"""The `waits_for` of a surface that has its place."""

SURFACE = np.dtype(
    [
        # Its own frame, in the world. Its triangles and boxes are given in that frame.
        ("origin", float, 3),
        ("rotation", float, (3, 3)),
        ("raised", float),  # by how much it has been moved up, in m
        ("friction", float),
        ("is_two_sided", bool),  # a mesh's triangles may be wound either way
        # A bar runs from the origin.
        ("radius", float),  # zero unless it is a bar
        ("along", float, 3),
        # Its part of the scene's triangles and boxes.
        ("first_triangle", np.int64),
        ("triangle_count", np.int64),
        ("first_box", np.int64),
        ("leaf_count", np.int64),
        # A plane that is defined by touching. Until it is placed, it touches nothing.
        ("waits_for", np.int64),  # a site, or PLACED
        ("after", float),  # in s from the start; NaN if it waits for the need of it
        ("has_normal", bool),
    ],
    align=True,
)
"""One surface of a scene, where it is now believed to be."""

_TOUCHED_SIZE = (1.2, 1.2)  # m
_ENDLESS_SIZE = (1e5, 1e5)  # m
_SQUARE = 0.5 * np.array([[[-1, -1, 0], [1, -1, 0], [1, 1, 0]], [[-1, -1, 0], [1, 1, 0], [-1, 1, 0]]])
_BOX_NORMALS = np.vstack([np.eye(3), -np.eye(3)])


class Surfaces(NamedTuple):
    """The surfaces of a scene.

    Attributes:
        records: Each a `SURFACE`, shape (s,).
        triangles: Those of all surfaces' trees, shape (t, 3, 3).
        boxes: Those of all surfaces' trees, shape (b, 2, 3).
    """

    records: np.ndarray
    triangles: np.ndarray
    boxes: np.ndarray


def surfaces_of(scene: Scene) -> Surfaces:
    """Lay out a scene's surfaces where it lists them."""
    records = np.zeros(len(scene.surfaces), SURFACE)
    trees = [Tree(np.empty((0, 3, 3)), np.empty((0, 2, 3)))]
    triangle_count = 0
    box_count = 0
    for record, surface in zip(records, scene.surfaces, strict=True):
        tree = _lay_out(record, surface)
        record["first_triangle"] = triangle_count
        record["triangle_count"] = len(tree.triangles)
        record["first_box"] = box_count
        record["leaf_count"] = len(tree.boxes) // 2
        triangle_count += len(tree.triangles)
        box_count += len(tree.boxes)
        trees.append(tree)
    triangles, boxes = zip(*trees, strict=True)
    return Surfaces(records, np.concatenate(triangles), np.concatenate(boxes))


def as_found(scene: Scene, surfaces: Surfaces) -> Scene:
    """Return the scene with its surfaces where `surfaces` now has them."""
    moved = tuple(map(_as_found, scene.surfaces, surfaces.records))
    return scene.model_copy(update={"surfaces": moved})


def surface_frame(normal: np.ndarray) -> np.ndarray:
    """Return the rotation, surface to world, whose Z is `normal` and whose X is horizontal, shape (3, 3)."""
    rotation = np.empty((3, 3))
    fill_frame(rotation, tuple(np.asarray(normal, float)), (0.0, 0.0, 0.0))
    return rotation


@kernel
def fill_frame(rotation: np.ndarray, normal: Vector, along: Vector) -> None:
    """Fill a rotation, surface to world, whose Z is `normal` and whose X is nearest to `along`.

    Where `along` does not settle it, X is horizontal, and the world's X on a level surface.
    """
    z = scaled(normal, 1.0 / norm(normal))
    x = plus(along, z, -dot(along, z))
    if dot(x, x) < 1e-8:
        x = cross(UP, z) if abs(z[2]) < 1.0 - 1e-9 else (1.0, 0.0, 0.0)
    x = scaled(x, 1.0 / norm(x))
    y = cross(z, x)
    for row in range(3):
        rotation[row, 0] = x[row]
        rotation[row, 1] = y[row]
        rotation[row, 2] = z[row]


@kernel
def move(surface: Record, step: Vector) -> None:
    """Shift a `SURFACE` in the world."""
    assign(surface.origin, plus(vector(surface.origin), step, 1.0))
    surface.raised += step[2]


def _lay_out(record: Record, surface: Surface) -> Tree:
    """Fill a surface's record but for its place in the scene's arrays, and return its tree."""
    record["rotation"] = np.eye(3)
    record["friction"] = surface.friction
    record["waits_for"] = PLACED
    if isinstance(surface, Handle):
        return _lay_out_handle(record, surface)
    if isinstance(surface, Plane):
        return _lay_out_plane(record, surface)
    if isinstance(surface, Box):
        return _lay_out_box(record, surface)
    record["origin"] = surface.position
    record["is_two_sided"] = True
    return build_tree(surface.triangles() - surface.position)


def _lay_out_handle(record: Record, handle: Handle) -> Tree:
    along = np.subtract(handle.end, handle.start)
    record["origin"] = handle.start
    record["along"] = along
    record["radius"] = handle.radius
    box = [np.minimum(along, 0.0) - handle.radius, np.maximum(along, 0.0) + handle.radius]
    return Tree(np.empty((0, 3, 3)), np.array([box, box]))


def _lay_out_plane(record: Record, plane: Plane) -> Tree:
    if plane.normal is not None:
        record["rotation"] = surface_frame(np.array(plane.normal))
        record["has_normal"] = True
    if plane.touched_by is None:
        record["origin"] = plane.point
    else:
        record["waits_for"] = SITES.index(plane.touched_by)
        record["after"] = np.nan if plane.after is None else plane.after
    width, length = plane.size or (_ENDLESS_SIZE if plane.touched_by is None else _TOUCHED_SIZE)
    return build_tree(_SQUARE * (width, length, 0.0))


def _lay_out_box(record: Record, box: Box) -> Tree:
    record["origin"] = box.center
    record["rotation"] = Rotation.from_euler("z", box.yaw_deg, degrees=True).as_matrix()
    unit_cube = np.concatenate([_SQUARE @ surface_frame(normal).T + 0.5 * normal for normal in _BOX_NORMALS])
    return build_tree(unit_cube * box.size)


def _as_found(surface: Surface, record: Record) -> Surface:
    origin = tuple(record["origin"].tolist())
    if isinstance(surface, Handle):
        end = np.add(surface.end, record["origin"] - surface.start)
        return surface.model_copy(update={"start": origin, "end": tuple(end.tolist())})
    if isinstance(surface, Box):
        return surface.model_copy(update={"center": origin})
    if isinstance(surface, Mesh):
        return surface.model_copy(update={"position": origin})
    if record["waits_for"] != PLACED:
        return surface
    if surface.touched_by is None:
        return surface.model_copy(update={"point": origin})
    normal = tuple(record["rotation"][:, 2].tolist())
    placed = {"point": origin, "normal": normal, "size": surface.size or _TOUCHED_SIZE}
    return surface.model_copy(update=placed | {"touched_by": None, "after": None})
