"""The markers of a C3D file. Its analog channels are stepped over: an estimate never sees a force plate."""

from pathlib import Path

import numpy as np

from kinodyn.formats import limits
from kinodyn.formats.c3d.frames import Frames
from kinodyn.formats.c3d.labels import marker_names, show_the_legs
from kinodyn.formats.c3d.layout import Layout
from kinodyn.formats.c3d.rotations import poses_per_frame, read_poses, segment_columns
from kinodyn.formats.limits import Malformed
from kinodyn.formats.segment_poses import landmarks_on
from kinodyn.motion.markers.markers import Markers


def read_c3d(path: Path) -> Markers:
    """Read markers in the file's own axes and unit, without the model outputs stored among them.

    A markerless capture gives landmarks on its segments instead. Time starts at 0.
    """
    path = Path(path)
    with limits.reading(path):
        layout = Layout.read(path)
        frames = Frames.locate(path, layout)
        names = marker_names(layout, frames.point_count)
        segments = segment_columns(layout)
        samples_per_frame = 1
        if segments and not show_the_legs(list(names.values())):
            labels, points = landmarks_on(read_poses(frames, segments))
            samples_per_frame = poses_per_frame(layout)
        elif names:
            labels = tuple(names.values())
            points = frames.points(list(names))
        else:
            raise Malformed("it holds no labelled marker, and no segment poses as Theia3D names them")
        rate = limits.check_rate(frames.rate * samples_per_frame)
    unit = limits.METRES.get("".join(layout.strings("POINT:UNITS")[:1]).lower())
    numbers = np.repeat(frames.numbers, samples_per_frame)
    return Markers(np.arange(len(points)) / rate, labels, points, unit, frame_numbers=numbers)
