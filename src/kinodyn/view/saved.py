"""Forces that a file already holds: those of a saved result or prediction, and those that sensors measured."""

import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

from kinodyn.api.recording import scene_in_use, stored_settings
from kinodyn.body.body import Body
from kinodyn.contact.forces import ContactForces
from kinodyn.errors import KinodynError, KinodynWarning
from kinodyn.formats import is_bag
from kinodyn.formats.bag.marks import read_marks
from kinodyn.formats.bag.recording import holds_our_poses, read_bag, read_forces, read_session
from kinodyn.report.page import read_measured
from kinodyn.result import Result

_SAME_STAMP = 1e-6  # s


def read_saved(path: Path) -> Result | None:
    """Read a bag's poses together with its forces. Any other file, and a bag that lacks either, gives None."""
    if not (is_bag(path) and holds_our_poses(path)):
        return None
    session = read_session(path)
    stored_forces = read_forces(path)
    if session is None or stored_forces is None:
        return None
    motion = replace(read_bag(path), marks=tuple(read_marks(path)))
    stored = stored_settings(path)
    body = Body.from_skeleton(motion.skeleton, stored["mass"], sex=stored["sex"])
    scene = scene_in_use(None, stored)
    settings = {"name": session.settings.get("name") or path.name, "scene": scene and scene.to_yaml()}
    return Result(motion, body, _on_frames(stored_forces, motion.time), settings, source=path.resolve())


def measured_forces(result: Result, path: Path | None) -> ContactForces | None:
    """Read measured forces from a file, or without one, from the rig of the bag that the result came from."""
    if path is not None:
        return read_measured(result, path)
    session = read_session(result.source) if result.source and is_bag(result.source) else None
    if result.source is None or session is None or not session.rig:
        return None
    try:
        return read_measured(result, result.source)
    except KinodynError as error:
        warnings.warn(f"the rig's forces are not shown: {error}", KinodynWarning, stacklevel=2)
        return None


def _on_frames(stored: ContactForces, time: np.ndarray) -> ContactForces:
    """Give each frame the row with its time. A frame whose forces were not recorded stays unknown."""
    stored = stored[np.argsort(stored.time, kind="stable")]
    rows = np.minimum(stored.time.searchsorted(time - _SAME_STAMP), len(stored) - 1)
    is_stored = np.abs(stored.time[rows] - time) <= _SAME_STAMP
    forces = replace(stored[rows], time=time)
    forces.forget(~is_stored)
    forces.flags[~is_stored] = 0
    return forces
