"""An OBJ file reduced to the part of the format that trimesh reads rightly.

trimesh counts negative indices from the end of the file, skips lines that are indented or use tabs, and cuts
every polygon into a fan, which covers the notch of a concave one.
"""

import numpy as np

_CORNERS_OF_A_QUAD = 4


def plain_obj(content: bytes) -> bytes:
    """Keep the vertices' places and the faces' vertices, and cut faces of over four corners into triangles.

    Raises:
        ValueError: Naming the first line that is not understood.
    """
    text = "\n".join(content.decode("utf-8-sig", errors="replace").splitlines())
    vertices: list[str] = []
    faces: list[list[int]] = []
    for line in text.replace("\\\n", " ").split("\n"):
        keyword, *words = line.partition("#")[0].split() or [""]
        try:
            if keyword == "v":
                vertices.append(_vertex(words))
            elif keyword == "f":
                faces.append(_face(words, len(vertices)))
        except ValueError:
            raise ValueError(f"the line {line[:80]!r} is cut off or is not OBJ") from None
    if any(max(face) > len(vertices) for face in faces):
        raise ValueError(f"it has {len(vertices):,} vertices, and a face uses a later one")

    lines = [f"v {vertex}" for vertex in vertices]
    for face in faces:
        pieces = [face] if len(face) <= _CORNERS_OF_A_QUAD else _triangles_of(face, vertices)
        lines += [f"f {' '.join(map(str, piece))}" for piece in pieces]
    return "\n".join(lines).encode()


def _vertex(words: list[str]) -> str:
    x, y, z = map(float, words[:3])
    return f"{x} {y} {z}"


def _face(words: list[str], vertex_count: int) -> list[int]:
    """Return a face's vertices, counted from 1. A negative index counts back from the latest vertex."""
    indices = [int(word.partition("/")[0]) for word in words]
    face = [index + vertex_count + 1 if index < 0 else index for index in indices]
    if len(face) < 3 or min(face) < 1:
        raise ValueError
    return face


def _triangles_of(face: list[int], vertices: list[str]) -> list[list[int]]:
    """Cut off a polygon's ears one by one. An ear is a convex corner whose triangle holds no other corner."""
    points = np.array([vertices[index - 1].split() for index in face], dtype=float)
    if not np.isfinite(points).all():
        return []
    points -= points[0]
    normal = np.cross(points, np.roll(points, -1, axis=0)).sum(axis=0)
    remaining = list(range(len(face)))
    triangles = []
    misses = 0
    while len(remaining) > 3:
        corners = remaining[:3]
        # A polygon that crosses itself may have no ear, and then any corner must do.
        if misses == len(remaining) or _is_ear(points[corners], points[remaining[3:]], normal):
            triangles.append(corners)
            del remaining[1]
            misses = 0
        else:
            misses += 1
        remaining.append(remaining.pop(0))
    return [[face[corner] for corner in triangle] for triangle in [*triangles, remaining]]


def _is_ear(corners: np.ndarray, others: np.ndarray, normal: np.ndarray) -> bool:
    inwards = np.cross(normal, np.roll(corners, -1, axis=0) - corners)
    is_convex = inwards[0] @ (corners[2] - corners[0]) >= 0.0
    from_corners = others[:, None] - corners
    is_inside = (np.vecdot(from_corners, inwards) >= 0.0).all(axis=1)
    is_a_corner = ~from_corners.any(axis=2).all(axis=1)  # the rim of a hole repeats some
    return bool(is_convex and not (is_inside & ~is_a_corner).any())
