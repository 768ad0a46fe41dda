"""The body as a URDF: its inertias, simple solids, and three hinges for each spherical joint."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import ArrayLike

from kinodyn.body.body import Body
from kinodyn.body.segments import INDEX, PARENTS, SEGMENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.body.urdf.joints import HINGES, UNIT_VECTORS
from kinodyn.body.urdf.solids import Solid, solids

_COLORS = {
    "trunk": (0.78, 0.78, 0.80, 1.0),
    "left": (0.35, 0.55, 0.85, 1.0),
    "right": (0.88, 0.52, 0.30, 1.0),
}


class Hinge(NamedTuple):
    """A URDF joint.

    Attributes:
        name: One of `HINGES`. Its last letter is its axis.
        parent: The link before it.
        child: The link after it.
        origin: The child's, in the parent's frame, in m, shape (3,).
    """

    name: str
    parent: str
    child: str
    origin: np.ndarray


def to_urdf(body: Body, *, name: str = "human") -> str:
    """Describe a body in URDF.

    Args:
        body: Its geometry and inertias.
        name: The robot's.

    Returns:
        The text of the file. Its root link is the pelvis, and all angles zero give the T-pose.
    """
    robot = Element("robot", name=name)
    for color, rgba in _COLORS.items():
        material = _add(robot, "material", name=color)
        _add(material, "color", rgba=rgba)
    for segment in SEGMENTS:
        _add_segment(robot, body, segment)
    for hinge in hinges(body.skeleton):
        _add_hinge(robot, hinge)
    ElementTree.indent(robot)
    text = ElementTree.tostring(robot, encoding="unicode")
    return f'<?xml version="1.0"?>\n{text}\n'


def hinges(skeleton: Skeleton) -> Iterator[Hinge]:
    """Yield the URDF's joints in the order of `HINGES`. Two bare links lie between a segment and its parent."""
    for joint, segment in enumerate(SEGMENTS[1:]):
        first, second, third = HINGES[3 * joint : 3 * joint + 3]
        index = INDEX[segment]
        yield Hinge(first, parent=SEGMENTS[PARENTS[index]], child=f"{first}_link", origin=skeleton.offsets[index])
        yield Hinge(second, parent=f"{first}_link", child=f"{second}_link", origin=np.zeros(3))
        yield Hinge(third, parent=f"{second}_link", child=segment, origin=np.zeros(3))


def _add_hinge(robot: Element, hinge: Hinge) -> None:
    if hinge.child not in SEGMENTS:
        _add(robot, "link", name=hinge.child)
    joint = _add(robot, "joint", name=hinge.name, type="continuous")
    _add(joint, "parent", link=hinge.parent)
    _add(joint, "child", link=hinge.child)
    _add(joint, "origin", xyz=hinge.origin)
    _add(joint, "axis", xyz=UNIT_VECTORS[hinge.name[-1]])


def _add_segment(robot: Element, body: Body, segment: str) -> None:
    link = _add(robot, "link", name=segment)
    if body.masses[INDEX[segment]] > 0.0:
        _add_inertial(link, body, INDEX[segment])
    side = segment.partition("_")[0]
    color = side if side in _COLORS else "trunk"
    for solid in solids(body.skeleton, segment):
        visual = _add_solid(link, "visual", solid)
        _add(visual, "material", name=color)
        _add_solid(link, "collision", solid)


def _add_inertial(link: Element, body: Body, segment: int) -> None:
    inertial = _add(link, "inertial")
    _add(inertial, "origin", xyz=body.coms[segment])
    _add(inertial, "mass", value=body.masses[segment])
    xx, xy, xz, yy, yz, zz = body.inertias[segment][np.triu_indices(3)]
    _add(inertial, "inertia", ixx=xx, ixy=xy, ixz=xz, iyy=yy, iyz=yz, izz=zz)


def _add_solid(link: Element, tag: str, solid: Solid) -> Element:
    element = _add(link, tag)
    _add(element, "origin", xyz=solid.center, rpy=solid.rpy)
    geometry = _add(element, "geometry")
    _add(geometry, solid.kind, **solid.sizes)
    return element


def _add(parent: Element, tag: str, /, **attributes: str | ArrayLike) -> Element:
    """Append an element, and return it."""
    texts = {key: _as_text(value) for key, value in attributes.items()}
    return ElementTree.SubElement(parent, tag, texts)


def _as_text(value: str | ArrayLike) -> str:
    if isinstance(value, str):
        return value
    # Rounding drops the noise of arithmetic, and adding zero turns -0 into 0.
    numbers = np.round(np.ravel(value), 9) + 0.0
    return " ".join(f"{number:.7g}" for number in numbers)
