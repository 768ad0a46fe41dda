"""A scene as boxes and cylinders, for drawing."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.contact.scene import Box, Handle, Scene
from kinodyn.contact.scene.surfaces import surface_frame

_SHOWN = (3.0, 3.0)  # m of a plane that has no edge
_THICKNESS = 0.02  # m


class Shape(NamedTuple):
    """A "box" or a "cylinder" about its own Z. `size` is its full extent along its own axes; xyzw."""

    name: str
    kind: str
    center: np.ndarray
    orientation: np.ndarray
    size: np.ndarray


def shapes(scene: Scene) -> list[Shape]:
    """Return one shape for each surface, but none for a plane that still waits to be touched."""
    found = []
    for surface in scene.surfaces:
        if isinstance(surface, Handle):
            along = np.subtract(surface.end, surface.start)
            length = float(np.linalg.norm(along))
            kind, center = "cylinder", surface.start + along / 2.0
            frame = surface_frame(along) if length else np.eye(3)
            size = (2.0 * surface.radius, 2.0 * surface.radius, max(length, 2.0 * surface.radius))
        elif isinstance(surface, Box):
            kind, center, size = "box", np.array(surface.center), surface.size
            frame = Rotation.from_euler("z", surface.yaw_deg, degrees=True).as_matrix()
        elif surface.point is not None:
            frame = surface_frame(np.array(surface.normal))
            kind, center = "box", surface.point - frame[:, 2] * _THICKNESS / 2.0
            size = (*(surface.size or _SHOWN), _THICKNESS)
        else:
            continue
        found.append(Shape(surface.name, kind, center, Rotation.from_matrix(frame).as_quat(), np.array(size)))
    return found
