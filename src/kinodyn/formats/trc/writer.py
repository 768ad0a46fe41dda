"""A motion as a TRC file of virtual markers."""

from pathlib import Path

import numpy as np
import polars as pl

from kinodyn.body.segments import INDEX, MIRROR, OPPOSITE
from kinodyn.body.skeleton import Skeleton
from kinodyn.errors import InvalidInput
from kinodyn.formats.atomic import atomic_path
from kinodyn.motion.axes import TO_Z_UP
from kinodyn.motion.markers.landmarks import TABLE_HEIGHT, identify
from kinodyn.result import Result

_KEYS = ("DataRate", "CameraRate", "NumFrames", "NumMarkers", "Units")
_ON_THE_SKIN = (
    *("c7", "jugular_notch", "xiphoid", "mid_back", "forehead", "occiput"),
    *(f"{side}_{name}" for side in ("right", "left") for name in ("asis", "psis", "acromion")),
)
_CENTRES = {
    "hip": "upper_leg",
    "knee": "lower_leg",
    "ankle": "foot",
    "shoulder": "upper_arm",
    "elbow": "forearm",
    "wrist": "hand",
}


def write_trc(result: Result, path: Path) -> None:
    """Write joint centres and landmarks in mm, in the recording's own axes and time.

    A missing frame has empty cells.
    """
    motion = result.motion
    if len(motion) < 2:
        raise InvalidInput(f"cannot write {path}: a TRC file needs two frames or more")
    markers, rotations = _virtual_markers(motion.skeleton), motion.rotations()
    columns = {"frame": np.arange(1, len(motion) + 1), "time": motion.time}
    for name, (segment, place) in markers.items():
        in_world = motion.positions[:, segment] + rotations[:, segment] @ place
        in_file = (1000.0 * in_world @ TO_Z_UP[motion.up_axis]).round(4) + 0.0
        columns |= {f"{name} {axis}": in_file[:, axis] for axis in range(3)}
    rate, frames = f"{motion.rate:.6f}", len(motion)
    header: list[list] = [
        ["PathFileType", 4, "(X/Y/Z)", "_".join(path.name.split())],
        [*_KEYS, "OrigDataRate", "OrigDataStartFrame", "OrigNumFrames"],
        [rate, rate, frames, len(markers), "mm", rate, 1, frames],
        ["Frame#", "Time", *(cell for name in markers for cell in (name, "", ""))],
        ["", "", *(f"{axis}{number}" for number in range(1, len(markers) + 1) for axis in "XYZ")],
        [],
    ]
    table = pl.DataFrame(columns, nan_to_null=True).with_columns(pl.col("time").round(7))
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        file.write("".join("\t".join(map(str, line)) + "\n" for line in header).encode())
        file.write(table.write_csv(separator="\t", include_header=False, float_scientific=False).encode())


def _virtual_markers(skeleton: Skeleton) -> dict[str, tuple[int, np.ndarray]]:
    """Return each marker's segment and its place there, under a label that the reader knows."""
    scale = skeleton.height / TABLE_HEIGHT
    markers = {mark.name: (mark.segment, scale * mark.position) for mark in identify(_ON_THE_SKIN).values()}
    markers["head_top"] = INDEX["head"], skeleton.head_top
    ball, width = skeleton.offsets[INDEX["right_toe"]], np.array([0.0, 0.045 * scale, 0.0])
    on_the_right = {f"{joint}_centre": (segment, np.zeros(3)) for joint, segment in _CENTRES.items()} | {
        "fingertip": ("hand", skeleton.fingertip),
        "heel_sole": ("foot", skeleton.heel),
        "metatarsal_1": ("foot", ball + width),
        "metatarsal_5": ("foot", ball - width),
        "toe_tip": ("toe", skeleton.toe_tip),
    }
    for name, (part, place) in on_the_right.items():
        markers[f"right_{name}"] = INDEX[f"right_{part}"], place
        markers[f"left_{name}"] = int(OPPOSITE[INDEX[f"right_{part}"]]), MIRROR * place
    return markers
