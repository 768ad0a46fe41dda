"""Captures that have segment poses but no markers: Theia3D's C3D, and Motive's skeletons."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from kinodyn import UnreadableFile, read_motion
from kinodyn.body.segments import INDEX
from kinodyn.formats import read_markers
from tests.formats.exports import marker_tracks, motive_text
from tests.formats.poses import PARTS, RIGHT_FORWARD_UP, THEIA, bone_tracks, segment_poses, write_theia


@pytest.fixture(scope="module")
def walk(stroll):
    return stroll.motion[100:220]


def assert_follows(found, walk):
    segments = [INDEX[segment] for segment in THEIA.values()]
    legs = [INDEX[f"{side}_{part}"] for side in ("left", "right") for part in PARTS[:3]]
    assert (found.unknown_labels, found.dropped_markers) == ((), ())
    np.testing.assert_allclose(found.positions[:, segments], walk.positions[:, segments], atol=0.015)
    np.testing.assert_allclose(found.rotations()[:, legs], walk.rotations()[:, legs], atol=0.04)


def test_theia_s_poses_give_back_the_motion_wherever_its_trunk_starts(walk, tmp_path):
    poses = segment_poses(walk, THEIA, RIGHT_FORWARD_UP)
    for name, shift in (("torso_4X4", 180.0), ("pelvis_4X4", 90.0)):
        origin, rotation = poses[name]
        poses[name] = (origin + shift * rotation[:, :, 2], rotation)
    assert_follows(read_motion(write_theia(tmp_path / "a.c3d", poses)), walk)


def test_a_pose_that_is_unknown_stays_missing(walk, tmp_path):
    poses = segment_poses(walk, THEIA, RIGHT_FORWARD_UP)
    for origin, rotation in poses.values():
        rotation[5] = np.nan
        origin[6] = rotation[6] = 0.0
    points = read_markers(write_theia(tmp_path / "a.c3d", poses)).points
    assert np.isnan(points[5:7]).all()
    assert np.isfinite(points[7:]).all()


def test_poses_that_cannot_place_a_person_are_refused(walk, tmp_path):
    poses = segment_poses(walk, THEIA, RIGHT_FORWARD_UP)
    inverted = {name: (origin, rotation.swapaxes(1, 2)) for name, (origin, rotation) in poses.items()}
    askew = segment_poses(walk, THEIA, Rotation.from_euler("y", 0.7).as_matrix())
    for wrong in (inverted, askew):
        with pytest.raises(UnreadableFile, match="axes do not follow their bones"):
            read_markers(write_theia(tmp_path / "a.c3d", wrong))
    path = write_theia(tmp_path / "a.c3d", poses)
    path.write_bytes(path.read_bytes()[:-5000])
    with pytest.raises(UnreadableFile, match=r"cut off after frame \d+ of 120"):
        read_markers(path)
    del poses["l_shank_4X4"]
    with pytest.raises(UnreadableFile, match="lack: left lower leg"):
        read_markers(write_theia(path, poses))


@pytest.mark.parametrize("hip", ["Hip", "Ann"])
def test_motive_s_bones_give_back_the_motion(walk, tmp_path, hip):
    (path := tmp_path / "a.csv").write_text(motive_text(bone_tracks(walk, hip=hip), parents=True))
    assert_follows(read_motion(path), walk)


def test_bones_serve_only_the_skeletons_that_have_no_markers(walk, tmp_path):
    markers = marker_tracks(["Ann:LKNE"], np.ones((len(walk), 1, 3)))
    (path := tmp_path / "a.csv").write_text(motive_text(bone_tracks(walk) + bone_tracks(walk, "Bob") + markers))
    names = read_markers(path).names
    assert [name for name in names if not name.startswith("Bob:")] == ["Ann:LKNE"]
    assert "Bob:left_heel" in names


def test_bones_in_local_coordinates_or_without_quaternions_are_refused(walk, tmp_path):
    tracks = bone_tracks(walk[:5])
    as_angles = [(kind, name, quantity, values[:, :3]) for kind, name, quantity, values in tracks]
    for text in (motive_text(tracks, space="Local"), motive_text(as_angles)):
        (path := tmp_path / "a.csv").write_text(text)
        with pytest.raises(UnreadableFile, match="quaternions in global coordinates"):
            read_markers(path)
