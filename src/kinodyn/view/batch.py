"""Many solids of one shape, which the browser is told about in a few messages however many they are."""

from functools import cache

import numpy as np
import trimesh
from numpy.typing import ArrayLike

from kinodyn.view.server import Server

_ROUNDNESS = 3.6  # the exponent of the superellipsoid that stands for a box of flesh; 2 would be a ball
_SECTIONS = 20
# Radius and height along the outline. The bevels keep the shading of a side from bleeding into its end.
_OUTLINES = {
    "cylinder": [(0.0, -0.5), (0.48, -0.5), (0.5, -0.49), (0.5, 0.49), (0.48, 0.5), (0.0, 0.5)],
    "cone": [(0.0, -0.5), (0.48, -0.5), (0.5, -0.48), (0.01, 0.49), (0.0, 0.5)],
}
_GAMMA = 2.2
_XYZW_TO_WXYZ = [3, 0, 1, 2]


class Batch:
    """Solids of one shape. At first there are none.

    Args:
        server: It shows them.
        name: Their place in viser's scene tree.
        shape: "box", "rounded box", "sphere", or "cylinder" or "cone" about their own Z.
        opacity: From 0 to 1; None for opaque.
    """

    def __init__(self, server: Server, name: str, shape: str, *, opacity: float | None = None) -> None:
        mesh = _unit_mesh(shape)
        self._handle = server.scene.add_batched_meshes_simple(
            name,
            mesh.vertices,
            mesh.faces,
            batched_wxyzs=np.array([[1.0, 0.0, 0.0, 0.0]]),
            batched_positions=np.zeros((1, 3)),
            batched_scales=np.ones((1, 3)),
            batched_colors=np.zeros((1, 3), np.uint8),
            lod="off",
            opacity=opacity,
            flat_shading=shape == "box",
            receive_shadow=False,
            visible=False,
        )

    def show(self, centres: np.ndarray, orientations: np.ndarray, sizes: np.ndarray, colours: ArrayLike) -> None:
        """Show n solids in place of the earlier ones. Only what has changed is sent.

        Args:
            centres: In m, shape (n, 3).
            orientations: Solid to scene, xyzw, shape (n, 4).
            sizes: The full extent along each one's own axes, in m, shape (n, 3).
            colours: RGB from 0 to 255, shape (n, 3) or (3,).
        """
        self._handle.visible = len(centres) > 0
        if len(centres):
            self._handle.batched_positions = centres
            self._handle.batched_wxyzs = orientations[:, _XYZW_TO_WXYZ]
            self._handle.batched_scales = sizes
            self._handle.batched_colors = np.broadcast_to(_linear(colours), centres.shape)

    def hide(self) -> None:
        """Show none."""
        self._handle.visible = False


def _linear(colours: ArrayLike) -> np.ndarray:
    """Undo the gamma of some RGB colours. viser takes a batch's as linear, so they would not match the plots'."""
    return np.rint(255.0 * (np.asarray(colours) / 255.0) ** _GAMMA).astype(np.uint8)


@cache
def _unit_mesh(shape: str) -> trimesh.Trimesh:
    """Return a shape that fills the cube of edge 1 about the origin."""
    if shape == "box":
        return trimesh.creation.box()
    if shape in _OUTLINES:
        return trimesh.creation.revolve(np.array(_OUTLINES[shape]), sections=_SECTIONS)
    if shape == "sphere":
        return trimesh.creation.icosphere(subdivisions=2, radius=0.5)
    ball = trimesh.creation.icosphere(subdivisions=3)
    corners = 0.5 * ball.vertices / np.linalg.norm(ball.vertices, _ROUNDNESS, axis=1, keepdims=True)
    return trimesh.Trimesh(corners, ball.faces)
