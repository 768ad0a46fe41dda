"""The body as a URDF: its inertias, simple shapes, and three hinges for each spherical joint."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from kinodyn.body.body import Body
from kinodyn.body.segments import INDEX, MIRROR, PARENTS, SEGMENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.body.urdf.joints import HINGES

_COLORS = {"trunk": (0.78, 0.78, 0.80, 1.0), "left": (0.35, 0.55, 0.85, 1.0), "right": (0.88, 0.52, 0.30, 1.0)}

# In body heights: the depth and width of the trunk's boxes, and the limbs' radii.
_TRUNK = {"pelvis": (0.10, 0.17), "l5": (0.09, 0.145), "l3": (0.09, 0.145), "t12": (0.10, 0.16), "t8": (0.105, 0.175)}
_RADII = {"neck": 0.025, "shoulder": 0.02, "upper_arm": 0.023, "forearm": 0.018, "upper_leg": 0.038, "lower_leg": 0.026}


class Hinge(NamedTuple):
    """A URDF joint, the links that it joins, and the child's origin in the parent's frame."""

    name: str
    parent: str
    child: str
    origin: np.ndarray


class _Shape(NamedTuple):
    kind: str
    sizes: dict[str, object]
    center: np.ndarray
    rpy: np.ndarray = np.zeros(3)


def hinges(skeleton: Skeleton) -> Iterator[Hinge]:
    """Yield the joints in the order of `HINGES`. Two bare links lie between a segment and its parent."""
    for child in range(1, len(SEGMENTS)):
        names = HINGES[3 * child - 3 : 3 * child]
        links = (SEGMENTS[PARENTS[child]], f"{names[0]}_link", f"{names[1]}_link", SEGMENTS[child])
        for step, name in enumerate(names):
            yield Hinge(name, links[step], links[step + 1], np.zeros(3) if step else skeleton.offsets[child])


def to_urdf(body: Body, *, name: str = "human") -> str:
    """Describe a body. The root link is the pelvis, and all angles zero give the T-pose."""
    robot = ElementTree.Element("robot", name=name)
    for color, rgba in _COLORS.items():
        _add(_add(robot, "material", name=color), "color", rgba=rgba)
    for segment in SEGMENTS:
        _add_segment(robot, body, segment)
    for hinge in hinges(body.skeleton):
        if hinge.child not in INDEX:
            _add(robot, "link", name=hinge.child)
        joint = _add(robot, "joint", name=hinge.name, type="continuous")
        _add(joint, "parent", link=hinge.parent)
        _add(joint, "child", link=hinge.child)
        _add(joint, "origin", xyz=hinge.origin)
        _add(joint, "axis", xyz=[float(axis == hinge.name[-1]) for axis in "xyz"])
    ElementTree.indent(robot)
    return f'<?xml version="1.0"?>\n{ElementTree.tostring(robot, encoding="unicode")}\n'


def _add(parent: ElementTree.Element, tag: str, /, **values: object) -> ElementTree.Element:
    def text(value: object) -> str:
        if isinstance(value, str):
            return value
        return " ".join(f"{round(number, 9) + 0.0:.7g}" for number in np.ravel(np.asarray(value, float)))

    return ElementTree.SubElement(parent, tag, {key: text(value) for key, value in values.items()})


def _add_segment(robot: ElementTree.Element, body: Body, segment: str) -> None:
    link, index = _add(robot, "link", name=segment), INDEX[segment]
    if body.masses[index] > 0.0:
        inertial, tensor = _add(link, "inertial"), body.inertias[index]
        _add(inertial, "origin", xyz=body.coms[index])
        _add(inertial, "mass", value=body.masses[index])
        entries = {f"i{'xyz'[i]}{'xyz'[j]}": tensor[i, j] for i in range(3) for j in range(i, 3)}
        _add(inertial, "inertia", **entries)
    side = segment.partition("_")[0]
    for shape in _shapes(body.skeleton, segment):
        for role in ("visual", "collision"):
            element = _add(link, role)
            _add(element, "origin", xyz=shape.center, rpy=shape.rpy)
            _add(_add(element, "geometry"), shape.kind, **shape.sizes)
            if role == "visual":
                _add(element, "material", name=side if side in _COLORS else "trunk")


def _shapes(skeleton: Skeleton, segment: str) -> Iterator[_Shape]:
    height, index = skeleton.height, INDEX[segment]
    part = segment.removeprefix("left_").removeprefix("right_")
    side = MIRROR if segment.startswith("left_") else np.ones(3)

    def box(low: tuple[float, ...], high: tuple[float, ...]) -> _Shape:
        return _Shape("box", {"size": np.abs(np.subtract(high, low))}, side * np.add(low, high) / 2.0)

    if part in _TRUNK:
        depth, width = height * np.array(_TRUNK[part]) / 2.0
        top = skeleton.offsets[index + 1, 2] * (0.8 if part == "t8" else 1.0)
        yield box((-depth, -width, -0.03 * height if part == "pelvis" else 0.0), (depth, width, top))
    elif part in _RADII:
        radius, end = height * _RADII[part], skeleton.offsets[index + 1]
        length = np.linalg.norm(end)
        if length > 0.0:
            along = end / length
            rpy = np.array([0.0, np.arccos(np.clip(along[2], -1.0, 1.0)), np.arctan2(along[1], along[0])])
            yield _Shape("cylinder", {"radius": radius, "length": length}, end / 2.0, rpy)
        yield _Shape("sphere", {"radius": 1.1 * radius}, np.zeros(3))
    elif part == "head":
        center = skeleton.head_top - [0.0, 0.0, 0.058 * height]
        yield _Shape("sphere", {"radius": 0.058 * height}, center)
        yield _Shape("sphere", {"radius": 0.012 * height}, center + np.array([0.056 * height, 0.0, 0.0]))
    elif part == "hand":
        yield box((-0.024 * height, 0.0, -0.008 * height), (0.024 * height, skeleton.fingertip[1], 0.008 * height))
    elif part == "foot":
        ball = skeleton.offsets[index + 1, 0]
        yield box((skeleton.heel[0], -0.026 * height, skeleton.heel[2]), (ball, 0.026 * height, -0.008 * height))
    else:
        yield box((0.0, -0.026 * height, skeleton.toe_tip[2]), (skeleton.toe_tip[0], 0.026 * height, 0.008 * height))
