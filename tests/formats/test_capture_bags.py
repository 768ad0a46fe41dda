"""Bags of markers, joints and a skeleton's frames, and the rehearsals that make such messages."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import kinodyn
from kinodyn import InvalidInput, UnreadableFile, UnusableMotion, read_motion
from kinodyn.body.segments import INDEX, SEGMENTS
from kinodyn.formats import read_markers
from kinodyn.formats.bag.drawing.marker import Action
from kinodyn.formats.bag.loads import read_loads
from kinodyn.formats.bag.messages import nanoseconds
from kinodyn.formats.bag.points import mocap4ros2
from kinodyn.formats.bag.points.builders import build_marker_array, build_pose_array, build_transforms, headers_of
from kinodyn.formats.bag.points.frame import PointFrame
from kinodyn.formats.bag.points.marker_array import read_marker_array
from kinodyn.formats.bag.points.rehearsal import rehearse, rehearse_motion, restamp, write_rehearsal
from kinodyn.formats.bag.points.simulated import MARKER_LABELS, joint_positions, worn_markers
from kinodyn.formats.bag.points.topics import capture_types
from kinodyn.formats.bag.recording import holds_our_poses, read_events, read_forces, read_session, read_wrenches
from kinodyn.formats.bag.storage import BAG, BagWriter, open_bag, serialize
from kinodyn.synthetic.live_capture import in_bursts

pytestmark = pytest.mark.filterwarnings("ignore::kinodyn.KinodynWarning")

START = 1_700_000_000 * 10**9
PERIOD = 20_000_000
COUNT = 70
STAMPS = [START + PERIOD * index for index in range(COUNT)]
LEG_JOINTS = [INDEX[f"{side}_{part}"] for side in ("left", "right") for part in ("upper_leg", "lower_leg", "foot")]
UNTURNED = [0.0, 0.0, 0.0, 1.0]


@pytest.fixture(scope="module")
def walk(stroll):
    """A stride at 50 Hz, from 0 s."""
    part = stroll.motion[100 : 100 + 2 * COUNT : 2]
    return replace(part, time=np.arange(COUNT) * PERIOD / 1e9)


@pytest.fixture(scope="module")
def points(walk):
    return worn_markers(walk).points


@pytest.fixture
def record(tmp_path):
    """Write groups of messages into one bag."""

    def write(*groups, name="bag.mcap"):
        write_rehearsal(tmp_path / name, sorted((each for group in groups for each in group), key=lambda each: each[0]))
        return tmp_path / name

    return write


def marker_arrays(points, topic="mocap_markers", labels=MARKER_LABELS, stamps=STAMPS):
    frames = map(PointFrame, stamps, [labels] * len(points), points)
    return [(at, topic, build_marker_array(BAG, frame)) for at, frame in zip(STAMPS, frames, strict=False)]


def pose_arrays(positions, topic="mocap_joints", stamps=STAMPS):
    frames = map(PointFrame, stamps, [()] * len(positions), positions)
    return [(at, topic, build_pose_array(BAG, frame)) for at, frame in zip(STAMPS, frames, strict=False)]


def flat_frames(walk, prefix=""):
    def links(positions):
        return [("world", prefix + name, [*positions[INDEX[name]], *UNTURNED]) for name in SEGMENTS]

    return [
        (at, "/tf", build_transforms(BAG, at, links(each))) for at, each in zip(STAMPS, walk.positions, strict=True)
    ]


def assert_same_legs(found, walk, metres=0.01):
    np.testing.assert_allclose(found.time, walk.time, atol=1e-3)
    np.testing.assert_allclose(found.positions[:, LEG_JOINTS], walk.positions[:, LEG_JOINTS], atol=metres)


@pytest.mark.parametrize(("source", "name"), [("markers", "a.mcap"), ("joints", "b.DB3"), ("tf", "c.db3")])
def test_a_bag_of_each_source_gives_the_forces_and_is_not_one_of_ours(walk, record, source, name):
    bag = record(rehearse_motion(walk, source, BAG), name=name)
    found = kinodyn.estimate(bag, 70.0)
    assert_same_legs(found.motion, walk)
    errors = (found.forces.force - kinodyn.estimate(walk, 70.0).forces.force)[:, :2, 2]
    assert np.sqrt(np.mean(errors**2)) < 0.05 * 70.0 * 9.81
    assert not holds_our_poses(bag)
    assert (read_session(bag), read_forces(bag), read_events(bag), read_loads(bag)) == (None, None, [], ())


def test_a_folder_of_markers_in_mm_with_y_up_takes_a_map_a_window_and_objects(walk, points, tmp_path):
    labels = (*(f"M{number}" for number in range(len(MARKER_LABELS))), "BOX")
    with_a_box = np.concatenate([points, np.full((COUNT, 1, 3), 0.5)], axis=1)
    writer = BagWriter(tmp_path / "bag")
    for at, topic, message in marker_arrays(1000.0 * with_a_box[..., [1, 2, 0]], "/lab/mocap_markers", labels):
        writer.write(topic, message.__msgtype__, at, serialize(message))
    writer.close()
    (tmp_path / "map.yaml").write_text("".join(f"M{at}: {label}\n" for at, label in enumerate(MARKER_LABELS)))
    found = read_motion(tmp_path / "bag", marker_map=tmp_path / "map.yaml", objects=["BOX"], start=0.2, end=1.2)
    assert (found.up_axis, found.unit, found.frame_numbers[0]) == ("y", pytest.approx(0.001), 10)
    assert found.time_cut_off == pytest.approx(0.2)
    np.testing.assert_allclose(found.positions[:, LEG_JOINTS, 2], walk.positions[10:61, LEG_JOINTS, 2], atol=0.01)
    np.testing.assert_allclose(np.abs(found.object_markers["BOX"]), 0.5)


@pytest.mark.parametrize("type_name", mocap4ros2.MESSAGE_TYPES)
def test_a_bag_of_mocap4ros2_needs_none_of_its_packages_and_is_rehearsed_as_marker_arrays(points, record, type_name):
    types = capture_types().types
    marker = types[f"{type_name.rpartition('/')[0]}/Marker"]

    def message(at, frame):
        header = BAG.header(at, "map")
        markers = []
        for label, point in zip(MARKER_LABELS, frame, strict=True):
            place = BAG.geometry("Point", point)
            values = {"header": header, "id_type": 0, "marker_index": 0, "marker_name": label, "translation": place}
            values |= {"id": 0, "name": label, "position": place, "occluded": False, "residual": 0.0}
            markers.append(marker(**{key: values[key] for key in marker.__dataclass_fields__.keys() & values.keys()}))
        return types[type_name](header, 0, markers)

    bag = record([(at, "/markers", message(at, frame)) for at, frame in zip(STAMPS[:12], points, strict=False)])
    stamp, topic, last = list(rehearse(bag, "markers", BAG))[-1]
    assert (stamp, topic) == (STAMPS[11], "mocap_markers")
    np.testing.assert_array_equal(read_marker_array(serialize(last))[0].points, points[11])
    if type_name == mocap4ros2.MESSAGE_TYPES[0]:
        assert read_motion(bag, up_axis="z").valid.all()


def test_lost_frames_and_empty_arrays_are_gaps_and_a_second_lap_is_left_out(walk, points, record):
    messages = marker_arrays(points)
    messages[10] = (*messages[10][:2], BAG.type("visualization_msgs/msg/MarkerArray")([]))
    again = [(at + COUNT * PERIOD, topic, message) for at, topic, message in messages[:5]]
    found = read_motion(record(messages[:30], messages[29:30], messages[45:], again))
    np.testing.assert_allclose(found.time, walk.time, atol=1e-6)
    assert found.filled[10]
    assert np.flatnonzero(~found.valid).tolist() == list(range(30, 45))
    assert "lacks 15 of 70 frames" in " ".join(found.notes)
    assert "run backwards" in " ".join(found.notes)


def test_without_stamps_the_times_of_recording_serve_and_stamps_taken_in_bursts_are_undone(walk, record):
    positions = joint_positions(walk, "smpl")
    found = read_motion(record(pose_arrays(positions, stamps=[0] * COUNT)))
    assert_same_legs(found, walk)
    assert "no stamps of their own" in found.notes[0]
    in_threes = [STAMPS[0] + PERIOD * (at - at % 3 + 2) + 30_000 * (at % 3) for at in range(COUNT)]
    found = read_motion(record(pose_arrays(positions, stamps=in_threes)))
    np.testing.assert_allclose(np.diff(found.time), PERIOD / 1e9, atol=1e-4)
    assert len(found) == COUNT


@pytest.mark.parametrize("lead", [0, 50_000])
def test_a_message_that_clears_the_markers_before_each_frame_changes_nothing(points, record, lead):
    frames = marker_arrays(points)
    clearings = marker_arrays(points[:, :1], labels=("any",), stamps=[stamp - lead for stamp in STAMPS])
    for _, _, clearing in clearings:
        clearing.markers[0].action = Action.DELETE_ALL
    found = read_motion(record(clearings, frames, name="cleared.mcap"))
    expected = read_motion(record(frames))
    np.testing.assert_array_equal(found.time, expected.time)
    np.testing.assert_array_equal(found.positions, expected.positions)


def test_empty_arrays_tell_how_many_frames_were_unseen_among_stamps_taken_in_bursts(points, record):
    stamps = START + np.rint(in_bursts(np.arange(COUNT) * PERIOD / 1e9, 0.047) * 1e9).astype(int)
    frames = marker_arrays(points, stamps=stamps.tolist())
    for _, _, array in frames[30:48]:
        array.markers.clear()
    found = read_motion(record(frames))
    np.testing.assert_allclose(np.diff(found.time), PERIOD / 1e9, atol=1e-4)
    assert np.flatnonzero(~found.valid).tolist() == list(range(30, 48))


def test_joints_take_a_skeleton_a_camera_s_axes_and_a_mirror(walk, record):
    y_down = Rotation.from_euler("x", 90, degrees=True).as_matrix()
    positions = 1000.0 * joint_positions(walk, "kinect") @ y_down.T
    found = read_motion(record(pose_arrays(positions, "/k4a/joints")), skeleton="azure_kinect")
    assert found.up_axis == "-y"
    assert_same_legs(found, walk)
    mirrored = record(pose_arrays(joint_positions(walk, "smpl") * [1.0, -1.0, 1.0]))
    with pytest.raises(UnusableMotion, match="mirror"):
        read_motion(mirrored)
    assert read_motion(mirrored, mirrored="axes").valid.all()


def test_ros4hri_s_frames_may_hang_from_a_camera_s_optical_frame_on_tf_static(walk, record):
    optical = [0.0, 0.0, 0.0, *Rotation.from_euler("x", 90, degrees=True).as_quat()]
    static = [(0, "/robot/tf_static", build_transforms(BAG, 0, [("optical", "world", optical)]))]
    bag = record(static, [(at, "/robot/tf", message) for at, _, message in rehearse_motion(walk, "tf", BAG)])
    found = read_motion(bag)
    assert found.up_axis == "-y"
    assert_same_legs(found, walk)
    assert read_motion(bag, world_frame="world").up_axis == "z"


def test_a_tracker_that_keeps_the_pelvis_at_the_camera_s_height_is_warned_of(walk, record):
    y_down = Rotation.from_euler("x", 90, degrees=True)
    turned = (y_down * Rotation.from_quat(walk.orientations.reshape(-1, 4))).as_quat().reshape(COUNT, -1, 4)
    positions = walk.positions @ y_down.as_matrix().T
    for pelvis_height, is_warned_of in [(0.0, False), (positions[:, :1, 1:2], True)]:
        filmed = replace(walk, positions=positions - pelvis_height * np.array([0.0, 1.0, 0.0]), orientations=turned)
        notes = read_motion(record(rehearse_motion(filmed[:20], "tf", BAG)), up_axis="-y").notes
        assert any("at the camera's height" in note for note in notes) == is_warned_of


def test_one_of_several_people_is_chosen_by_namespace_or_id(walk, record):
    positions = joint_positions(walk, "smpl")
    other = replace(walk, positions=walk.positions + np.array([0.0, 2.0, 0.0]))
    names = {"marker_map": {segment: segment for segment in SEGMENTS}}
    for groups, options in [
        ([pose_arrays(positions + 2.0, "/bob/mocap_joints"), pose_arrays(positions, "/alice/mocap_joints")], {}),
        ([flat_frames(other, "bob/")[:20], flat_frames(walk, "alice/")], names),
    ]:
        bag = record(*groups)
        with pytest.raises(UnusableMotion, match="2 people: bob, alice; choose one"):
            read_motion(bag, **options)
        with pytest.raises(InvalidInput, match="give one of bob, alice"):
            read_motion(bag, person="carol", **options)
        assert_same_legs(read_motion(bag, person="Alice", **options), walk)


def test_a_topic_of_another_name_counts_only_if_it_shows_a_person(walk, points, record):
    drawing = marker_arrays(walk.positions, "/markers", SEGMENTS)
    particles = pose_arrays(np.ones((COUNT, 5, 3)), "/particles")
    odometry = [(START, "/tf", build_transforms(BAG, START, [("odom", "base_link", [1.0] * 7)]))]
    with pytest.raises(UnreadableFile, match=r"no motion.*name their frames in `marker_map`.*/particles"):
        read_motion(record(drawing, particles, odometry))
    assert_same_legs(read_motion(record(drawing, odometry, marker_arrays(points, "/vicon/markers"))), walk)


def test_our_poses_prevail_and_what_we_draw_of_them_is_never_taken_for_capture(stroll, points, tmp_path):
    replace(stroll, motion=stroll.motion[:20], forces=stroll.forces[:20]).save(tmp_path / "ours.mcap")
    with open_bag(tmp_path / "ours.mcap") as bag:
        ours = [(topic.topic, topic.msgtype, at, bytes(data)) for topic, at, data in bag.reader.messages()]
    markers = [(f"/{topic}", each.__msgtype__, at, serialize(each)) for at, topic, each in marker_arrays(points[:9])]
    for name, messages in {"both": ours + markers, "drawn": [each for each in ours if "poses" not in each[0]]}.items():
        writer = BagWriter(tmp_path / name)
        for message in messages:
            writer.write(*message)
        writer.close()
    assert holds_our_poses(tmp_path / "both")
    np.testing.assert_array_equal(read_motion(tmp_path / "both").positions, stroll.motion.positions[:20])
    for marker_map in (None, {segment: segment for segment in SEGMENTS}):
        with pytest.raises(UnreadableFile, match="no motion"):
            read_motion(tmp_path / "drawn", marker_map=marker_map)
    (_, _, message), *_ = rehearse(tmp_path / "ours.mcap", "tf", BAG)
    assert message.transforms[0].child_frame_id == "body_rehearsal"


def test_what_does_not_suit_a_bag_is_refused_with_the_cause(points, record):
    with pytest.raises(InvalidInput, match=r"'skeleton' does not apply .* on /mocap_markers"):
        read_motion(record(marker_arrays(points[:5])), skeleton="smpl")
    with pytest.raises(UnreadableFile, match="only 2 frames"):
        read_motion(record(marker_arrays(points[:2])))
    with pytest.raises(UnreadableFile, match="frame rate is 1 Hz"):
        read_motion(record(marker_arrays(points[:5], stamps=[at * 10**9 for at in range(5)])))
    in_two_frames = marker_arrays(points[:5])
    for _, _, message in in_two_frames:
        message.markers[0].header = BAG.header(0, "camera")
    with pytest.raises(UnreadableFile, match="on /mocap_markers, the markers are in the frames camera and world"):
        read_motion(record(in_two_frames))
    (note,) = read_motion(record(in_two_frames[:1], marker_arrays(points[:12])[1:]), up_axis="z").notes
    assert note.startswith("1 of the messages on /mocap_markers are left out")


def test_a_file_s_two_people_with_the_same_labels_stay_two(walk, points, record):
    bag = record(marker_arrays(np.hstack([points + 2.0, points])[:12], labels=MARKER_LABELS * 2))
    with pytest.raises(UnusableMotion, match="several people"):
        read_motion(bag)
    assert_same_legs(read_motion(bag, person="2", up_axis="z"), walk[:12])


def test_a_namespace_s_person_has_every_frame_though_another_comes_and_goes(walk, points, record):
    messages = marker_arrays(points[:18])
    for (_, _, message), (_, _, other) in zip(messages[6:12], marker_arrays(points + 2.0)[6:12], strict=True):
        message.markers += [replace(each, ns="bob") for each in other.markers]
    for _, _, message in messages:
        for marker in message.markers[: len(MARKER_LABELS)]:
            marker.ns = "alice"
    with pytest.raises(UnusableMotion, match=r"several people \(1: alice; 2: bob\)"):
        read_motion(record(messages))
    assert_same_legs(read_motion(record(messages), person="alice", up_axis="z"), walk[:18])
    assert_same_legs(read_motion(record(messages[:6]), person="alice", up_axis="z"), walk[:6])


def test_a_sensor_in_a_bag_of_markers_is_on_the_motion_s_clock(points, record):
    reading = BAG.wrench_stamped(BAG.header(START + 250_000_000, "plate"), range(6))
    time, _ = read_wrenches(record(marker_arrays(points[:5]), [(START, "plate", reading)]), "plate")
    assert time.tolist() == [0.25]


def test_a_marker_file_is_rehearsed_with_its_own_markers_in_metres(walk_trc):
    markers = read_markers(walk_trc)
    rehearsed = rehearse(walk_trc, "markers", BAG)
    next(rehearsed)
    stamp, _, message = next(rehearsed)
    (frame,) = read_marker_array(serialize(message))
    assert (stamp, frame.stamp, frame.labels) == (10**7, 10**7, markers.names)
    np.testing.assert_allclose(frame.points, markers.points[1] * markers.unit)


def test_a_bag_s_own_transforms_are_rehearsed_without_another_robot_s(walk, record):
    own = list(rehearse_motion(walk[:5], "tf", BAG))
    static = [(10**9, "/tf_static", build_transforms(BAG, 7, [("map", "world", [1.0] * 7)]))]
    robot = [(PERIOD, "/tf", build_transforms(BAG, START, [("odom", "base_link", [1.0] * 7)]))]
    assert list(rehearse(record(own, static, robot), "tf", BAG)) == [(0, *static[0][1:]), *own]


def test_a_clip_s_joints_are_rehearsed_in_another_order_and_a_wrong_choice_is_refused_at_once(walk, tmp_path):
    np.savez(clip := tmp_path / "clip.npz", joints=joint_positions(walk, "smpl"), fps=50.0)
    (_, topic, message), *_ = rehearse(clip, "joints", BAG, skeleton="ZED 34")
    assert (topic, len(message.poses)) == ("mocap_joints", 34)
    with pytest.raises(InvalidInput, match="the skeleton is 'zebra'"):
        rehearse(clip, "joints", BAG, skeleton="zebra")
    with pytest.raises(InvalidInput, match="give one of markers, joints, tf"):
        rehearse(clip, "xsens", BAG)


@pytest.mark.parametrize("source", ["markers", "joints", "tf"])
def test_a_message_can_be_stamped_anew_without_touching_the_next(walk, source):
    first, second = (message for _, _, message in rehearse_motion(walk[:2], source, BAG))
    for stamp in (START, 5):
        restamp(first, stamp)
        assert {nanoseconds(header.stamp) for header in headers_of(first)} == {stamp}
    assert {nanoseconds(header.stamp) for header in headers_of(second)} == {PERIOD}


def test_frames_that_a_slower_timer_polled_are_suspect(stroll, record):
    shown = 100 + np.floor(np.arange(COUNT) * 1.6).astype(int)
    ticks = [START + 16_000_000 * index + 200_000 * (index % 3) for index in range(COUNT)]
    found = read_motion(record(marker_arrays(worn_markers(stroll.motion).points[shown], stamps=ticks)))
    assert found.suspect.all()
    assert any("not on a timer" in fault.reason for fault in found.faults)


def test_a_first_frame_without_a_stamp_is_left_out(points, record):
    found = read_motion(record(marker_arrays(points, stamps=[0, *STAMPS[1:]])))
    assert len(found) == COUNT - 1
    assert found.rate == pytest.approx(50.0)
