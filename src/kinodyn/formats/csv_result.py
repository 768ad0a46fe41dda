"""Contact forces as a CSV table."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from kinodyn.contact.forces import ContactForces
from kinodyn.formats.atomic import atomic_path
from kinodyn.formats.body_weights import column_in_body_weights
from kinodyn.result import Result

_DECIMALS = 6


def write_csv(result: Result, path: Path, *, joint_loads: bool = False) -> None:
    """Write one header line and one row per frame. What is unknown is an empty cell."""
    columns = {**force_columns(result.forces), **result.columns}
    if joint_loads:
        columns |= result.joint_loads().columns()
    if not result.mass_known:
        columns = {column_in_body_weights(name): values for name, values in columns.items()}
    table = pl.DataFrame([_series(name, values) for name, values in columns.items()])
    with atomic_path(path) as scratch:
        table.write_csv(scratch, float_scientific=False)


def force_columns(forces: ContactForces) -> dict[str, np.ndarray]:
    """Name each column of the table. New ones go at the end: readers may count on the order."""
    columns = {"time": forces.time}
    for k, contact in enumerate(forces.names):
        columns[f"{contact}_contact"] = forces.in_contact[:, k]
        for quantity in ("force", "cop", "moment"):
            columns.update(_by_axis(f"{contact}_{quantity}", getattr(forces, quantity)[:, k]))
    columns.update(_by_axis("residual_force", forces.residual[:, :3]))
    columns.update(_by_axis("residual_moment", forces.residual[:, 3:]))
    columns.update(_by_axis("com", forces.com))
    columns["flags"] = forces.flags
    for k, contact in enumerate(forces.names):
        columns.update(_by_axis(f"{contact}_force_std", forces.force_std[:, k]))
    return columns


def _by_axis(name: str, vectors: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    return zip((f"{name}_{axis}" for axis in "xyz"), vectors.T, strict=True)


def _series(name: str, values: np.ndarray) -> pl.Series:
    if values.dtype.kind != "f":
        return pl.Series(name, values)
    series = pl.Series(name, values.round(_DECIMALS) + 0.0, nan_to_null=True)  # + 0.0 clears -0.0
    return series.cast(pl.Int8) if name.endswith("_contact") else series
