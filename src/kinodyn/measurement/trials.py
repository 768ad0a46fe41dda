"""A table of trials: each row pairs a motion with the forces measured during it."""

import re
from os import PathLike
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from kinodyn.body.body import MASS_RANGE
from kinodyn.body.skeleton import HEIGHT_RANGE
from kinodyn.errors import InvalidInput
from kinodyn.formats.table import is_blank, read_table, to_number
from kinodyn.measurement.subject import AnyCase

_REQUIRED = ("name", "motion", "mass_kg")
_PATHS = ("motion", "forces", "scene", "rig", "marker_map")
_NUMBERS = ("mass_kg", "height_m", "first_frame_s")
_SPAN = re.compile(r"(-?\d*\.?\d+)-(-?\d*\.?\d+)")


class Trial(BaseModel):
    """One row of a trial table: a person's motion and the forces measured during it.

    Columns that are not named here are ignored.

    Attributes:
        forces: A C3D, `.mot`, CSV table or bag, or an export of Qualisys or Motive. By default the motion's own file.
        rig: Describes the sensors of a bag.
        person: Trials of one person are never split between training and validation.
        laboratory: Where it was recorded, in lower case. In a table, by default the first folder on the motion's path.
        up_axis: Of the force file; by default that of the motion.
        first_frame_s: The first motion frame on the force file's clock.
        plate_feet: `L`, `R` or `-` for each plate, in the file's order. Found from the motion if absent.
        measured_s: Spans of the force file's clock in which every contact is measured. Found if absent.
    """

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    name: str
    motion: Path
    mass_kg: float = Field(ge=MASS_RANGE[0], le=MASS_RANGE[1])
    forces: Path
    person: str
    height_m: float | None = Field(default=None, ge=HEIGHT_RANGE[0], le=HEIGHT_RANGE[1])
    sex: Annotated[Literal["female", "male"] | None, AnyCase] = None
    scene: Path | None = None
    rig: Path | None = None
    marker_map: Path | None = None
    activity: str = "all"
    laboratory: Annotated[str, AnyCase] = ""
    up_axis: Annotated[Literal["x", "y", "z", "-x", "-y", "-z"] | None, AnyCase] = None
    first_frame_s: float | None = None
    plate_feet: Annotated[str | None, AnyCase] = Field(default=None, pattern=r"^[lr-]+$")
    measured_s: tuple[tuple[float, float], ...] | None = None

    @classmethod
    def single(
        cls, motion: Path, mass: float, forces: str | PathLike[str] | None, rig: str | PathLike[str] | None = None
    ) -> Self:
        """Describe a trial that stands in no table."""
        paths = {"motion": motion, "forces": forces or motion, "rig": rig}
        return cls.model_validate({"name": motion.name, "person": motion.name, "mass_kg": mass, **paths})

    @field_validator("measured_s", mode="before")
    @classmethod
    def _split_spans(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        spans = [(float(start), float(end)) for start, end in _SPAN.findall(value)]
        if _SPAN.sub("", value).strip() or any(start >= end for start, end in spans):
            raise ValueError("write rising spans in seconds, such as 0.2-1.5 3.0-4.1")
        return spans


def read_trials(path: Path) -> list[Trial]:
    """Read a table. Its paths are relative to it, and a trial without a person is a person of its own."""
    trials: dict[str, Trial] = {}
    for line, row in read_table(path, _REQUIRED):
        row = {key: cell for key, cell in row.items() if key in (*_REQUIRED, "plate_feet") or not is_blank(cell)}
        cells: dict[str, Any] = {"forces": row.get("motion"), "person": row.get("name")} | row
        cells.setdefault("laboratory", _first_folder(row.get("motion", "")))
        for key in set(_NUMBERS) & set(cells):
            cells[key] = to_number(cells[key], f"{path}, line {line}: {key}")
        for key in _PATHS:
            if cells.get(key):
                cells[key] = path.parent / cells[key].replace("\\", "/")
        try:
            trial = Trial.model_validate(cells)
        except ValidationError as error:
            first_error = error.errors()[0]
            key = str(first_error["loc"][0])
            reason = first_error["msg"]
            raise InvalidInput(f"{path}, line {line}: {key} is {row.get(key, '')!r}. {reason}") from None
        if trial.name in trials:
            raise InvalidInput(f"{path}, line {line}: the name {trial.name!r} is used twice")
        trials[trial.name] = trial
    if not trials:
        raise InvalidInput(f"{path} lists no trial")
    return list(trials.values())


def _first_folder(motion: str) -> str:
    """Name the outermost folder of a relative path, or the file's own folder if the path is absolute."""
    path = PureWindowsPath(motion)  # which takes either kind of slash
    if path.anchor:
        return path.parent.name
    return next((name for name in path.parent.parts if name != ".."), "")
