"""A subject file: who is captured."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from kinodyn.body.body import MASS_RANGE
from kinodyn.body.skeleton import HEIGHT_RANGE
from kinodyn.settings import Entry, parse_settings, read_settings

AnyCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class Subject(Entry):
    """A name or code, the mass in kg and the height in m."""

    version: Literal[1] = 1
    name: str = ""
    mass: float | None = Field(default=None, ge=MASS_RANGE[0], le=MASS_RANGE[1])
    height: float | None = Field(default=None, ge=HEIGHT_RANGE[0], le=HEIGHT_RANGE[1])
    sex: Annotated[Literal["female", "male"] | None, AnyCase] = None


def read_subject(path: Path) -> Subject:
    """Read a subject file. A refusal names the key."""
    return parse_settings(Subject, read_settings(path), str(path))
