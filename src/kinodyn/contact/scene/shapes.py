"""A scene as boxes and cylinders, for drawing."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.contact.scene import Box, Handle, Plane, Scene
from kinodyn.contact.scene.surfaces import surface_frame

_ENDLESS_PLANE_SIZE = (3.0, 3.0)  # m; this much is drawn of a plane that has no edge
_PLANE_THICKNESS = 0.02  # m


class Shape(NamedTuple):
    """A solid to draw.

    Attributes:
        name: That of its surface.
        kind: "box", or "cylinder" for one about its own Z.
        center: In the world, in m, shape (3,).
        orientation: Shape to world, xyzw, shape (4,).
        size: Its full extent along its own axes, in m, shape (3,).
    """

    name: str
    kind: str
    center: np.ndarray
    orientation: np.ndarray
    size: np.ndarray


def shapes(scene: Scene) -> list[Shape]:
    """Return one shape for each surface, but none for a mesh or for a plane that still waits to be touched."""
    found = []
    for surface in scene.surfaces:
        if isinstance(surface, Handle):
            found.append(_handle_shape(surface))
        elif isinstance(surface, Box):
            found.append(_box_shape(surface))
        elif isinstance(surface, Plane) and surface.point is not None:
            found.append(_plane_shape(surface))
    return found


def _handle_shape(handle: Handle) -> Shape:
    """Draw a handle as a cylinder. One whose ends coincide is a knob, as long as it is wide."""
    along = np.subtract(handle.end, handle.start)
    length = float(np.linalg.norm(along))
    diameter = 2.0 * handle.radius
    handle_to_world = surface_frame(along) if length else np.eye(3)
    return Shape(
        name=handle.name,
        kind="cylinder",
        center=handle.start + along / 2.0,
        orientation=Rotation.from_matrix(handle_to_world).as_quat(),
        size=np.array([diameter, diameter, max(length, diameter)]),
    )


def _box_shape(box: Box) -> Shape:
    return Shape(
        name=box.name,
        kind="box",
        center=np.array(box.center),
        orientation=Rotation.from_euler("z", box.yaw_deg, degrees=True).as_quat(),
        size=np.array(box.size),
    )


def _plane_shape(plane: Plane) -> Shape:
    """Draw a plane as a slab whose front face lies in it."""
    plane_to_world = surface_frame(np.array(plane.normal))
    normal = plane_to_world[:, 2]
    width, length = plane.size or _ENDLESS_PLANE_SIZE
    return Shape(
        name=plane.name,
        kind="box",
        center=plane.point - normal * _PLANE_THICKNESS / 2.0,
        orientation=Rotation.from_matrix(plane_to_world).as_quat(),
        size=np.array([width, length, _PLANE_THICKNESS]),
    )
