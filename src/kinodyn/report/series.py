"""The numbers that the report draws, packed small enough for one file."""

from base64 import b64encode
from itertools import combinations, product
from math import ceil
from typing import Any
from zlib import compress

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX, JOINTS, PARENTS
from kinodyn.contact.forces import INTERVAL, SITES, ContactForces
from kinodyn.contact.scene.mesh.outline import creases, thinned
from kinodyn.contact.scene.shapes import shapes
from kinodyn.contact.sites.geometry import extremity_points
from kinodyn.motion.motion import Motion
from kinodyn.report.colours import colour_of
from kinodyn.result import Result

_MOST_SAMPLES = 61_000  # ten minutes at 100 Hz
_MOST_POSES = 19_000  # ten minutes at 30 Hz
_MOST_TRIANGLES = 4000  # of all meshes together
_SURROUNDINGS = 3.0  # m around the person, beyond which a mesh is not drawn
_TIME_DECIMALS = 5
_LENGTH_STEP = 1e-3  # m
_FORCE_STEP = 2e-4  # body weights
_LARGEST_COUNT = 32000.0  # of steps; it must fit 16 bits
_UNKNOWN = -32768  # the count that stands for NaN

_PLOTTED_JOINTS = [
    joint
    for joint in JOINTS
    if joint.endswith(("l5_s1", "hip", "knee", "ankle", "elbow")) or joint in ("left_shoulder", "right_shoulder")
]
_FEET = ("left_foot", "right_foot")
_HANDS = ("left_hand", "right_hand")

# The stick figure's points are the segments' origins, three of each foot and hand, and the top of the head.
_POINTS_PER_SITE = 3
_FIRST_POINT = {site: len(PARENTS) + _POINTS_PER_SITE * place for place, site in enumerate(_FEET + _HANDS)}
_HEAD_TOP = len(PARENTS) + _POINTS_PER_SITE * len(_FIRST_POINT)


def packed(values: np.ndarray, least_step: float) -> dict[str, Any]:
    """Store columns as deflated differences of 16-bit integers. NaN stays unknown.

    Args:
        values: A row for each frame. Further axes are flattened into columns.
        least_step: The finest resolution that is worth storing, in the values' unit.
    """
    columns = values.reshape(len(values), -1).T
    known = np.isfinite(columns)
    largest = float(np.abs(columns[known]).max(initial=0.0))
    step = max(largest / _LARGEST_COUNT, least_step)
    counts = np.where(known, np.round(columns / step), _UNKNOWN).astype(np.int64)
    changes = np.diff(counts.ravel(), prepend=0).astype("<i2")
    return {"step": step, "rows": len(values), "packed": b64encode(compress(changes.tobytes())).decode()}


def series(result: Result, measured: ContactForces | None) -> dict[str, Any]:
    """Return what report.js reads. Long recordings are thinned; the tables use every frame."""
    rows = slice(None, None, ceil(len(result.motion) / _MOST_SAMPLES))
    forces = result.forces[rows]
    motion = result.motion[rows]
    pose_stride = ceil(len(motion) / _MOST_POSES)
    pelvis = motion.positions[:, INDEX["pelvis"]]
    points_from_pelvis = _figure_points(motion[::pose_stride]) - pelvis[::pose_stride, None]
    time_steps = np.diff(np.round(forces.time, _TIME_DECIMALS), prepend=forces.time[0])

    in_measured = np.array([SITES.index(name) for name in forces.names])
    ever_touches = (forces.in_contact == 1.0).any(axis=0)
    if measured:
        ever_touches |= (measured.in_contact[:, in_measured] == 1.0).any(axis=0)
    sites = [site for site, name in enumerate(forces.names) if name in _FEET or ever_touches[site]]
    joints = [JOINTS.index(name) for name in _PLOTTED_JOINTS]
    residual_force_and_moment = np.linalg.norm(forces.residual.reshape(-1, 2, 3), axis=2)
    force_step = _FORCE_STEP * result.body.weight
    data = {
        "start": float(forces.time[0]),
        "time": np.round(time_steps, _TIME_DECIMALS).tolist(),
        "contacts": [forces.names[site] for site in sites],
        "colours": [colour_of(forces.names[site]) for site in sites],
        "weight": result.body.weight,
        "unit": "N" if result.mass_known else "body weights",
        "root": packed(pelvis, _LENGTH_STEP),
        "points": packed(points_from_pelvis, _LENGTH_STEP),
        "stride": pose_stride,
        "bones": _bones(),
        "touching": packed(forces.in_contact[:, sites], 1.0),
        "force": packed(forces.force[:, sites], force_step),
        "interval": packed(INTERVAL * forces.force_std[:, sites], force_step),
        "cop": packed(forces.cop[:, sites] - pelvis[:, None], _LENGTH_STEP),
        "residual": packed(residual_force_and_moment, force_step),
        "spans": [[span.start, span.end, span.kind] for span in result.flagged_spans()],
        "marks": [[mark.time, mark.text] for mark in result.marks],
        "joints": _PLOTTED_JOINTS,
        "moments": packed(result.joint_loads().moment[rows][:, joints], force_step),
        "scene": [_edges(shape.center, shape.orientation, shape.size) for shape in shapes(result.scene)],
        "meshes": _mesh_edges(result),
    }
    if measured:
        data["measured"] = packed(measured.force[rows][:, in_measured[sites]], force_step)
    return data


def _figure_points(motion: Motion) -> np.ndarray:
    """Return the stick figure's points in the world, in m, shape (n, points, 3)."""
    rotations = motion.rotations()
    of_feet_and_hands = extremity_points(motion.skeleton, motion.positions, rotations).reshape(len(motion), -1, 3)
    head = INDEX["head"]
    head_top = motion.positions[:, head] + rotations[:, head] @ motion.skeleton.head_top
    return np.concatenate([motion.positions, of_feet_and_hands, head_top[:, None]], axis=1)


def _bones() -> list[list[int]]:
    """Return the stick figure's lines, as pairs of points."""
    bones = [[int(PARENTS[child]), child] for child in range(1, len(PARENTS))]
    for foot in _FEET:
        heel = _FIRST_POINT[foot]
        ball = heel + 1
        tip = heel + 2
        bones += [[INDEX[foot], heel], [heel, ball], [ball, tip]]
    for hand in _HANDS:
        first = _FIRST_POINT[hand]
        bones.append([first, first + _POINTS_PER_SITE - 1])
    bones.append([INDEX["head"], _HEAD_TOP])
    return bones


def _mesh_edges(result: Result) -> list:
    """Return the edges of the meshes near the person, each as its two ends in the world, in m."""
    meshes = result.scene.meshes
    pelvis = result.motion.positions[result.motion.valid, INDEX["pelvis"]]
    if not meshes or not len(pelvis):
        return []
    triangles = np.concatenate([mesh.triangles() for mesh in meshes])
    reaches_in = triangles.max(axis=1) > pelvis.min(axis=0) - _SURROUNDINGS
    starts_in = triangles.min(axis=1) < pelvis.max(axis=0) + _SURROUNDINGS
    near = triangles[(reaches_in & starts_in).all(axis=1)]
    return np.round(creases(thinned(near, _MOST_TRIANGLES)), 3).tolist()


def _edges(center: np.ndarray, orientation: np.ndarray, size: np.ndarray) -> list:
    """Return the twelve edges of a box, each as its two ends in the world, in m."""
    unit_corners = np.array(list(product((-0.5, 0.5), repeat=3)))
    corners = center + Rotation.from_quat(orientation).apply(unit_corners * size)
    corners = np.round(corners, 3).tolist()
    return [
        [corners[first], corners[second]]
        for first, second in combinations(range(len(corners)), 2)
        if np.count_nonzero(unit_corners[first] != unit_corners[second]) == 1
    ]
