"""The floor and a scene's surfaces."""

from typing import Any

import numpy as np

from kinodyn.contact.scene import Mesh, Scene
from kinodyn.contact.scene.mesh.outline import thinned
from kinodyn.contact.scene.shapes import shapes
from kinodyn.errors import KinodynError
from kinodyn.view.batch import Batch
from kinodyn.view.server import Server

_COLOUR = (176, 166, 148)
_OPACITY = 0.55  # so that a wall cannot hide the person
_MOST_TRIANGLES = 100_000  # of all meshes together
_GRID_PERIOD = 1.0  # m between the floor's bolder lines
_GRID_SIZE = 16.0  # m
_UNDER_THE_SOLES = 0.002  # m


class Surroundings:
    """Draws what stays in place while the person moves.

    Attributes:
        problems: A sentence for each mesh that could not be read.
    """

    def __init__(self, server: Server) -> None:
        self._server = server
        self._world = server.scene.add_frame("/world", show_axes=False)
        self._grid = server.scene.add_grid(
            "/floor",
            _GRID_SIZE,
            _GRID_SIZE,
            cell_size=_GRID_PERIOD / 4.0,
            cell_color=(222, 226, 232),
            section_size=_GRID_PERIOD,
            section_color=(190, 196, 206),
            fade_distance=_GRID_SIZE / 2.0,
            fade_from="origin",
            shadow_opacity=0.15,
        )
        self._batches = {kind: Batch(server, f"/world/{kind}", kind, opacity=_OPACITY) for kind in ("box", "cylinder")}
        self._mesh_handles: dict[Mesh, Any] = {}
        self._meshes_made = 0
        self.problems: list[str] = []

    def show(self, scene: Scene) -> None:
        """Draw a scene's surfaces in place of any earlier ones."""
        all_shapes = shapes(scene)
        for kind, batch in self._batches.items():
            own = [shape for shape in all_shapes if shape.kind == kind]
            centres = np.array([shape.center for shape in own])
            orientations = np.array([shape.orientation for shape in own])
            batch.show(centres, orientations, np.array([shape.size for shape in own]), _COLOUR)
        self._show_meshes(scene.meshes)

    def place(self, origin: np.ndarray, floor: float) -> None:
        """Put the world's point `origin` in the middle of the picture, and the floor at a height, both in m."""
        self._world.position = -origin
        x, y = -origin[:2] % _GRID_PERIOD  # a small grid then passes for an endless one
        self._grid.position = (x, y, floor - origin[2] - _UNDER_THE_SOLES)

    def _show_meshes(self, meshes: list[Mesh]) -> None:
        """A mesh that has only moved is not sent again, since a drifting suit moves it all the time."""
        earlier = self._mesh_handles
        self._mesh_handles = {}
        self.problems = []
        for mesh in meshes:
            at_origin = mesh.model_copy(update={"position": (0.0, 0.0, 0.0)})
            try:
                handle = earlier.pop(at_origin, None) or self._add_mesh(at_origin, _MOST_TRIANGLES // len(meshes))
            except KinodynError as error:
                self.problems.append(str(error))
                continue
            handle.position = mesh.position
            self._mesh_handles[at_origin] = handle
        for handle in earlier.values():
            handle.remove()

    def _add_mesh(self, mesh: Mesh, most_triangles: int) -> Any:
        corners = thinned(mesh.turned_triangles(), most_triangles).reshape(-1, 3)
        self._meshes_made += 1
        return self._server.scene.add_mesh_simple(
            f"/world/mesh {self._meshes_made}",
            corners,
            np.arange(len(corners)).reshape(-1, 3),
            color=_COLOUR,
            opacity=_OPACITY,
            flat_shading=True,
            side="double",
            cast_shadow=False,  # a room's ceiling would darken all of it
        )
