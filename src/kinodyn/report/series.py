"""The numbers that the report draws, packed small enough for one file."""

from base64 import b64encode
from typing import Any
from zlib import compress

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX, JOINTS, PARENTS
from kinodyn.contact.forces import INTERVAL, ContactForces
from kinodyn.contact.scene.shapes import shapes
from kinodyn.contact.sites.table import site_points
from kinodyn.result import Result

_MOST_SAMPLES, _MOST_POSES = 61_000, 19_000  # ten minutes at 100 and at 30 Hz
_UNKNOWN = -32768
LOADED_JOINTS = [
    joint
    for joint in JOINTS
    if joint.endswith(("l5_s1", "hip", "knee", "ankle", "elbow")) or joint in ("left_shoulder", "right_shoulder")
]


def packed(values: np.ndarray, least_step: float) -> dict[str, Any]:
    """Store columns as deflated differences of 16-bit integers. NaN stays unknown."""
    columns = values.reshape(len(values), -1).T
    step = max(float(np.abs(columns[np.isfinite(columns)]).max(initial=0.0)) / 32000.0, least_step)
    counts = np.where(np.isfinite(columns), np.round(columns / step), _UNKNOWN).astype(np.int64)
    changes = np.diff(counts.ravel(), prepend=0).astype("<i2")
    return {"step": step, "rows": len(values), "packed": b64encode(compress(changes.tobytes())).decode()}


def series(result: Result, measured: ContactForces | None) -> dict[str, Any]:
    """Return what report.js reads. Long recordings are thinned; the tables use every frame."""
    rows = slice(None, None, -(-len(result.motion) // _MOST_SAMPLES))
    forces, motion, weight = result.forces[rows], result.motion[rows], result.body.weight
    stride, fine = -(-len(motion) // _MOST_POSES), 2e-4 * weight
    shown = [k for k in range(len(forces.names)) if k < 2 or (forces.in_contact[:, k] == 1.0).any()]
    root, loads = motion.positions[:, 0], result.joint_loads()
    joints = [JOINTS.index(name) for name in LOADED_JOINTS]
    data = {
        "start": float(forces.time[0]),
        "time": np.round(np.diff(np.round(forces.time, 5), prepend=forces.time[0]), 5).tolist(),
        "contacts": [forces.names[k] for k in shown],
        "weight": weight,
        "unit": "N" if result.mass_known else "body weights",
        "root": packed(root, 1e-3),
        "points": packed(_points(result, rows, stride) - root[::stride, None], 1e-3),
        "stride": stride,
        "bones": _BONES,
        "touching": packed(forces.in_contact[:, shown], 1.0),
        "force": packed(forces.force[:, shown], fine),
        "interval": packed(INTERVAL * forces.force_std[:, shown], fine),
        "cop": packed(forces.cop[:, shown] - root[:, None], 1e-3),
        "residual": packed(np.linalg.norm(forces.residual.reshape(-1, 2, 3), axis=2), fine),
        "flags": packed(forces.flags, 1.0),
        "joints": LOADED_JOINTS,
        "moments": packed(loads.moment[rows][:, joints], fine),
        "scene": [_edges(shape.center, shape.orientation, shape.size) for shape in shapes(result.scene)],
    }
    return data | ({"measured": packed(measured.force[rows][:, shown], fine)} if measured else {})


def _points(result: Result, rows: slice, stride: int) -> np.ndarray:
    """Return the segments' origins, then the feet's and hands' points, then the top of the head."""
    motion = result.motion[rows][::stride]
    rotations = motion.rotations()
    ends = site_points(motion.skeleton, motion.positions, rotations)[:, :4].reshape(len(motion), -1, 3)
    top = motion.positions[:, INDEX["head"]] + rotations[:, INDEX["head"]] @ motion.skeleton.head_top
    return np.concatenate([motion.positions, ends, top[:, None]], axis=1)


_BONES = [[int(parent), child] for child, parent in enumerate(PARENTS)][1:]
_BONES += [
    [INDEX["left_foot"], 23],
    [23, 24],
    [24, 25],
    [INDEX["right_foot"], 26],
    [26, 27],
    [27, 28],
    [29, 31],
    [32, 34],
    [INDEX["head"], 35],
]


def _edges(center: np.ndarray, orientation: np.ndarray, size: np.ndarray) -> list:
    signs = np.array([[x, y, z] for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
    corners = np.round(center + Rotation.from_quat(orientation).apply(signs * size), 3).tolist()
    return [[corners[a], corners[a | bit]] for a in range(8) for bit in (1, 2, 4) if not a & bit]
