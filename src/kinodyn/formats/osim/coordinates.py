"""Which columns of a table are which coordinates of a model, and in what unit."""

import re
from collections.abc import Collection

import numpy as np

from kinodyn.errors import UnusableMotion
from kinodyn.formats.limits import Malformed
from kinodyn.formats.osim.landmarks import Anatomy
from kinodyn.formats.osim.model import Model
from kinodyn.formats.osim.table import Header
from kinodyn.motion.inferred import Inferred

# OpenSim's tools give these tables the same columns as the coordinates' values. Only the title tells them apart.
_OTHER_QUANTITIES = {"speeds": "speeds", "accelerations": "accelerations", "positionerrors": "tracking errors"}
_STATE = re.compile(r"(?:.*/)?([^/]+)/value")
_MOVES_THE_PELVIS = re.compile(r"pelvis_(t[xyz]|tilt)")
_FORCE = re.compile(r"force|torque|moment|grf", re.IGNORECASE)

_LARGEST_LEG_ANGLE = np.pi  # rad; legs with a larger one are in degrees
_STANDING = 0.03  # m; the pelvis strays no further while no joint of the legs passes 3 degrees
_NAMES_IN_A_MESSAGE = 12


def coordinate_name(column: str) -> str:
    """Return a column's name in lower case, and without the path that a state has: /jointset/hip/flexion/value."""
    state = _STATE.fullmatch(column.lower())
    return state[1] if state else column.lower()


def looks_like_angles(header: Header) -> bool:
    """Tell without the model whether a table holds a person's coordinates."""
    has_pelvis = any(_MOVES_THE_PELVIS.fullmatch(coordinate_name(name)) for name in header.names)
    has_states = any(_STATE.fullmatch(name) for name in header.names)
    return (has_pelvis or has_states) and _other_quantity(header) is None


def require_angles(header: Header) -> None:
    """Refuse a table that plainly holds something else than the values of coordinates."""
    if quantity := _other_quantity(header):
        raise Malformed(f"it holds the coordinates' {quantity}; give their values, such as the Kinematics_q file")
    if not looks_like_angles(header) and any(_FORCE.search(name) for name in header.names):
        raise Malformed(
            "it holds forces or moments, and no joint angles; give the result of inverse kinematics as the "
            "recording, and measured forces with --measured"
        )


def find_columns(header: Header, model: Model, anatomy: Anatomy) -> Inferred[dict[int, int]]:
    """Return the column of each coordinate that has one, by the coordinate's index.

    Raises:
        Malformed: A coordinate has two columns.
        UnusableMotion: The pelvis, a thigh or a shank would not move as it was captured.
    """
    names = [coordinate_name(name) for name in header.names]
    columns = {}
    for index, coordinate in enumerate(model.coordinates):
        name = coordinate.name.lower()
        if names.count(name) > 1:
            raise Malformed(f"it has two columns for {coordinate.name}")
        if name in names:
            columns[index] = names.index(name)

    free = [each for each in model.coordinates if each.is_free and each.body in anatomy.moving_bodies]
    absent = [each for each in free if each.name.lower() not in names]
    moved = {each.body for each in free if each not in absent}
    lacks_the_path = any(each.is_length and each.body in model.lineage(anatomy.bodies["pelvis"]) for each in absent)
    lacks_a_joint = any(each.body in anatomy.leg_bodies and each.body not in moved for each in absent)
    absent_names = _listed([each.name for each in absent])
    if lacks_the_path or lacks_a_joint or not columns:
        raise UnusableMotion(
            f"the table lacks these coordinates of {model.path.name}: {absent_names}. It has: {_listed(header.names)}. "
            "Ground forces need the pelvis's path and both legs; give the model that the angles were computed with"
        )
    note = f"the table lacks these coordinates, which keep the model's default values: {absent_names}"
    return Inferred(columns, (note,) if absent else ())


def in_radians(
    values: np.ndarray, given: Collection[int], header: Header, model: Model, anatomy: Anatomy
) -> np.ndarray:
    """Return the values of all c coordinates in rad and m.

    Args:
        values: As the table has them, shape (n, c).
        given: The indices of the coordinates that come from the table. The others are in rad and m already.
        header: The table's.
        model: Whose coordinates these are.
        anatomy: The model's.

    Raises:
        Malformed: The size of the legs' angles contradicts the header.
    """
    is_given = np.isin(np.arange(len(model.coordinates)), list(given))
    is_angle = is_given & [each.is_angle for each in model.coordinates]
    is_length = is_given & [each.is_length for each in model.coordinates]
    in_a_leg = is_angle & [each.body in anatomy.leg_bodies for each in model.coordinates]
    sizes = np.percentile(np.abs(values), 95, axis=0)
    too_large_for_radians = sizes > _LARGEST_LEG_ANGLE
    in_degrees = bool(too_large_for_radians[in_a_leg].any())

    stated = header.setting("indegrees")
    if stated in ("no", "false") and in_degrees:
        raise Malformed("it says inDegrees=no, but its legs' angles are too large for radians; correct that line")
    if stated in ("yes", "true") and not in_degrees:
        if np.ptp(values[:, is_length], axis=0).max(initial=0.0) > _STANDING:
            raise Malformed("it says inDegrees=yes, but its legs' angles are too small for degrees; correct that line")
        in_degrees = True

    # A coordinate that both turns and shifts a body is written in rad by OpenSim 4, and was in degrees before.
    is_angle |= is_given & ~is_length & too_large_for_radians
    return np.where(is_angle & in_degrees, np.radians(values), values)


def _other_quantity(header: Header) -> str | None:
    titles = (remark.removeprefix("name").strip() for remark in header.remarks)
    return next((_OTHER_QUANTITIES[title] for title in titles if title in _OTHER_QUANTITIES), None)


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_NAMES_IN_A_MESSAGE]) + ", ..." * (len(names) > _NAMES_IN_A_MESSAGE)
