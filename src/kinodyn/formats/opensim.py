"""Contact forces for OpenSim: a .mot table, and the ExternalLoads file that applies it to a model."""

import warnings
from pathlib import Path

import numpy as np
import polars as pl
from lxml import etree
from lxml.builder import E

from kinodyn.body.segments import INDEX
from kinodyn.errors import InvalidInput, KinodynWarning
from kinodyn.formats.atomic import atomic_path
from kinodyn.motion.axes import TO_Z_UP
from kinodyn.motion.gaps import runs
from kinodyn.result import Result

# Each contact's column names, with a place for "force" or "torque", and the body in OpenSim's gait models.
_LOADS = {
    "right_foot": ("ground_{}_r", "calcn_r"),
    "left_foot": ("ground_{}_l", "calcn_l"),
    "right_hand": ("hand_{}_r", "hand_r"),
    "left_hand": ("hand_{}_l", "hand_l"),
    "seat": ("seat_{}", "pelvis"),
}
_FEWEST_ROWS = 4  # OpenSim fits cubic splines


def write_mot(result: Result, path: Path) -> None:
    """Write the table in the recording's own axes and time, and `<stem>.xml` beside it.

    Hands and the seat appear only if they touch. The format has no empty cell, so frames with unknown
    forces are left out, with a warning.
    """
    forces, setup = result.forces, path.with_suffix(".xml")
    touched = dict(zip(forces.names, (forces.in_contact == 1.0).any(axis=0), strict=True))
    contacts = [name for name in _LOADS if name in touched and (touched[name] or name.endswith("foot"))]
    columns = {"time": forces.time}
    for contact in contacts:
        k, stem = forces.names.index(contact), _LOADS[contact][0]
        free = forces.in_contact[:, k, None] == 0.0
        for prefix, in_world in (
            (stem.format("force") + "_v", np.where(free, 0.0, forces.force[:, k])),
            (stem.format("force") + "_p", _point_of_application(result, k)),
            (stem.format("torque") + "_", np.where(free, 0.0, forces.moment[:, k])),
        ):
            in_file = (in_world @ TO_Z_UP[result.motion.up_axis]).round(6) + 0.0
            columns |= {prefix + axis: values for axis, values in zip("xyz", in_file.T, strict=True)}
    known = np.all([np.isfinite(values) for values in columns.values()], axis=0)
    if known.sum() < _FEWEST_ROWS:
        raise InvalidInput(f"cannot write {path}: OpenSim needs forces in {_FEWEST_ROWS} frames or more")
    if setup.is_file() and b"<ExternalLoads" not in setup.read_bytes()[:4096]:
        raise InvalidInput(f"cannot write {path}: that would replace {setup}, which holds no ExternalLoads")
    _warn_of_gaps(path, forces.time, known)
    table, document = pl.DataFrame(columns).filter(known), _external_loads(path, contacts)
    header = f"contact_forces\nversion=1\nnRows={table.height}\nnColumns={table.width}\ninDegrees=no\nendheader\n"
    with atomic_path(path) as scratch, atomic_path(setup) as setup_scratch:
        scratch.write_bytes((header + table.write_csv(separator="\t", float_precision=8)).encode())
        setup_scratch.write_bytes(document)


def _point_of_application(result: Result, k: int) -> np.ndarray:
    """Return the centre of pressure. Between contacts it travels under the limb, without a jump.

    OpenSim interpolates point and force apart, so a jump would give a false moment beside each contact.
    """
    forces, motion = result.forces, result.motion
    limb = motion.positions[:, INDEX.get(forces.names[k], INDEX["pelvis"])]
    touching = (forces.in_contact[:, k] == 1.0) & np.isfinite(forces.cop[:, k] + limb).all(axis=1)
    if not touching.any():
        return limb
    if forces.names[k].endswith("foot"):
        limb = limb * [1.0, 1.0, 0.0]  # so that the point stays on the floor
    offsets = (forces.cop[:, k] - limb)[touching]
    return limb + np.column_stack([np.interp(forces.time, forces.time[touching], each) for each in offsets.T])


def _warn_of_gaps(path: Path, time: np.ndarray, known: np.ndarray) -> None:
    if gaps := [f"{time[gap.start]:.3f} to {time[gap.stop - 1]:.3f} s" for gap in runs(~known)]:
        spans = ", ".join(gaps[:5]) + (f" and {len(gaps) - 5} more spans" if len(gaps) > 5 else "")
        message = f"{path.name} has no rows for {spans}, where forces are unknown; do not analyse those times"
        warnings.warn(message, KinodynWarning, stacklevel=2)


def _external_loads(path: Path, contacts: list[str]) -> bytes:
    if not path.name.isprintable():
        raise InvalidInput(f"cannot write {str(path)!r}: XML cannot hold the control characters in its name")
    loads = [
        E.ExternalForce(
            E.applied_to_body(body),
            E.force_expressed_in_body("ground"),
            E.point_expressed_in_body("ground"),
            E.force_identifier(stem.format("force") + "_v"),
            E.point_identifier(stem.format("force") + "_p"),
            E.torque_identifier(stem.format("torque") + "_"),
            name=contact,
        )
        for contact in contacts
        for stem, body in [_LOADS[contact]]
    ]
    root = E.OpenSimDocument(
        E.ExternalLoads(E.objects(*loads), E.groups(), E.datafile(path.name), name=path.stem), Version="40000"
    )
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)
