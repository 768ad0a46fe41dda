"""The markers and skeletons in a CSV export of Motive."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.errors import UnreadableFile
from kinodyn.formats import limits
from kinodyn.formats.delimited.header import header_number, without_trailing_blanks
from kinodyn.formats.delimited.markers import MarkerHeader, read_markers_and_scalars
from kinodyn.formats.delimited.rows import Columns
from kinodyn.formats.limits import Malformed
from kinodyn.formats.motive.header import Header, read_header
from kinodyn.formats.motive.tracks import Bone, Track, bones_without_markers, labelled_markers, list_tracks
from kinodyn.formats.segment_poses import Pose, landmarks_on
from kinodyn.motion.markers.markers import Markers

_QUATERNION = 4  # columns
_LENGTH_TOLERANCE = 0.1  # of a quaternion


def read_motive(path: Path) -> Markers:
    """Read the labelled markers, in the file's own axes and unit. Time is that of the file's time column.

    A skeleton whose markers were not exported gives landmarks on its bones instead.
    """
    path = Path(path)
    with limits.reading(path), limits.open_text(path) as file:
        header = read_header(path, file)
        if header.is_of_device:
            raise Malformed(
                "it holds a force plate's or another device's readings, not motion; plates go after --forces "
                "or --measured, and the recording is the take's own .csv"
            )
        tracks = list_tracks(header)
        markers = labelled_markers(tracks)
        bones = bones_without_markers(tracks, markers)
        if not markers and not bones:
            kinds = ", ".join(sorted({track.kind for track in tracks})) or "none"
            raise Malformed(
                f"it holds no labelled marker and no skeleton (its types of column: {kinds}); "
                "label the person's markers in Motive, and export them"
            )
        points, quaternions = read_markers_and_scalars(path, file, _marker_header(header, markers, bones))
        return _with_landmarks_for_bones(points, quaternions, bones) if bones else points


def is_motive_export(path: Path) -> bool:
    """Tell from its header whether a file is Motive's export of a take's motion, and not that of a device."""
    try:
        with limits.reading(path), limits.open_text(path) as file:
            return not read_header(path, file).is_of_device
    except UnreadableFile:
        return False


def _marker_header(header: Header, markers: list[Track], bones: list[Bone]) -> MarkerHeader:
    """Ask for the markers and then the bones' origins as points, and for the bones' quaternions as scalars."""
    fields = header.fields
    if not header.lines[-1][1].lower().startswith("time"):
        raise Malformed("its columns must start with Frame and Time")
    quaternions = [bone.quaternion + at for bone in bones if bone.quaternion for at in range(_QUATERNION)]
    is_local = fields.get("coordinate space", "").lower() == "local"
    if bones and (is_local or len(quaternions) < _QUATERNION * len(bones)):
        raise Malformed(
            f"its skeleton {bones[0].skeleton!r} has no markers, and its bones are in local coordinates or lack "
            "quaternions; export the markers, or the bones with quaternions in global coordinates"
        )
    width = max(len(without_trailing_blanks(line)) for line in header.lines[-2:])
    vectors = [marker.column for marker in markers] + [bone.position for bone in bones]
    names = [marker.name for marker in markers] + [bone.segment for bone in bones]
    columns = Columns(width, frame=0, time=1, vectors=vectors, scalars=quaternions)
    captured_at = header_number(fields, "Capture Frame Rate", default=0.0)
    rate = header_number(fields, "Export Frame Rate", default=captured_at)
    frames = header_number(fields, "Total Exported Frames", default=0.0)
    unit = limits.METRES.get(fields.get("length units", "").lower())
    return MarkerHeader(names, columns, rate, frames, unit, header.first_row)


def _with_landmarks_for_bones(read: Markers, quaternions: np.ndarray, bones: list[Bone]) -> Markers:
    """Replace the last points, which are the bones' origins, by each skeleton's landmarks."""
    first_bone = len(read.names) - len(bones)
    skeletons: dict[str, dict[str, Pose]] = {}
    for at, (bone, xyzw) in enumerate(zip(bones, np.split(quaternions, len(bones), axis=1), strict=True)):
        pose = Pose.of(read.points[:, first_bone + at], _matrices(xyzw))
        skeletons.setdefault(bone.skeleton, {})[bone.segment] = pose
    names = list(read.names[:first_bone])
    points = [read.points[:, :first_bone]]
    for skeleton, poses in skeletons.items():
        landmarks, paths = landmarks_on(poses)
        names += [f"{skeleton}:{landmark}" for landmark in landmarks]
        points.append(paths)
    return replace(read, names=tuple(names), points=np.concatenate(points, axis=1))


def _matrices(xyzw: np.ndarray) -> np.ndarray:
    """Return the rotations of n quaternions, NaN for those that are none, shape (n, 3, 3)."""
    with np.errstate(over="ignore"):
        is_known = np.abs(np.linalg.norm(xyzw, axis=1) - 1.0) < _LENGTH_TOLERANCE
    matrices = np.full((len(xyzw), 3, 3), np.nan)
    matrices[is_known] = Rotation.from_quat(xyzw[is_known]).as_matrix()
    return matrices
