"""The triangles of an OBJ, STL or GLB file, in the file's own unit and axes.

Nothing that a file refers to is opened: no material, texture or outside buffer.
"""

from functools import lru_cache
from io import BytesIO
from pathlib import Path

import numpy as np

from kinodyn.errors import UnreadableFile

ENDINGS = (".obj", ".stl", ".glb")


@lru_cache(maxsize=8)
def read_triangles(path: Path) -> np.ndarray:
    """Return the corners of a file's triangles, shape (n, 3, 3), without those that have no area."""
    import trimesh

    try:
        parts = trimesh.load_scene(BytesIO(path.read_bytes()), path.suffix[1:].lower(), skip_materials=True)
    except OSError as error:
        raise UnreadableFile(f"cannot read the mesh {path}: {error.strerror}") from error
    triangles = np.array(parts.to_mesh().triangles)
    return triangles[trimesh.triangles.area(triangles) > 0.0]
