"""Single markers."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from kinodyn.formats.bag.storage import BAG

_ORIGIN = (0.0, 0.0, 0.0)
_UNTURNED = (0.0, 0.0, 0.0, 1.0)


class Shape(IntEnum):
    """The types of `Marker` that are drawn."""

    ARROW = 0
    CUBE = 1
    CYLINDER = 3
    LINE_LIST = 5
    SPHERE_LIST = 7
    TRIANGLE_LIST = 11


class Action(IntEnum):
    """What a `Marker` does."""

    ADD = 0
    DELETE = 2
    DELETE_ALL = 3


class Style(NamedTuple):
    """How one quantity is drawn.

    Attributes:
        namespace: The name under which a viewer lets the user hide it.
        shape: Its type.
        scale: In m: an arrow's shaft and head diameters, a solid's three sizes, or a line's width.
        rgba: Its colour and opacity.
        lifetime: In ns; 0 is for ever.
    """

    namespace: str
    shape: Shape = Shape.ARROW
    scale: Sequence[float] = _ORIGIN
    rgba: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 0.0)
    lifetime: int = 0


def marker(
    header: Any,
    style: Style,
    number: int = 0,
    points: Sequence[Any] = (),
    *,
    position: Sequence[float] = _ORIGIN,
    orientation: Sequence[float] = _UNTURNED,
    action: Action = Action.ADD,
) -> Any:
    """Build a `Marker`. Its `points`, from `point_list`, are in the frame of its pose."""
    pose = BAG.type("geometry_msgs/msg/Pose")(BAG.geometry("Point", position), BAG.geometry("Quaternion", orientation))
    return BAG.type("visualization_msgs/msg/Marker")(
        header=header,
        ns=style.namespace,
        id=number,
        type=int(style.shape),
        action=int(action),
        pose=pose,
        scale=BAG.geometry("Vector3", style.scale),
        color=BAG.type("std_msgs/msg/ColorRGBA")(*style.rgba),
        lifetime=BAG.type("builtin_interfaces/msg/Duration")(*divmod(style.lifetime, 10**9)),
        points=points,
        **_unused_fields(),
    )


def marker_array(markers: Iterable[Any]) -> Any:
    """Build a `MarkerArray`."""
    return BAG.type("visualization_msgs/msg/MarkerArray")(list(markers))


def point_list(points: np.ndarray) -> list[Any]:
    """Build a `Point` for each row of an array of shape (n, 3)."""
    point = BAG.type("geometry_msgs/msg/Point")
    return [point(*row) for row in points.tolist()]


@cache
def _unused_fields() -> dict[str, Any]:
    no_bytes = np.empty(0, np.uint8)
    return {
        "frame_locked": False,
        "colors": [],
        "texture_resource": "",
        "texture": BAG.type("sensor_msgs/msg/CompressedImage")(BAG.header(0, ""), "", no_bytes),
        "uv_coordinates": [],
        "text": "",
        "mesh_resource": "",
        "mesh_file": BAG.type("visualization_msgs/msg/MeshFile")("", no_bytes),
        "mesh_use_embedded_materials": False,
    }
