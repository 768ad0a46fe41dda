"""Contact forces for OpenSim: a .mot table, and the ExternalLoads file that applies it to a model."""

import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from lxml import etree
from lxml.builder import E

from kinodyn.body.segments import PARENTS, SEGMENTS
from kinodyn.contact.forces import ContactForces
from kinodyn.contact.labels import feet_of
from kinodyn.errors import InvalidInput, KinodynWarning
from kinodyn.formats.atomic import atomic_path
from kinodyn.motion.axes import TO_Z_UP
from kinodyn.motion.gaps import runs
from kinodyn.result import Result

# The bodies of the Rajagopal and Hamner models, without their side. A segment that is not listed belongs to
# its parent's body, as the head does to the torso. The ulna is the bone that an elbow or a forearm rests on.
_BODIES = {
    "pelvis": "pelvis",
    "l5": "torso",
    "upper_arm": "humerus",
    "forearm": "ulna",
    "hand": "hand",
    "upper_leg": "femur",
    "lower_leg": "tibia",
    "foot": "calcn",
    "toe": "toes",
}
_SIDE_ENDINGS = {"right": "_r", "left": "_l"}
_FEWEST_ROWS = 4  # OpenSim fits cubic splines


class _Identifiers(NamedTuple):
    """How the three columns of a contact's force, point and torque start. Each ends in x, y or z."""

    force: str
    point: str
    torque: str


def write_mot(result: Result, path: Path) -> None:
    """Write the table in the recording's own axes and time, and `<stem>.xml` beside it.

    Sites other than feet appear only if they touch. The format has no empty cell, so frames with unknown
    forces are left out, with a warning.
    """
    forces, setup = result.forces, path.with_suffix(".xml")
    contacts = _exported_contacts(forces)
    columns = {"time": forces.time}
    for contact in contacts:
        k = forces.names.index(contact)
        names = _identifiers(contact)
        free = forces.in_contact[:, k, None] == 0.0
        for prefix, in_world in (
            (names.force, np.where(free, 0.0, forces.force[:, k])),
            (names.point, _point_of_application(result, k)),
            (names.torque, np.where(free, 0.0, forces.moment[:, k])),
        ):
            in_file = (in_world @ TO_Z_UP[result.motion.up_axis]).round(6) + 0.0
            columns |= {prefix + axis: values for axis, values in zip("xyz", in_file.T, strict=True)}
    known = np.all([np.isfinite(values) for values in columns.values()], axis=0)
    if known.sum() < _FEWEST_ROWS:
        raise InvalidInput(f"cannot write {path}: OpenSim needs forces in {_FEWEST_ROWS} frames or more")
    if setup.is_file() and b"<ExternalLoads" not in setup.read_bytes()[:4096]:
        raise InvalidInput(f"cannot write {path}: that would replace {setup}, which holds no ExternalLoads")
    _warn_of_gaps(path, forces.time, known)
    table, document = pl.DataFrame(columns).filter(known), _external_loads(path, forces, contacts)
    header = f"contact_forces\nversion=1\nnRows={table.height}\nnColumns={table.width}\ninDegrees=no\nendheader\n"
    with atomic_path(path) as scratch, atomic_path(setup) as setup_scratch:
        scratch.write_bytes((header + table.write_csv(separator="\t", float_precision=8)).encode())
        setup_scratch.write_bytes(document)


def _exported_contacts(forces: ContactForces) -> list[str]:
    """Name the feet and whatever else touches. Right comes before left, as in OpenSim's own files."""
    ever_touches = (forces.in_contact == 1.0).any(axis=0)
    contacts = [name for k, name in enumerate(forces.names) if ever_touches[k] or name in feet_of(forces)]
    parts = [_part_and_side(name)[0] for name in contacts]
    return sorted(contacts, key=lambda name: (parts.index(_part_and_side(name)[0]), name.startswith("left")))


def _part_and_side(name: str) -> tuple[str, str]:
    """Split a site's or a segment's name, such as into "hand" and "_r". A central one has no side."""
    side, _, part = name.partition("_")
    return (part, _SIDE_ENDINGS[side]) if side in _SIDE_ENDINGS else (name, "")


def _identifiers(contact: str) -> _Identifiers:
    part, side = _part_and_side(contact)
    stem = "ground" if part == "foot" else part
    return _Identifiers(f"{stem}_force{side}_v", f"{stem}_force{side}_p", f"{stem}_torque{side}_")


def _body_of(segment: int) -> str:
    part, side = _part_and_side(SEGMENTS[segment])
    return _BODIES[part] + side if part in _BODIES else _body_of(PARENTS[segment])


def _point_of_application(result: Result, k: int) -> np.ndarray:
    """Return the centre of pressure. Between contacts it travels under the limb, without a jump.

    OpenSim interpolates point and force apart, so a jump would give a false moment beside each contact.
    """
    forces, motion = result.forces, result.motion
    limb = motion.positions[:, forces.segments[k]]
    touching = (forces.in_contact[:, k] == 1.0) & np.isfinite(forces.cop[:, k] + limb).all(axis=1)
    if not touching.any():
        return limb
    if forces.names[k] in feet_of(forces):
        limb = limb * [1.0, 1.0, 0.0]  # so that the point stays on the floor
    offsets = (forces.cop[:, k] - limb)[touching]
    return limb + np.column_stack([np.interp(forces.time, forces.time[touching], each) for each in offsets.T])


def _warn_of_gaps(path: Path, time: np.ndarray, known: np.ndarray) -> None:
    if gaps := [f"{time[gap.start]:.3f} to {time[gap.stop - 1]:.3f} s" for gap in runs(~known)]:
        spans = ", ".join(gaps[:5]) + (f" and {len(gaps) - 5} more spans" if len(gaps) > 5 else "")
        message = f"{path.name} has no rows for {spans}, where forces are unknown; do not analyse those times"
        warnings.warn(message, KinodynWarning, stacklevel=2)


def _external_loads(path: Path, forces: ContactForces, contacts: list[str]) -> bytes:
    if not path.name.isprintable():
        raise InvalidInput(f"cannot write {str(path)!r}: XML cannot hold the control characters in its name")
    loads = [_external_force(contact, forces.segments[forces.names.index(contact)]) for contact in contacts]
    root = E.OpenSimDocument(
        E.ExternalLoads(E.objects(*loads), E.groups(), E.datafile(path.name), name=path.stem), Version="40000"
    )
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _external_force(contact: str, segment: int) -> etree._Element:
    names = _identifiers(contact)
    return E.ExternalForce(
        E.applied_to_body(_body_of(segment)),
        E.force_expressed_in_body("ground"),
        E.point_expressed_in_body("ground"),
        E.force_identifier(names.force),
        E.point_identifier(names.point),
        E.torque_identifier(names.torque),
        name=contact,
    )
