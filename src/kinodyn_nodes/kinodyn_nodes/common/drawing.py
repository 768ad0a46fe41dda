"""Forces and scenes as RViz markers."""

from collections.abc import Iterator, Sequence

import numpy as np
from builtin_interfaces.msg import Duration
from scipy.spatial.transform import Rotation
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker

from kinodyn.contact.forces import ContactForces
from kinodyn.contact.scene import Scene
from kinodyn.contact.scene.shapes import shapes
from kinodyn_nodes.common.messages import ROS

_PER_NEWTON, _PER_NEWTON_METRE, _CONE_HEIGHT = 0.001, 0.02, 0.12  # m
_BRIEF = Duration(nanosec=200_000_000)  # so that nothing stale stays on screen
_COLOURS = {
    "force": (0.9, 0.25, 0.1, 1.0),
    "measured_force": (0.1, 0.7, 0.3, 0.8),
    "torque": (0.6, 0.3, 0.8, 1.0),
    "center_of_pressure": (1.0, 0.8, 0.1, 1.0),
    "center_of_mass": (0.1, 0.5, 0.9, 1.0),
    "friction_cone": (0.9, 0.6, 0.1, 0.6),
    "scene": (0.6, 0.6, 0.6, 0.5),
}
_RIM = np.array([[np.cos(angle), np.sin(angle), 0.0] for angle in np.arange(8) * np.pi / 4.0])


def _marker(header: Header, name: str, number: int, kind: int, size: Sequence[float], points: Sequence = ()) -> Marker:
    colour = ColorRGBA(**dict(zip("rgba", _COLOURS[name], strict=True)))
    marker = Marker(header=header, ns=name, id=number, type=kind, color=colour, lifetime=_BRIEF)
    marker.scale, marker.points = (ROS.geometry("Vector3", size), [ROS.geometry("Point", each) for each in points])
    return marker


def force_markers(header: Header, forces: ContactForces, name: str = "force") -> Iterator[Marker]:
    """Draw one row. Of measured forces only the arrows are drawn."""
    for site, touching in enumerate(forces.in_contact[0] == 1.0):
        point, friction = forces.cop[0, site], forces.friction[0, site]
        markers = [(name, Marker.ARROW, (0.02, 0.04, 0.0), [point, point + _PER_NEWTON * forces.force[0, site]])]
        if name == "force":
            rim = np.zeros((0, 3))
            if touching and np.isfinite(friction):
                slant = (friction * _RIM + [0.0, 0.0, 1.0]) / np.hypot(friction, 1.0)
                rim = point + Rotation.from_quat(forces.surface[0, site]).apply(_CONE_HEIGHT * slant)
            edges = [end for at, corner in enumerate(rim) for end in (point, corner, corner, rim[at - 1])]
            markers += [
                (
                    "torque",
                    Marker.ARROW,
                    (0.01, 0.02, 0.0),
                    [point, point + _PER_NEWTON_METRE * forces.moment[0, site]],
                ),
                ("center_of_pressure", Marker.SPHERE_LIST, (0.03,) * 3, [point]),
                ("friction_cone", Marker.LINE_LIST, (0.003, 0.0, 0.0), edges),
            ]
        for label, kind, size, points in markers:
            shown = touching and len(points) > 0
            yield (
                _marker(header, label, site, kind, size, points)
                if shown
                else Marker(header=header, ns=label, id=site, action=Marker.DELETE)
            )
    if name == "force" and np.isfinite(forces.com[0]).all():
        yield _marker(header, "center_of_mass", 0, Marker.SPHERE_LIST, (0.07,) * 3, forces.com)


def scene_markers(header: Header, scene: Scene) -> Iterator[Marker]:
    """Draw a scene in place of any earlier one."""
    yield Marker(header=header, action=Marker.DELETEALL)
    for number, shape in enumerate(shapes(scene)):
        marker = _marker(header, "scene", number, Marker.CUBE if shape.kind == "box" else Marker.CYLINDER, shape.size)
        marker.pose.position = ROS.geometry("Point", shape.center)
        marker.pose.orientation, marker.lifetime = ROS.geometry("Quaternion", shape.orientation), Duration()
        yield marker
