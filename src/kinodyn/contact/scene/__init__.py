"""What can be touched besides the floor, and what is carried, as a scene file lists it.

Places and sizes are in metres, in the axes of the result, whose Z is up.
"""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from kinodyn.body.carried import Load
from kinodyn.contact.forces import SITES
from kinodyn.contact.scene.mesh_file import read_triangles
from kinodyn.motion.axes import TO_Z_UP
from kinodyn.settings import Coordinate, Entry, Length, Vector, parse_settings, read_settings

MAX_SURFACES = 1000

Friction = Annotated[float, Field(gt=0.0, le=10.0)]
"""A coefficient of Coulomb friction."""


class Plane(Entry):
    """A wall, ramp or table top. It lies through `point`, or wherever `touched_by` first needs it.

    Attributes:
        point: The middle of the plane.
        normal: Towards the person. A touched plane without one is level or upright, as the palm is.
        size: Its horizontal width, then its other side; along X and Y if it is level. By default a
            plane with a point has no edge, and a touched one is 1.2 m square.
        touched_by: The site whose rest places the plane, one of `SITES`.
        after: Seconds from the start. The first rest of `touched_by` from then on places the plane,
            whether or not the person leans on it.
    """

    name: str
    kind: Literal["plane"] = "plane"
    point: Vector | None = None
    normal: Vector | None = None
    size: tuple[Length, Length] | None = None
    touched_by: str | None = None
    after: float | None = Field(default=None, ge=0.0)
    friction: Friction = 1.0

    @field_validator("touched_by", mode="before")
    @classmethod
    def _check_site(cls, site: Any) -> Any:
        if site is not None and site not in SITES:
            raise ValueError(f"it must be one of {', '.join(SITES)}")
        return site

    @model_validator(mode="after")
    def _check_placement(self) -> Self:
        has_point = self.point is not None
        is_touched = self.touched_by is not None
        if has_point == is_touched:
            raise ValueError("give either `point` or `touched_by`")
        if has_point and self.normal is None:
            raise ValueError("`normal` is missing; it points from the surface towards the person")
        if self.normal is not None and not any(self.normal):
            raise ValueError("`normal` is zero; it points from the surface towards the person")
        if self.after is not None and not is_touched:
            raise ValueError("`after` needs `touched_by`")
        return self


class Box(Entry):
    """A table, step or seat.

    Attributes:
        center: The middle of its volume.
        size: Its full extent along its own axes.
        yaw_deg: How far it is turned about Z, counter-clockwise from above.
    """

    name: str
    kind: Literal["box"] = "box"
    center: Vector
    size: tuple[Length, Length, Length]
    yaw_deg: float = 0.0
    friction: Friction = 1.0


class Handle(Entry):
    """A bar or rail. A hand on it can also pull and twist.

    Attributes:
        start: One end of its axis. A file calls it `from`.
        end: The other end. A file calls it `to`.
        friction: For a foot that stands on it.
    """

    name: str
    kind: Literal["handle"] = "handle"
    start: Vector = Field(alias="from")
    end: Vector = Field(alias="to")
    radius: float = Field(default=0.02, gt=0.0, le=0.2)
    friction: Friction = 1.0


class Mesh(Entry):
    """A room, a terrain or a piece of furniture, from an OBJ, STL or GLB file.

    Attributes:
        position: Where the file's origin lies.
    """

    name: str = "mesh"
    kind: Literal["mesh"] = "mesh"
    file: Path
    position: Vector = (0.0, 0.0, 0.0)
    friction: Friction = 1.0

    def triangles(self) -> np.ndarray:
        """Return the corners of its triangles in the world, in m, shape (n, 3, 3). Each has an area."""
        up_axis = "y" if self.file.suffix.lower() == ".glb" else "z"
        return read_triangles(self.file) @ TO_Z_UP[up_axis].T + self.position


Surface = Annotated[Plane | Box | Handle | Mesh, Field(discriminator="kind")]


class Scene(Entry):
    """The surfaces around a person and the loads that they carry.

    Attributes:
        floor: Its height where the surfaces were measured. The feet show where it is afterwards.
        floor_friction: It also serves for anything touched that the scene does not list.
    """

    version: Literal[1] = 1
    surfaces: tuple[Surface, ...] = Field(default=(), max_length=MAX_SURFACES)
    loads: tuple[Load, ...] = ()
    floor: Coordinate = 0.0
    floor_friction: Friction = 1.0

    @field_validator("surfaces", mode="before")
    @classmethod
    def _tidy_surfaces(cls, surfaces: Any) -> Any:
        """Accept `surfaces:` with nothing under it, and kinds in any case."""
        if surfaces is None:
            return ()
        if isinstance(surfaces, list):
            return [_with_lower_case_kind(surface) for surface in surfaces]
        return surfaces

    @model_validator(mode="after")
    def _check_names_differ(self) -> Self:
        counts = Counter(surface.name for surface in self.surfaces)
        for name, count in counts.items():
            if count > 1:
                raise ValueError(f"two surfaces have the `name` {name!r}")
        return self


def read_scene(path: Path) -> Scene:
    """Read a scene file. A refusal names the file, the entry and the key."""
    scene = parse_scene(read_settings(path), source=str(path))
    surfaces = [
        surface.model_copy(update={"file": (path.parent / surface.file).resolve()})
        if isinstance(surface, Mesh)
        else surface
        for surface in scene.surfaces
    ]
    return scene.model_copy(update={"surfaces": tuple(surfaces)})


def parse_scene(text: str, *, source: str = "scene") -> Scene:
    """Read a scene from YAML text. A refusal names `source`, the entry and the key."""
    return parse_settings(Scene, text, source)


def _with_lower_case_kind(surface: Any) -> Any:
    if isinstance(surface, dict) and "kind" in surface:
        return surface | {"kind": str(surface["kind"]).lower()}
    return surface
