"""The triangles of an OBJ, STL or GLB file, in the file's own unit and axes.

trimesh is handed the file's bytes and no path, so nothing that the file refers to is ever opened.
"""

import json
from functools import lru_cache
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple

import numpy as np

from kinodyn.contact.scene.mesh.obj import plain_obj
from kinodyn.errors import UnreadableFile

ENDINGS = (".obj", ".stl", ".glb")
MAX_BYTES = 250 * 10**6
MAX_TRIANGLES = 2_000_000

_FILES_KEPT = 16
_THINNEST = 1e-9  # a triangle's height over its longest side, under which its normal is lost in rounding

_STL_COUNT = slice(80, 84)
_STL_TRIANGLE_BYTES = 50
_GLB_JSON_LENGTH = slice(12, 16)
_GLB_JSON_START = 20
_GLB_PACKINGS = ("draco", "meshopt", "mesh_quantization", "mesh_gpu_instancing")  # trimesh would misplace these


class MeshFile(NamedTuple):
    """What a file holds.

    Attributes:
        triangles: Their corners, shape (n, 3, 3), read-only. Those without an area or a finite place are left out.
        sha256: The digest of its bytes.
    """

    triangles: np.ndarray
    sha256: str


def read_mesh_file(path: Path) -> MeshFile:
    """Read a file, or recall it if it has not changed.

    Raises:
        UnreadableFile: If it is absent, damaged, too large or without a triangle.
    """
    try:
        status = path.stat()
        if not S_ISREG(status.st_mode):
            raise ValueError("it is not an ordinary file")
        if status.st_size > MAX_BYTES:
            raise ValueError(f"it has {status.st_size:,} bytes and the limit is {MAX_BYTES:,}; simplify or crop it")
        return _read(path, status.st_size, status.st_mtime_ns)
    except (OSError, ValueError) as error:
        raise UnreadableFile(f"cannot read the mesh {path}: {getattr(error, 'strerror', error)}") from error


@lru_cache(maxsize=_FILES_KEPT)
def _read(path: Path, size: int, modified: int) -> MeshFile:
    """Read a file. Its size and date only tell the cache when to read it again."""
    content = path.read_bytes()
    if not content:
        raise ValueError("it is empty")
    if content.startswith(b"version https://git-lfs"):
        raise ValueError("it is a Git LFS pointer, not the mesh; run `git lfs pull`")
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise ValueError("it is UTF-16 text; save it as UTF-8")
    ending = path.suffix.lower()
    prepare = {".obj": plain_obj, ".stl": _plain_stl, ".glb": _checked_glb}[ending]
    triangles = _with_area(_placed_triangles(prepare(content), ending))
    if not len(triangles):
        raise ValueError("it has no face with an area; points and lines cannot be touched")
    triangles.flags.writeable = False
    return MeshFile(triangles, sha256(content).hexdigest())


def _placed_triangles(content: bytes, ending: str) -> np.ndarray:
    """Return the triangles of all parts, each where its node puts it."""
    import trimesh

    try:
        with np.errstate(all="ignore"):
            scene = trimesh.load_scene(BytesIO(content), ending[1:], skip_materials=True, process=False)
        nodes = [scene.graph[node] for node in scene.graph.nodes_geometry]
        parts = [(to_file, scene.geometry[name]) for to_file, name in nodes]
        parts = [(to_file, part) for to_file, part in parts if isinstance(part, trimesh.Trimesh)]
        count = sum(len(part.faces) for _, part in parts)
        if count <= MAX_TRIANGLES:
            placed = [trimesh.transform_points(part.vertices, to_file)[part.faces] for to_file, part in parts]
            return np.concatenate([np.empty((0, 3, 3)), *placed])
    except Exception as error:  # trimesh has no errors of its own, and a damaged file can raise any
        raise ValueError(f"it is cut off or is not {ending[1:].upper()} ({error})") from error
    raise ValueError(f"it has {count:,} triangles and the limit is {MAX_TRIANGLES:,}; simplify or crop it")


def _with_area(triangles: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        sides = triangles - np.roll(triangles, 1, axis=1)
        twice_area = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1)
        longest_squared = np.vecdot(sides, sides).max(axis=1)
        return triangles[np.isfinite(twice_area) & (twice_area > _THINNEST * longest_squared)]


def _plain_stl(content: bytes) -> bytes:
    """Return a binary file without its title, or a text file as ASCII. Titles come in any encoding."""
    count = int.from_bytes(content[_STL_COUNT], "little")
    if len(content) == _STL_COUNT.stop + _STL_TRIANGLE_BYTES * count:
        return bytes(_STL_COUNT.start) + content[_STL_COUNT.start :]
    text = content.decode("ascii", errors="ignore").lower()
    _, ending, rest = text.rpartition("endsolid")
    if not ending or "vertex" in rest:
        raise ValueError("it is cut off or is not STL")
    return "\n".join(text.splitlines()).encode()


def _checked_glb(content: bytes) -> bytes:
    """Refuse a file whose geometry lies elsewhere or is packed."""
    length = int.from_bytes(content[_GLB_JSON_LENGTH], "little")
    try:
        header = json.loads(content[_GLB_JSON_START : _GLB_JSON_START + length])
        extensions = [str(name) for name in header.get("extensionsRequired", ())]
        addresses = [str(buffer["uri"]) for buffer in header.get("buffers", ()) if "uri" in buffer]
    except (ValueError, AttributeError, TypeError, RecursionError):
        raise ValueError("it is cut off or is not GLB") from None
    for extension in extensions:
        if any(packing in extension for packing in _GLB_PACKINGS):
            raise ValueError(f"it needs {extension}; export it without compression or instancing")
    if not all(address.startswith("data:") for address in addresses):
        raise ValueError("it refers to other files, which are never opened; export it as one GLB")
    return content
