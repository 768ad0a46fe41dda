"""The unit and the up axis of meshes whose scene does not state them, and whether a motion fits them at all.

OBJ and STL files state neither, and many a GLB ignores its standard. Read rightly, a mesh is rested on and not
passed through.
"""

from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from kinodyn.contact.scene import FARTHEST_CORNER, Mesh, Scene
from kinodyn.contact.sites.geometry import SPHERE_SITES, SPHERES, sphere_centres
from kinodyn.contact.sites.table import HANDS
from kinodyn.errors import InvalidInput
from kinodyn.motion.inferred import Inferred
from kinodyn.motion.motion import Motion

_UNITS = ("m", "cm", "mm")
_SMALLEST = 0.15  # m; a reading that makes everything smaller is not tried

_MOST_FRAMES = 1000
_SPEED_SPAN = 0.1  # s
_STILL = 0.25  # m/s
_MOVING = 0.5  # m/s; a slower part may have sunk into a cushion
_THICK = 0.04  # m; the centre of a sphere of this radius never comes near a surface
_TOUCHING = 0.06  # m of air
_LEVEL = 0.7  # the upward part of the normal of a face that can be rested on
_ON_THE_FLOOR = 0.08  # m above the lowest that the body rests
_FLOOR_PERCENTILE = 5
_RESOLUTION = 0.025  # m

_SHORTEST_REST = 0.2  # s
# What a second counts for, beside one of resting above the floor.
_FLOOR_WORTH = 0.1  # the floor is there with or without a mesh
_PASSING_COST = 10.0
_SUNK_COST = 2.0
_CLEARLY_BETTER = 2.0
_ABOUT_AS_GOOD = 0.9
_NOTEWORTHY_PASSING = 0.1  # s, and also as a share of the time of resting


class _Probes(NamedTuple):
    """Some of the body's spheres in some frames.

    Attributes:
        centres: In the world, in m, shape (k, 3).
        reaches: How near a surface must come to each, in m, shape (k,).
        frames: Shape (k,).
        is_still: True for one that may rest on a surface, and false for one that may pass through it.
        sites: That each belongs to, shape (k,). A hand may also rest on a face that is not level.
        is_on_floor: Whether it is as low as the body ever rests, and that is about the scene's floor.
        is_thick: Whether its centre never comes near a surface, unless that is a cushion.
        period: The time that one frame stands for, in s.
    """

    centres: np.ndarray
    reaches: np.ndarray
    frames: np.ndarray
    is_still: np.ndarray
    sites: np.ndarray
    is_on_floor: np.ndarray
    is_thick: np.ndarray
    period: float


class _Fit(NamedTuple):
    """How a person meets some meshes.

    Attributes:
        resting: For how many seconds they rest on a part that lies above the floor, summed over the sites.
        as_floor: For how many the meshes are the floor under them.
        passing: For how many they pass through.
        sunk: For how many a still part is sunk in to its centre, summed likewise.
    """

    meshes: list[Mesh]
    resting: float
    as_floor: float
    passing: float
    sunk: float

    @property
    def score(self) -> float:
        return self.resting + _FLOOR_WORTH * self.as_floor - _PASSING_COST * self.passing - _SUNK_COST * self.sunk

    @property
    def is_touched(self) -> bool:
        return self.resting + self.as_floor >= _SHORTEST_REST


def matched_to_motion(scene: Scene, motion: Motion) -> Inferred[Scene]:
    """Settle the unit and the up axis of a scene's meshes, and note it if the motion does not fit them.

    The meshes of one format are taken to share what the scene leaves open. They keep their defaults unless
    another reading is clearly better.

    Raises:
        KinodynError: If a file cannot be read, its size is absurd, or two readings suit the motion alike.
    """
    scene = scene.with_files_in(Path.cwd()).with_files_checked()
    if not scene.meshes or motion.valid.sum() < 2:
        return Inferred(scene)
    probes = _probes(motion[motion.valid], scene.floor)
    notes: list[str] = []
    for ending in sorted({mesh.ending for mesh in scene.meshes}):
        meshes = [mesh for mesh in scene.meshes if mesh.ending == ending]
        default, *others = (_fit(reading, probes) for reading in _readings(meshes, motion.up_axis))
        best, second, *_ = [*sorted(others, key=lambda fit: -fit.score), default, default]
        if best.is_touched and best.score > max(_CLEARLY_BETTER * default.score, 0.0):
            if second.resting > 0.0 and second.score > _ABOUT_AS_GOOD * best.score:
                raise InvalidInput(_describe_tie(best.meshes, second.meshes))
            notes.append(_describe_choice(meshes, best.meshes))
        else:
            best = default
        if best.is_touched:
            scene = scene.with_meshes(best.meshes)
        else:
            notes.append(_describe_misfit("never rests on", meshes, motion))
        if best.is_touched and best.passing > _NOTEWORTHY_PASSING * max(1.0, best.resting):
            notes.append(_describe_misfit("passes through", best.meshes, motion))
    return Inferred(scene, tuple(notes))


def _readings(meshes: Sequence[Mesh], motion_up_axis: str) -> list[list[Mesh]]:
    """List the distinct ways to fill in what the meshes leave open, the default first."""
    up_axes = (meshes[0].default_up_axis, motion_up_axis, "y", "z")
    readings: list[list[Mesh]] = []
    for unit, up_axis in product(_UNITS, up_axes):
        reading = [
            mesh.model_copy(update={"unit": mesh.unit or unit, "up_axis": mesh.up_axis or up_axis}) for mesh in meshes
        ]
        if reading not in readings:
            readings.append(reading)
    return readings


def _probes(motion: Motion, scene_floor: float) -> _Probes:
    frames = np.unique(np.linspace(0, len(motion) - 1, _MOST_FRAMES).round().astype(int))
    half_span = max(round(_SPEED_SPAN * motion.rate / 2.0), 1)
    before = np.maximum(frames - half_span, 0)
    after = np.minimum(frames + half_span, len(motion) - 1)
    needed, places = np.unique([before, frames, after], return_inverse=True)
    poses = motion[needed]
    centres = sphere_centres(poses.skeleton, poses.positions, poses.rotations())
    centres_before, centres_now, centres_after = centres[places.reshape(3, -1)]

    travel = np.linalg.norm(centres_after - centres_before, axis=2)
    duration = (motion.time[after] - motion.time[before])[:, None]
    radii = motion.skeleton.height * np.array([sphere.radius for sphere in SPHERES])
    is_still = travel <= _STILL * duration
    may_pass = (travel > _MOVING * duration) & (radii > _THICK)
    undersides = centres_now[..., 2] - radii
    floor = min(np.percentile(undersides.min(axis=1), _FLOOR_PERCENTILE), scene_floor + _ON_THE_FLOOR)
    rows, spheres = np.nonzero(is_still | may_pass)
    return _Probes(
        centres=centres_now[rows, spheres],
        reaches=np.where(is_still, radii + _TOUCHING, _RESOLUTION)[rows, spheres],
        frames=rows,
        is_still=is_still[rows, spheres],
        sites=SPHERE_SITES[spheres],
        is_on_floor=undersides[rows, spheres] < floor + _ON_THE_FLOOR,
        is_thick=radii[spheres] > _THICK,
        period=len(motion) / motion.rate / len(frames),
    )


def _fit(meshes: list[Mesh], probes: _Probes) -> _Fit:
    triangles = np.concatenate([mesh.turned_triangles() + mesh.position for mesh in meshes])
    is_absurd = np.ptp(triangles, axis=(0, 1)).max() < _SMALLEST or np.abs(triangles).max() > FARTHEST_CORNER
    if is_absurd or not len(probes.centres):
        return _Fit(meshes, resting=0.0, as_floor=0.0, passing=0.0, sunk=0.0)
    pieces = _pieces_near(triangles, probes)
    normals = np.cross(pieces[:, 1] - pieces[:, 0], pieces[:, 2] - pieces[:, 0])
    is_level = np.abs(normals[:, 2]) > _LEVEL * np.linalg.norm(normals, axis=1)

    def distances_to(chosen: np.ndarray) -> np.ndarray:
        distances, _ = KDTree(chosen.mean(axis=1)).query(probes.centres, distance_upper_bound=probes.reaches.max())
        return distances

    def seconds(is_counted: np.ndarray) -> float:
        return probes.period * len(np.unique(probes.frames[is_counted]))

    def site_seconds(is_counted: np.ndarray) -> float:
        return sum(seconds(is_counted & (probes.sites == site)) for site in np.unique(probes.sites))

    distances = distances_to(pieces)
    reaches_any = distances < probes.reaches
    reaches_level = distances_to(pieces[is_level]) < probes.reaches
    rests = probes.is_still & np.where(np.isin(probes.sites, HANDS), reaches_any, reaches_level)
    stands = probes.is_still & probes.is_on_floor
    return _Fit(
        meshes,
        resting=site_seconds(rests & ~probes.is_on_floor),
        as_floor=seconds(stands) - seconds(stands & ~rests),
        passing=seconds(~probes.is_still & reaches_any),
        sunk=site_seconds(probes.is_still & probes.is_thick & (distances < _RESOLUTION)),
    )


def _pieces_near(triangles: np.ndarray, probes: _Probes) -> np.ndarray:
    """Halve the triangles near the probes until each is small enough to stand for a point."""
    tree = KDTree(np.unique(np.round(probes.centres / _RESOLUTION), axis=0) * _RESOLUTION)
    pieces = [np.empty((0, 3, 3))]
    while len(triangles):
        middles = triangles.mean(axis=1)
        radii = np.linalg.norm(triangles - middles[:, None], axis=2).max(axis=1)
        reaches = radii + probes.reaches.max() + _RESOLUTION
        distances, _ = tree.query(middles, distance_upper_bound=reaches.max())
        is_near = distances < reaches
        pieces.append(triangles[is_near & (radii <= _RESOLUTION)])
        triangles = _halves(triangles[is_near & (radii > _RESOLUTION)])
    return np.concatenate(pieces)


def _halves(triangles: np.ndarray) -> np.ndarray:
    """Cut each triangle from the middle of its longest side to the opposite corner."""
    longest = np.linalg.norm(np.roll(triangles, -1, axis=1) - triangles, axis=2).argmax(axis=1)
    start, end, opposite = (triangles[np.arange(len(triangles)), (longest + step) % 3] for step in range(3))
    middle = (start + end) / 2.0
    return np.concatenate([np.stack([start, middle, opposite], axis=1), np.stack([middle, end, opposite], axis=1)])


def _describe_choice(given: Sequence[Mesh], chosen: Sequence[Mesh]) -> str:
    changed = [new for old, new in zip(given, chosen, strict=True) if old.unit is None or old.up_axis is None]
    return (
        f"{_files(changed)} is taken to be {changed[0].reading}, since the person then rests on it; "
        "the scene's `unit` and `up_axis` can say so"
    )


def _describe_tie(one: Sequence[Mesh], other: Sequence[Mesh]) -> str:
    return (
        f"the motion does not show whether {_files(one)} is {one[0].reading} or {other[0].reading}; "
        "give its `unit` and `up_axis`"
    )


def _describe_misfit(verb: str, meshes: Sequence[Mesh], motion: Motion) -> str:
    corners = np.concatenate([mesh.triangles() for mesh in meshes])
    return (
        f"the person {verb} {_files(meshes)}. Read {meshes[0].reading}, it spans {_span(corners)}, and the person "
        f"{_span(motion.positions[motion.valid])}; check its `unit`, `up_axis` and `position`"
    )


def _files(meshes: Sequence[Mesh]) -> str:
    first, *others = meshes
    return f"the mesh {first.file.name}" + (f" (with {len(others)} more)" if others else "")


def _span(points: np.ndarray) -> str:
    ends = zip("xyz", points.min(axis=(0, 1)), points.max(axis=(0, 1)), strict=True)
    return ", ".join(f"{axis} {low:.2f} to {high:.2f}" for axis, low, high in ends) + " m"
