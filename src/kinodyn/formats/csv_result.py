"""Contact forces as a CSV table."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from kinodyn.contact.forces import LATER_SITES, ContactForces
from kinodyn.formats.atomic import atomic_path
from kinodyn.formats.body_weights import column_in_body_weights
from kinodyn.formats.table import as_text
from kinodyn.motion.marks import frames_of, nearest_frame
from kinodyn.result import Result

_DECIMALS = 6
_BETWEEN_MARKS = " | "
_NO_TEXT = "mark"


def write_csv(result: Result, path: Path, *, joint_loads: bool = False) -> None:
    """Write one header line and one row per frame. What is unknown is an empty cell.

    New columns go at the end, since readers may count on the order.
    """
    forces = result.forces
    columns = {**_leading_columns(forces), **result.columns}
    if joint_loads:
        columns |= result.joint_loads().columns()
    for contact in forces.names:
        if contact in LATER_SITES:
            columns |= _wrench_columns(forces, contact)
            columns |= _std_columns(forces, contact)
    if not result.mass_known:
        columns = {column_in_body_weights(name): values for name, values in columns.items()}
    columns["frame"] = result.motion.frame_numbers
    table = pl.DataFrame([_series(name, values) for name, values in columns.items()])
    if result.marks:
        table = table.with_columns(_mark_column(result))
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        table.write_csv(file, float_scientific=False, quote_style="never")


def _mark_column(result: Result) -> pl.Series:
    """Return each frame's marks, quoted. One that lies at no frame goes to the nearest, and says when it was made."""
    time = result.motion.time
    texts_by_frame = defaultdict(list)
    for mark, frame in zip(result.marks, frames_of(result.marks, time), strict=True):
        text = mark.text if mark.text.strip() else _NO_TEXT
        if frame is None:
            text += f" (at {mark.time:.3f} s)"
        texts_by_frame[nearest_frame(time, mark.time)].append(text)
    cells: list[str | None] = [None] * len(time)
    for frame, texts in texts_by_frame.items():
        # Polars would not quote for a semicolon or a tab, at which some spreadsheets divide cells too.
        escaped = as_text(_BETWEEN_MARKS.join(texts)).replace('"', '""')
        cells[frame] = f'"{escaped}"'
    return pl.Series("mark", cells, dtype=pl.String)


def _leading_columns(forces: ContactForces) -> dict[str, np.ndarray]:
    contacts = [contact for contact in forces.names if contact not in LATER_SITES]
    columns = {"time": forces.time}
    for contact in contacts:
        columns |= _wrench_columns(forces, contact)
    columns.update(_by_axis("residual_force", forces.residual[:, :3]))
    columns.update(_by_axis("residual_moment", forces.residual[:, 3:]))
    columns.update(_by_axis("com", forces.com))
    columns["flags"] = forces.flags
    for contact in contacts:
        columns |= _std_columns(forces, contact)
    return columns


def _wrench_columns(forces: ContactForces, contact: str) -> dict[str, np.ndarray]:
    k = forces.names.index(contact)
    columns = {f"{contact}_contact": forces.in_contact[:, k]}
    for quantity in ("force", "cop", "moment"):
        columns.update(_by_axis(f"{contact}_{quantity}", getattr(forces, quantity)[:, k]))
    return columns


def _std_columns(forces: ContactForces, contact: str) -> dict[str, np.ndarray]:
    return dict(_by_axis(f"{contact}_force_std", forces.force_std[:, forces.names.index(contact)]))


def _by_axis(name: str, vectors: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    return zip((f"{name}_{axis}" for axis in "xyz"), vectors.T, strict=True)


def _series(name: str, values: np.ndarray) -> pl.Series:
    if values.dtype.kind != "f":
        return pl.Series(name, values)
    series = pl.Series(name, values.round(_DECIMALS) + 0.0, nan_to_null=True)  # + 0.0 clears -0.0
    return series.cast(pl.Int8) if name.endswith("_contact") else series
