"""A scene as flat faces and bars, which can be moved to where the body finds them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.contact.scene import Box, Handle, Plane, Scene

UP = np.array([0.0, 0.0, 1.0])
_TOUCHED_SIZE = (1.2, 1.2)  # m
_BOX_NORMALS = ((0, 0, 1), (0, 0, -1), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0))


def surface_frame(normal: np.ndarray, along: np.ndarray | None = None) -> np.ndarray:
    """Return the rotation, surface to world, whose Z is `normal` and whose X is nearest to `along`.

    By default X is horizontal, and the world's X on a level surface.
    """
    z = normal / np.sqrt(normal @ normal)
    x = np.zeros(3) if along is None else along - (along @ z) * z
    if x @ x < 1e-8:
        x = np.array([-z[1], z[0], 0.0]) if abs(z[2]) < 1.0 - 1e-9 else np.array([1.0, 0.0, 0.0])
    x = x / np.sqrt(x @ x)
    y = z[[1, 2, 0]] * x[[2, 0, 1]] - z[[2, 0, 1]] * x[[1, 2, 0]]
    return np.array([x, y, z]).T


class Nearness(NamedTuple):
    """How one site lies relative to each of f faces.

    Attributes:
        gap: Along the normal, shape (f,): negative behind the face, zero if the site straddles it.
        overhang: From the face's outline to the site, in world axes, shape (f, 3); zero above it.
    """

    gap: np.ndarray
    overhang: np.ndarray


@dataclass(eq=False)
class Bar:
    """A handle where it is now believed to be."""

    name: str
    start: np.ndarray
    along: np.ndarray
    radius: float
    friction: float

    def nearest(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the point of the axis nearest to a chain of points, and the step from it to the chain."""
        chain = np.concatenate([points, (points[1:] + points[:-1]) / 2.0])
        share = np.clip((chain - self.start) @ self.along / (self.along @ self.along + 1e-12), 0.0, 1.0)
        on_axis = self.start + share[:, None] * self.along
        best = np.argmin(np.sum((chain - on_axis) ** 2, axis=1))
        return on_axis[best], chain[best] - on_axis[best]


class Surfaces:
    """The faces and bars of a scene. A plane that is defined by touching has no face until it is placed.

    Attributes:
        names: The surface that each of the f faces belongs to.
        origins: The faces' centres, shape (f, 3).
        rotations: Face to world, shape (f, 3, 3).
        half_sizes: Shape (f, 2); infinite without an edge.
        shifts: How far each surface has been moved.
    """

    def __init__(self, scene: Scene) -> None:
        self._listed = {surface.name: surface for surface in scene.surfaces}
        self.shifts = {name: np.zeros(3) for name in self._listed}
        self.names: list[str] = []
        self.frictions: list[float] = []
        self.origins = np.zeros((0, 3))
        self.rotations = np.zeros((0, 3, 3))
        self.half_sizes = np.zeros((0, 2))
        self.bars: list[Bar] = []
        self.unplaced: list[Plane] = []
        for surface in scene.surfaces:
            if isinstance(surface, Handle):
                start = np.array(surface.start)
                self.bars.append(Bar(surface.name, start, surface.end - start, surface.radius, surface.friction))
            elif isinstance(surface, Box):
                self._add_box(surface)
            elif surface.point is None:
                self.unplaced.append(surface)
            else:
                frame = surface_frame(np.array(surface.normal))
                self._add(surface, np.array(surface.point), frame, surface.size or (np.inf, np.inf))

    def nearness(self, points: np.ndarray) -> Nearness:
        """Relate a site's points, shape (p, 3), to every face."""
        local = (points - self.origins[:, None]) @ self.rotations
        gap = np.clip(0.0, local[..., 2].min(axis=1), local[..., 2].max(axis=1))
        middle = np.clip(0.0, local[..., :2].min(axis=1), local[..., :2].max(axis=1))
        beyond = middle - np.clip(middle, -self.half_sizes, self.half_sizes)
        return Nearness(gap, (self.rotations[:, :, :2] @ beyond[:, :, None])[..., 0])

    def move(self, name: str, step: np.ndarray) -> None:
        """Shift a surface."""
        self.shifts[name] += step
        self.origins[[each == name for each in self.names]] += step
        for bar in self.bars:
            bar.start = bar.start + step * (bar.name == name)

    def are_near(self, points: np.ndarray, reach: float) -> bool:
        """Tell whether any of some points, shape (p, 3), could be within `reach` of a surface."""
        local = np.abs((points - self.origins[:, None]) @ self.rotations)
        local[..., :2] -= self.half_sizes[:, None]
        steps = (bar.nearest(points)[1] for bar in self.bars)
        return bool(self.unplaced or (local.max(axis=2) < reach).any() or any(s @ s < reach**2 for s in steps))

    def as_found(self) -> tuple[Plane | Box | Handle, ...]:
        """Return the scene's surfaces where they are now believed to be."""
        return tuple(
            surface.model_copy(
                update={
                    key: tuple((self.shifts[name] + place).tolist())
                    for key in ("point", "center", "start", "end")
                    if (place := getattr(surface, key, None)) is not None
                }
            )
            for name, surface in self._listed.items()
        )

    def place(self, plane: Plane, point: np.ndarray, normal: np.ndarray) -> None:
        """Give a plane that is defined by touching its face."""
        self.unplaced.remove(plane)
        size = plane.size or _TOUCHED_SIZE
        self._add(plane, point, surface_frame(normal), size)
        where = {"point": tuple(point.tolist()), "normal": tuple(normal.tolist()), "size": size}
        self._listed[plane.name] = plane.model_copy(update=where | {"touched_by": None, "after": None})

    def _add_box(self, box: Box) -> None:
        to_world = Rotation.from_euler("z", box.yaw_deg, degrees=True).as_matrix()
        for normal in np.array(_BOX_NORMALS, dtype=float):
            frame = surface_frame(normal)
            centre = box.center + to_world @ (normal * box.size) / 2.0
            self._add(box, centre, to_world @ frame, tuple(np.abs(frame.T[:2]) @ box.size))

    def _add(self, surface: Plane | Box, origin: np.ndarray, frame: np.ndarray, size: tuple[float, ...]) -> None:
        self.names.append(surface.name)
        self.frictions.append(surface.friction)
        self.origins = np.concatenate([self.origins, [origin]])
        self.rotations = np.concatenate([self.rotations, [frame]])
        self.half_sizes = np.concatenate([self.half_sizes, [np.array(size) / 2.0]])
