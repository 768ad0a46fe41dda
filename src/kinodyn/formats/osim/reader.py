"""From a .mot or .sto file of joint angles, and their model, to a Motion."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from kinodyn.errors import InvalidInput, UnreadableFile, UnusableMotion
from kinodyn.formats import limits
from kinodyn.formats.limits import Malformed
from kinodyn.formats.osim.clock import distinct_rows, unrounded
from kinodyn.formats.osim.coordinates import find_columns, in_radians, looks_like_angles, require_angles
from kinodyn.formats.osim.landmarks import Anatomy, follow
from kinodyn.formats.osim.model import Model
from kinodyn.formats.osim.table import read_columns, read_header
from kinodyn.motion.axes import TO_Z_UP
from kinodyn.motion.checks import require_free_body
from kinodyn.motion.markers.fit import fit_markers
from kinodyn.motion.markers.markers import Markers
from kinodyn.motion.motion import Motion
from kinodyn.motion.up_axis.choice import find_up_axis
from kinodyn.motion.up_axis.sample import sample_in_file_axes

_SAME_HEIGHT = 0.1  # of the person's
_CLEARLY_BENT = np.radians(25.0)  # no knee bends this far backwards


def read_joint_angles(
    path: Path, *, osim: str | PathLike[str] | None = None, height: float | None = None, up_axis: str | None = None
) -> Motion:
    """Read the result of inverse kinematics, or the states of a simulation.

    Args:
        path: The .mot or .sto file.
        osim: The model that the angles were computed with, scaled to the person.
        height: The person's, in m. The model sets the size, and a note says so if the two differ.
        up_axis: A key of `TO_Z_UP`. By default the one along which the model stands, unless the motion shows another.

    Returns:
        The motion in m and with Z up, on the file's clock. A row with a NaN is a missing frame.

    Raises:
        InvalidInput: No model is given, or OpenSim is not installed.
        UnreadableFile: A file is damaged or too large, or the table holds no joint angles.
        UnusableMotion: The model has no two legs, or the table does not belong to it.
    """
    path = Path(path)
    with limits.reading(path), limits.open_text(path) as file:
        header = read_header(file, path)
        require_angles(header)
        if osim is None:
            raise InvalidInput(f"the joint angles in {path} need their scaled model; give its .osim file with --osim")
        model = Model.read(Path(osim))
        anatomy = Anatomy(model)
        columns, notes = find_columns(header, model, anatomy)
        table = read_columns(file, path, header, list(columns.values()))
        rows = distinct_rows(table.time)

        values = np.tile([coordinate.default for coordinate in model.coordinates], (len(rows), 1))
        values[:, list(columns)] = table.values[rows]
        whole = np.isfinite(values).all(axis=1)
        if not whole.any():
            raise Malformed("no row has a number for each coordinate")
        values = in_radians(values[whole], columns, header, model, anatomy)

    landmarks = anatomy.landmarks()
    points = np.full((len(rows), len(landmarks), 3), np.nan)
    points[whole] = follow(model, landmarks, values)
    time = unrounded(table.time[rows])
    failed = _knees_bend_backwards(dict(zip(landmarks, points.swapaxes(0, 1), strict=True)), model)
    if failed.any():
        points[failed] = np.nan
        note = f"{failed.sum()} rows from {time[failed][0]:.2f} s on bend a knee backwards, and are taken as missing"
        notes = (*notes, note)

    markers = Markers(time, tuple(landmarks), points, unit=1.0, frame_numbers=rows)
    motion = _fit(markers, anatomy, up_axis)
    require_free_body(motion)
    if height is not None and abs(motion.skeleton.height / height - 1.0) > _SAME_HEIGHT:
        note = f"the model is {motion.skeleton.height:.2f} m tall, and not {height:.2f}; is it the scaled one?"
        notes = (*notes, note)
    return replace(motion, notes=(*table.notes, *notes, *motion.notes))


def holds_joint_angles(path: Path) -> bool:
    """Tell from its header alone whether a .mot or .sto file holds joint angles, and not forces or other results."""
    try:
        with limits.reading(path), limits.open_text(path) as file:
            return looks_like_angles(read_header(file, path))
    except UnreadableFile:
        return False


def _knees_bend_backwards(paths: dict[str, np.ndarray], model: Model) -> np.ndarray:
    """Tell in which frames inverse kinematics has failed, from the landmarks' paths by name.

    Raises:
        UnusableMotion: The knees bend backwards more often than forwards, as with the angles of another model.
    """
    flexions = []
    for side, leftwards in (("right", -1.0), ("left", 1.0)):
        thigh = paths[f"{side}_knee_centre"] - paths[f"{side}_hip_centre"]
        shank = paths[f"{side}_ankle_centre"] - paths[f"{side}_knee_centre"]
        left = leftwards * (paths[f"{side}_knee_lateral"] - paths[f"{side}_knee_medial"])
        left /= np.linalg.norm(left, axis=1, keepdims=True)
        flexions.append(np.arctan2(np.vecdot(np.cross(thigh, shank), left), np.vecdot(thigh, shank)))
    backwards = np.min(flexions, axis=0) < -_CLEARLY_BENT
    forwards = np.max(flexions, axis=0) > _CLEARLY_BENT
    if backwards.sum() > forwards.sum():
        raise UnusableMotion(
            f"on {model.path.name} these angles bend the knees backwards; give the model that they were "
            "computed with, since gait2392 and Rajagopal's count the knee's angle in opposite senses"
        )
    return backwards


def _fit(markers: Markers, anatomy: Anatomy, up_axis: str | None) -> Motion:
    """Fit the person. Inverse kinematics of markers with another up axis lays a model on its side, so check that."""
    if up_axis:
        return fit_markers(markers, up_axis=up_axis)
    model_up = anatomy.body_to_ground[:, 2]
    custom = max(TO_Z_UP, key=lambda axis: TO_Z_UP[axis][2] @ model_up)
    motion = fit_markers(markers, up_axis=custom)
    up = find_up_axis(sample_in_file_axes(motion), custom=custom)
    if up.name != custom:
        motion = fit_markers(markers, up_axis=up.name)
    return replace(motion, up_axis_grounds=up.grounds, notes=(*up.notes, *motion.notes))
