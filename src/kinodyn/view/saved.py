"""A result or a prediction that was saved as a bag, with the forces that it had then."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from kinodyn.api.recording import scene_in_use, stored_settings
from kinodyn.body.body import Body
from kinodyn.contact.forces import ContactForces
from kinodyn.formats import is_bag
from kinodyn.formats.bag.recording import holds_our_poses, read_bag, read_forces, read_session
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
    motion = read_bag(path)
    body = Body.from_skeleton(motion.skeleton, session.mass, sex=session.sex)
    scene = scene_in_use(None, stored_settings(path))
    settings = {"name": session.settings.get("name") or path.name, "scene": scene and scene.to_yaml()}
    return Result(motion, body, _on_frames(stored_forces, motion.time), settings, source=path.resolve())


def _on_frames(stored: ContactForces, time: np.ndarray) -> ContactForces:
    """Give each frame the row with its time. A frame whose forces were not recorded stays unknown."""
    stored = stored[np.argsort(stored.time, kind="stable")]
    rows = np.minimum(stored.time.searchsorted(time - _SAME_STAMP), len(stored) - 1)
    is_stored = np.abs(stored.time[rows] - time) <= _SAME_STAMP
    forces = replace(stored[rows], time=time)
    forces.forget(~is_stored)
    forces.flags[~is_stored] = 0
    return forces
