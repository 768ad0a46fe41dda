"""A scene as markers."""

from functools import lru_cache
from typing import Any

from kinodyn.contact.scene import Mesh, Scene
from kinodyn.contact.scene.mesh.outline import thinned
from kinodyn.contact.scene.shapes import shapes
from kinodyn.formats.bag.drawing.marker import Action, Shape, Style, marker, marker_array, point_list
from kinodyn.formats.bag.messages import WORLD
from kinodyn.formats.bag.storage import BAG

_RGBA = (0.6, 0.6, 0.6, 0.5)
_MESH = Style("scene_mesh", Shape.TRIANGLE_LIST, scale=(1.0, 1.0, 1.0), rgba=_RGBA)
_MOST_TRIANGLES = 20_000  # of all meshes together
_MESHES_KEPT = 64


def scene_markers(scene: Scene) -> Any:
    """Build the `MarkerArray` that draws a scene's surfaces in place of any earlier ones, until it is replaced."""
    header = BAG.header(0, WORLD)  # a stamp of zero suits every clock
    markers = [marker(header, Style(""), action=Action.DELETE_ALL)]
    for number, shape in enumerate(shapes(scene)):
        style = Style("scene", Shape.CUBE if shape.kind == "box" else Shape.CYLINDER, shape.size.tolist(), _RGBA)
        markers.append(
            marker(header, style, number, position=shape.center.tolist(), orientation=shape.orientation.tolist())
        )
    for number, mesh in enumerate(scene.meshes):
        at_origin = mesh.model_copy(update={"position": (0.0, 0.0, 0.0)})
        points = _mesh_points(at_origin, _MOST_TRIANGLES // len(scene.meshes))
        markers.append(marker(header, _MESH, number, points, position=mesh.position))
    return marker_array(markers)


@lru_cache(maxsize=_MESHES_KEPT)
def _mesh_points(mesh: Mesh, most_triangles: int) -> list[Any]:
    """Return the corners to draw. They are kept, since a drifting suit moves the mesh again and again."""
    return point_list(thinned(mesh.turned_triangles(), most_triangles).reshape(-1, 3))
