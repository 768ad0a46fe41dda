"""Rigid transforms as tuples of floats, which for one at a time are many times as fast as arrays."""

from math import nan, sqrt

Placement = tuple[float, float, float, float, float, float, float]
"""A frame's origin in its parent, and the xyzw quaternion from it to its parent."""

IDENTITY: Placement = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0)
UNKNOWN: Placement = (nan, nan, nan, nan, nan, nan, nan)


def compose(parent_in_world: Placement, child_in_parent: Placement) -> Placement:
    """Place a child in the world. Quaternions need not have unit length; one of zeros places nothing below it."""
    px, py, pz, x, y, z, w = parent_in_world
    cx, cy, cz, i, j, k, r = child_in_parent
    squared_length = x * x + y * y + z * z + w * w
    if not squared_length > 0.0:
        return UNKNOWN
    # With q = (v, w), the turned c is c + w t + v x t, where t = 2 v x c / |q|^2.
    scale = 2.0 / squared_length
    tx = scale * (y * cz - z * cy)
    ty = scale * (z * cx - x * cz)
    tz = scale * (x * cy - y * cx)
    return (
        px + cx + w * tx + y * tz - z * ty,
        py + cy + w * ty + z * tx - x * tz,
        pz + cz + w * tz + x * ty - y * tx,
        w * i + x * r + y * k - z * j,
        w * j + y * r + z * i - x * k,
        w * k + z * r + x * j - y * i,
        w * r - x * i - y * j - z * k,
    )


def inverse(child_in_parent: Placement) -> Placement:
    """Place a parent in its child."""
    px, py, pz, x, y, z, w = child_in_parent
    return compose((0.0, 0.0, 0.0, -x, -y, -z, w), (-px, -py, -pz, 0.0, 0.0, 0.0, 1.0))


def between(earlier: Placement, later: Placement, share: float) -> Placement:
    """Interpolate from one placement, at a share of 0, to a nearby one, at 1."""
    origin = [(1.0 - share) * start + share * end for start, end in zip(earlier[:3], later[:3], strict=True)]
    turns = list(zip(_unit(earlier[3:]), _unit(later[3:]), strict=True))
    sign = 1.0 if sum(start * end for start, end in turns) >= 0.0 else -1.0
    turn = [(1.0 - share) * start + sign * share * end for start, end in turns]
    return (*origin, *turn)  # type: ignore[return-value]


def _unit(quaternion: tuple[float, ...]) -> list[float]:
    length = sqrt(sum(part * part for part in quaternion)) or nan
    return [part / length for part in quaternion]
