"""What can be touched besides the floor, as a scene file lists it."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from kinodyn.settings import Entry, parse_settings, read_settings

MAX_SURFACES = 1000
_FARTHEST = 500.0  # m; a scene typed in millimetres goes past it

Site = Literal["left_foot", "right_foot", "left_hand", "right_hand", "seat"]
Coordinate = Annotated[float, Field(ge=-_FARTHEST, le=_FARTHEST)]
Length = Annotated[float, Field(gt=0.0, le=_FARTHEST)]
Vector = tuple[Coordinate, Coordinate, Coordinate]
Friction = Annotated[float, Field(gt=0.0, le=10.0)]


class Plane(Entry):
    """A wall, ramp or table top. It lies through `point`, or wherever `touched_by` first needs it.

    Attributes:
        normal: Towards the person. A touched plane without one is level or upright, as the palm is.
        size: Its horizontal width, then its other side; along X and Y if it is level. By default a
            plane with a point has no edge, and a touched one is 1.2 m square.
        after: Seconds from the start. The first rest of `touched_by` from then on places the plane,
            whether or not the person leans on it.
    """

    name: str
    kind: Literal["plane"] = "plane"
    point: Vector | None = None
    normal: Vector | None = None
    size: tuple[Length, Length] | None = None
    touched_by: Site | None = None
    after: float | None = Field(default=None, ge=0.0)
    friction: Friction = 1.0

    @model_validator(mode="after")
    def _is_placed(self) -> Self:
        if (self.point is None) == (self.touched_by is None):
            raise ValueError("give either `point` or `touched_by`")
        if self.point is not None and self.normal is None:
            raise ValueError("`normal` is missing; it points from the surface towards the person")
        if self.normal is not None and not any(self.normal):
            raise ValueError("`normal` is zero; it points from the surface towards the person")
        if self.after is not None and self.touched_by is None:
            raise ValueError("`after` needs `touched_by`")
        return self


class Box(Entry):
    """A table, step or seat: `size` along its own axes, turned `yaw_deg` about Z at its `center`."""

    name: str
    kind: Literal["box"] = "box"
    center: Vector
    size: tuple[Length, Length, Length]
    yaw_deg: float = 0.0
    friction: Friction = 1.0


class Handle(Entry):
    """A bar or rail around a line. A hand on it can also pull and twist; `friction` is for feet."""

    name: str
    kind: Literal["handle"] = "handle"
    start: Vector = Field(alias="from")
    end: Vector = Field(alias="to")
    radius: float = Field(default=0.02, gt=0.0, le=0.2)
    friction: Friction = 1.0


class Load(Entry):
    """A mass that is carried throughout, in kg, on the `back` or in the hands.

    Attributes:
        offset: Of its centre, in m, in the frame of the thorax or the hand. By default it lies 0.2 m
            behind the thorax, in the palm, or midway between the palms.
    """

    mass: float = Field(gt=0.0, le=500.0)
    at: Literal["back", "hands", "left_hand", "right_hand"] = "hands"
    offset: Vector | None = None


Surface = Annotated[Plane | Box | Handle, Field(discriminator="kind")]


class Scene(Entry):
    """Surfaces and carried loads, in the result's axes (Z up) and in metres.

    Attributes:
        floor: Its height where the surfaces were measured. The feet show where it is afterwards.
        floor_friction: Also that of any support which the scene does not list.
    """

    version: Literal[1] = 1
    surfaces: tuple[Surface, ...] = Field(default=(), max_length=MAX_SURFACES)
    loads: tuple[Load, ...] = ()
    floor: Coordinate = 0.0
    floor_friction: Friction = 1.0

    @field_validator("surfaces", mode="before")
    @classmethod
    def _ignore_case_of_kind(cls, surfaces: Any) -> Any:
        if not isinstance(surfaces, list):
            return () if surfaces is None else surfaces
        return [
            each | {"kind": str(each["kind"]).lower()} if isinstance(each, dict) and "kind" in each else each
            for each in surfaces
        ]

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        names = [surface.name for surface in self.surfaces]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two surfaces have the `name` {twice[0]!r}")
        return self


def read_scene(path: Path) -> Scene:
    """Read a scene file. A refusal names the entry and the key."""
    return parse_scene(read_settings(path), source=str(path))


def parse_scene(text: str, *, source: str = "scene") -> Scene:
    """Read a scene from YAML text."""
    return parse_settings(Scene, text, source)
