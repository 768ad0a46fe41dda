"""Forces and scenes as RViz markers."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point
from scipy.spatial.transform import Rotation
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker

from kinodyn.contact.forces import ContactForces
from kinodyn.contact.scene import Mesh, Scene
from kinodyn.contact.scene.mesh.outline import thinned
from kinodyn.contact.scene.shapes import shapes
from kinodyn_nodes.common.messages import ROS

_METRES_PER_NEWTON = 0.001
_METRES_PER_NEWTON_METRE = 0.02
_CONE_EDGE_LENGTH = 0.12  # m
_CONE_EDGE_ANGLES = np.linspace(0.0, 2.0 * np.pi, 8, endpoint=False)  # rad, about the surface's normal
_UNIT_CIRCLE = np.array([[np.cos(angle), np.sin(angle), 0.0] for angle in _CONE_EDGE_ANGLES])
_NORMAL = np.array([0.0, 0.0, 1.0])
_LIFETIME = Duration(nanosec=200_000_000)  # so that nothing stale stays on screen


class _Style(NamedTuple):
    """How one quantity is drawn.

    Attributes:
        namespace: The name under which RViz lets the user hide it.
        shape: One of the types of `Marker`.
        scale: In m: an arrow's shaft and head diameters, a sphere's three diameters, or a line's width.
        rgba: Its colour and opacity.
    """

    namespace: str
    shape: int
    scale: Sequence[float]
    rgba: tuple[float, float, float, float]


_FORCE = _Style("force", Marker.ARROW, scale=(0.02, 0.04, 0.0), rgba=(0.9, 0.25, 0.1, 1.0))
_MEASURED_FORCE = _FORCE._replace(namespace="measured_force", rgba=(0.1, 0.7, 0.3, 0.8))
_TORQUE = _Style("torque", Marker.ARROW, scale=(0.01, 0.02, 0.0), rgba=(0.6, 0.3, 0.8, 1.0))
_COP = _Style("center_of_pressure", Marker.SPHERE_LIST, scale=(0.03, 0.03, 0.03), rgba=(1.0, 0.8, 0.1, 1.0))
_COM = _Style("center_of_mass", Marker.SPHERE_LIST, scale=(0.07, 0.07, 0.07), rgba=(0.1, 0.5, 0.9, 1.0))
_CONE = _Style("friction_cone", Marker.LINE_LIST, scale=(0.003, 0.0, 0.0), rgba=(0.9, 0.6, 0.1, 0.6))
_SCENE_RGBA = (0.6, 0.6, 0.6, 0.5)
_MESH = _Style("scene_mesh", Marker.TRIANGLE_LIST, scale=(1.0, 1.0, 1.0), rgba=_SCENE_RGBA)
_MOST_TRIANGLES = 20_000  # of all meshes together
_MESHES_KEPT = 64


def estimate_markers(header: Header, forces: ContactForces) -> Iterator[Marker]:
    """Draw the first row of `forces`: each contact's wrench and cone, and the centre of mass.

    The markers of a site that does not touch are deleted.
    """
    for site, touches in enumerate(forces.in_contact[0] == 1.0):
        if not touches:
            for style in (_FORCE, _TORQUE, _COP, _CONE):
                yield _deletion(header, style, site)
            continue
        cop = forces.cop[0, site]
        yield _arrow(header, _FORCE, site, cop, _METRES_PER_NEWTON * forces.force[0, site])
        yield _arrow(header, _TORQUE, site, cop, _METRES_PER_NEWTON_METRE * forces.moment[0, site])
        yield _marker(header, _COP, site, [cop])
        friction = forces.friction[0, site]
        if np.isfinite(friction):
            yield _marker(header, _CONE, site, _cone_lines(cop, forces.surface[0, site], friction))
        else:
            yield _deletion(header, _CONE, site)
    if np.isfinite(forces.com[0]).all():
        yield _marker(header, _COM, 0, [forces.com[0]])


def measurement_markers(header: Header, forces: ContactForces) -> Iterator[Marker]:
    """Draw the first row of measured `forces`, as one arrow for each contact."""
    for site, touches in enumerate(forces.in_contact[0] == 1.0):
        if touches:
            arrow = _METRES_PER_NEWTON * forces.force[0, site]
            yield _arrow(header, _MEASURED_FORCE, site, forces.cop[0, site], arrow)
        else:
            yield _deletion(header, _MEASURED_FORCE, site)


def scene_markers(header: Header, scene: Scene) -> Iterator[Marker]:
    """Draw a scene's surfaces in place of any earlier ones. They stay until they are replaced."""
    yield Marker(header=header, action=Marker.DELETEALL)
    for number, shape in enumerate(shapes(scene)):
        solid = Marker.CUBE if shape.kind == "box" else Marker.CYLINDER
        marker = _marker(header, _Style("scene", solid, shape.size, _SCENE_RGBA), number, points=[])
        marker.pose.position = ROS.geometry("Point", shape.center)
        marker.pose.orientation = ROS.geometry("Quaternion", shape.orientation)
        marker.lifetime = Duration()
        yield marker
    for number, mesh in enumerate(scene.meshes):
        marker = _marker(header, _MESH, number, points=[])
        at_origin = mesh.model_copy(update={"position": (0.0, 0.0, 0.0)})
        marker.points = _mesh_points(at_origin, _MOST_TRIANGLES // len(scene.meshes))
        marker.pose.position = ROS.geometry("Point", np.array(mesh.position))
        marker.lifetime = Duration()
        yield marker


@lru_cache(maxsize=_MESHES_KEPT)
def _mesh_points(mesh: Mesh, most_triangles: int) -> list[Point]:
    """Return the corners to draw. They are kept, since a drifting suit moves the mesh again and again."""
    corners = thinned(mesh.turned_triangles(), most_triangles).reshape(-1, 3)
    return [ROS.geometry("Point", corner) for corner in corners]


def _cone_lines(apex: np.ndarray, quaternion_surface_to_world: np.ndarray, friction: float) -> list[np.ndarray]:
    """Return the two ends of each line of a friction cone's wire frame, in the world."""
    edges_in_surface = _NORMAL + friction * _UNIT_CIRCLE
    edges_in_surface *= _CONE_EDGE_LENGTH / np.hypot(friction, 1.0)
    rim = apex + Rotation.from_quat(quaternion_surface_to_world).apply(edges_in_surface)
    ends = []
    for index, corner in enumerate(rim):
        ends += [apex, corner]
        ends += [corner, rim[index - 1]]
    return ends


def _arrow(header: Header, style: _Style, number: int, tail: np.ndarray, vector: np.ndarray) -> Marker:
    return _marker(header, style, number, [tail, tail + vector])


def _marker(header: Header, style: _Style, number: int, points: Sequence[np.ndarray]) -> Marker:
    red, green, blue, alpha = style.rgba
    return Marker(
        header=header,
        ns=style.namespace,
        id=number,
        type=style.shape,
        scale=ROS.geometry("Vector3", style.scale),
        color=ColorRGBA(r=red, g=green, b=blue, a=alpha),
        lifetime=_LIFETIME,
        points=[ROS.geometry("Point", point) for point in points],
    )


def _deletion(header: Header, style: _Style, number: int) -> Marker:
    return Marker(header=header, ns=style.namespace, id=number, action=Marker.DELETE)
