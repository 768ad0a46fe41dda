"""The messages of markers and of joints, as publishers really fill them in."""

from dataclasses import fields, replace
from types import SimpleNamespace

import numpy as np
import pytest
from rosbags.typesys import Stores, get_typestore

from kinodyn import InvalidInput
from kinodyn.formats.bag.points import mocap4ros2
from kinodyn.formats.bag.points.builders import build_marker_array, build_pose_array
from kinodyn.formats.bag.points.frame import PointFrame
from kinodyn.formats.bag.points.labels import names_for_fit
from kinodyn.formats.bag.points.marker_array import read_marker_array
from kinodyn.formats.bag.points.pose_array import read_pose_array
from kinodyn.formats.bag.points.topics import capture_types
from kinodyn.formats.bag.storage import BAG, serialize, typestore

ARRAY = "visualization_msgs/msg/MarkerArray"
STAMP = 1_700_000_000_123_456_789
LABELS = ("LASI", "RASI", "LKNE", "RKNE", "LANK", "RANK", "C7", "Großzehe")
POINTS = np.random.default_rng(0).normal(size=(len(LABELS), 3))
FRAME = PointFrame(STAMP, LABELS, POINTS)
TEXT, LINE_LIST, SPHERE_LIST = 9, 5, 7
DELETE, DELETE_ALL = 2, 3


def spheres(places=POINTS, **changes):
    return [replace(each, **changes) for each in build_marker_array(BAG, FRAME._replace(points=places)).markers]


def read(markers):
    (frame,) = read_marker_array(serialize(BAG.type(ARRAY)(markers)))
    return frame


def seen(frame):
    """Give the points that a fit would get of a frame, by the names that it would get."""
    place_of = dict(zip(frame.labels, frame.points, strict=True))
    places = {name: place_of[label] for label, name in names_for_fit(frame.labels).items()}
    return {name: place.tolist() for name, place in places.items() if np.isfinite(place).all()}


def all_but(*labels):
    return {label: point for label, point in seen(FRAME).items() if label not in labels}


def laden(marker, rng):
    """Give a marker strings and sequences of random lengths, which shift every field after them."""

    def text():
        return "x" * rng.integers(9)

    def data():
        return rng.integers(256, size=rng.integers(9), dtype=np.uint8)

    return replace(
        marker,
        ns=text(),
        colors=[marker.color] * rng.integers(3),
        texture_resource=text(),
        texture=replace(marker.texture, header=BAG.header(5, text()), format=text(), data=data()),
        uv_coordinates=[BAG.type("visualization_msgs/msg/UVCoordinate")(0.5, 0.5)] * rng.integers(3),
        mesh_resource=text(),
        mesh_file=replace(marker.mesh_file, filename=text(), data=data()),
    )


@pytest.mark.parametrize("little_endian", [True, False])
@pytest.mark.parametrize("store", [Stores.ROS2_FOXY, Stores.ROS2_JAZZY])
def test_markers_are_read_whatever_the_distribution_the_byte_order_and_the_other_fields(store, little_endian):
    types = get_typestore(store)
    marker = types.types["visualization_msgs/msg/Marker"]
    names = [field.name for field in fields(marker) if field.name.islower() and not field.name.startswith("_")]
    rng = np.random.default_rng(1)
    for _ in range(20):
        line = spheres(type=LINE_LIST, points=[BAG.geometry("Point", POINTS[0])] * 2, text="")[0]
        markers = [laden(each, rng) for each in (line, *spheres())]
        message = types.types[ARRAY]([marker(**{name: getattr(each, name) for name in names}) for each in markers])
        data = bytes(types.serialize_cdr(message, ARRAY, little_endian=little_endian))
        (frame,) = read_marker_array(data + bytes(-len(data) % 4))
        assert (frame.stamp, tuple(seen(frame))) == (STAMP, LABELS)
        np.testing.assert_array_equal(frame.points, POINTS)


@pytest.mark.parametrize("little_endian", [True, False])
@pytest.mark.parametrize("frame_id", ["", "map", "camera_link"])
def test_joints_are_numbered_and_the_unseen_are_nan(frame_id, little_endian):
    points = POINTS.copy()
    points[[1, 2, 3]] = [0.0, 0.0, 0.0], [np.nan, 1.0, 1.0], [np.inf, 1.0, 1.0]
    points[4] = 0.0, 0.0, 1.0
    message = replace(build_pose_array(BAG, FRAME._replace(points=points)), header=BAG.header(STAMP, frame_id))
    (frame,) = read_pose_array(typestore().serialize_cdr(message, message.__msgtype__, little_endian=little_endian))
    points[[1, 2, 3]] = np.nan
    assert (frame.stamp, frame.labels) == (STAMP, tuple("01234567"))
    np.testing.assert_array_equal(frame.points, points)


@pytest.mark.parametrize(
    ("reader", "builder"), [(read_marker_array, build_marker_array), (read_pose_array, build_pose_array)]
)
def test_bytes_that_are_cut_off_are_refused_and_damaged_ones_raise_nothing_else(reader, builder, request):
    for count in (1, 3):
        data = serialize(builder(BAG, PointFrame(STAMP, LABELS[:count], POINTS[:count])))
        for length in range(len(data)):
            with pytest.raises(InvalidInput, match="cut off"):
                reader(data[:length])
    rng = np.random.default_rng(0)
    for _ in range(20 * request.config.getoption("fuzz")):
        damaged = np.frombuffer(data, np.uint8).copy()
        damaged[rng.integers(len(data), size=3)] = rng.choice([0, 1, 127, 128, 255], size=3)
        try:
            (frame,) = reader(damaged.tobytes())
        except InvalidInput:
            continue
        assert frame.points.shape == (len(set(frame.labels)), 3)


def test_each_way_to_say_that_a_marker_is_occluded_leaves_it_unseen():
    markers = spheres()
    pose = markers[0].pose
    markers[1].pose = replace(pose, position=BAG.geometry("Point", [np.nan] * 3))
    markers[2].pose = replace(pose, position=BAG.geometry("Point", [0.0] * 3))
    markers[3].action = DELETE
    markers[4].header = BAG.header(STAMP - 10**8, "world")
    frame = read(markers[1:])
    assert frame.stamp == STAMP
    assert seen(frame) == all_but(*LABELS[:5])


def test_clearing_first_and_another_order_change_nothing():
    clear = spheres(action=DELETE_ALL, text="")[0]
    assert seen(read([clear, *spheres()[::-1]])) == all_but()
    assert seen(read(spheres(action=DELETE) + spheres())) == all_but()
    assert read([clear])[:2] == (STAMP, ())


def test_an_empty_array_shows_nothing():
    frame = read([])
    assert (frame.stamp, frame.labels, frame.points.shape) == (0, (), (0, 3))
    assert read_pose_array(serialize(build_pose_array(BAG, FRAME._replace(points=POINTS[:0]))))[0][:2] == (STAMP, ())


def test_one_stamped_header_is_enough_and_stamps_taken_one_by_one_are_one_instant():
    markers = spheres(header=BAG.header(0, ""))
    markers[3].header = BAG.header(STAMP, "world")
    assert read(markers).stamp == STAMP
    assert seen(read(markers)) == all_but()
    for index, marker in enumerate(markers):
        marker.header = BAG.header(STAMP + 50_000 * index, "/world" if index else "world")
    assert read(markers).stamp == STAMP + 200_000
    assert seen(read(markers)) == all_but()


def test_a_namespace_is_the_label_where_there_is_no_text():
    assert seen(read([replace(each, ns=each.text, text="", id=0) for each in spheres()])) == all_but()


@pytest.mark.parametrize("spheres_have_text", [True, False])
@pytest.mark.parametrize(("namespace", "shift"), [("labels", 0), ("1", 1000)])
def test_a_caption_that_floats_above_its_sphere_gives_only_the_label(spheres_have_text, namespace, shift):
    above = POINTS + np.array([0.0, 0.0, 0.05])
    captions = [replace(each, id=each.id + shift) for each in spheres(above, type=TEXT, ns=namespace)]
    title = replace(captions[0], id=5000, text="frame 12")
    solids = spheres() if spheres_have_text else spheres(text="")
    assert seen(read(captions + solids)) == all_but()
    with_a_title = seen(read([title, *solids, *captions]))
    np.testing.assert_array_equal([with_a_title[label] for label in LABELS], POINTS if spheres_have_text else above)
    assert seen(read(spheres(type=TEXT))) == all_but()


def test_unlabelled_markers_are_left_out_beside_a_body_and_else_go_by_their_ids():
    reflections = spheres(POINTS + 1.0, text="", ns="unlabelled")
    assert seen(read(reflections + spheres())) == all_but()
    assert seen(read(spheres(POINTS + 1.0, text="Unlabeled", ns="other") + spheres())) == all_but()
    assert read(spheres(text="", ns="")).labels == tuple("01234567")
    assert read(reflections).labels[0] == "unlabelled:0"


def test_two_people_with_the_same_labels_are_told_apart_by_namespace_or_refused():
    frame = read(spheres(ns="Alice")[1:] + spheres(POINTS + 1.0, ns="Bob"))
    assert seen(frame)["Bob:LASI"] == (POINTS[0] + 1.0).tolist()
    assert seen(frame)["Alice:RASI"] == POINTS[1].tolist()
    with pytest.raises(InvalidInput, match="more than once"):
        read(spheres() + [replace(each, id=each.id + 100) for each in spheres(POINTS + 1.0)])


def with_captions(person, places):
    return spheres(places, text="", ns=f"{person}/spheres") + spheres(places + 0.05, type=TEXT, ns=f"{person}/labels")


@pytest.mark.parametrize("dress", [lambda person, places: spheres(places, ns=person), with_captions])
@pytest.mark.parametrize("count", [2, None])
def test_a_person_s_labels_and_places_do_not_depend_on_who_else_is_there(dress, count):
    alone = read(dress("alice", POINTS))
    together = read(dress("bob", POINTS + 1.0)[:count] + dress("alice", POINTS))
    rows = [together.labels.index(label) for label in alone.labels]
    np.testing.assert_array_equal(together.points[rows], POINTS)


def test_the_first_subject_of_mocap4ros2_keeps_its_labels_beside_a_second():
    assert from_mocap4ros2(LABELS * 2, [*POINTS, *(POINTS + 1.0)]).labels[: len(LABELS)] == LABELS


@pytest.mark.parametrize("namespace_of", [lambda label: "markers", str.lower, lambda label: label[0]])
def test_namespaces_that_are_not_people_are_in_no_label(namespace_of):
    assert seen(read([replace(each, ns=namespace_of(each.text)) for each in spheres()])) == all_but()


def test_captions_that_outlast_their_spheres_are_no_second_person():
    solids = spheres(ns="spheres")
    captions = spheres(POINTS + 0.05, type=TEXT, ns="captions")
    frames = [read(solids[:hidden] + solids[hidden + 1 :] + captions) for hidden in range(len(LABELS))]
    labels = list(dict.fromkeys(label for frame in frames for label in frame.labels))
    assert sorted(names_for_fit(labels).values()) == sorted(LABELS)


def test_what_cannot_be_markers_is_refused_with_the_cause():
    with pytest.raises(InvalidInput, match="frames camera and world"):
        read([*spheres()[1:], spheres(header=BAG.header(STAMP, "camera"))[0]])
    with pytest.raises(InvalidInput, match="lists of points, which have no labels"):
        read(spheres(type=SPHERE_LIST, points=[BAG.geometry("Point", point) for point in POINTS])[:1])
    crowd = PointFrame(STAMP, tuple(map(str, range(1001))), np.ones((1001, 3)))
    with pytest.raises(InvalidInput, match="the limit is 1,000"):
        read_marker_array(serialize(build_marker_array(BAG, crowd)))
    with pytest.raises(InvalidInput, match="the limit is 1,000"):
        read_pose_array(serialize(build_pose_array(BAG, crowd)))


def from_mocap4ros2(names, points, indices=None):
    types = capture_types().types
    markers = [
        types["mocap4r2_msgs/msg/Marker"](0, index, name, BAG.geometry("Point", point))
        for name, index, point in zip(names, indices or [0] * len(names), points, strict=True)
    ]
    (frame,) = mocap4ros2.read_mocap4ros2(types[mocap4ros2.MESSAGE_TYPES[0]](BAG.header(STAMP, "map"), 7, markers))
    assert frame.stamp == STAMP
    return frame


def test_vicon_s_driver_names_its_markers_and_sends_zeros_for_the_occluded():
    points = POINTS * (np.arange(len(LABELS)) != 2)[:, None]
    assert seen(from_mocap4ros2(LABELS, points)) == all_but("LKNE")
    two_subjects = seen(from_mocap4ros2(LABELS * 2, [*points, *(POINTS + 1.0)]))
    assert "LKNE" not in two_subjects
    assert seen(from_mocap4ros2((*LABELS, "C7"), [*POINTS, POINTS[0]])) == all_but("C7")
    assert two_subjects["2:LKNE"] == (POINTS[2] + 1.0).tolist()


def test_qualisys_s_driver_numbers_its_markers_and_leaves_out_the_occluded():
    assert from_mocap4ros2([""] * 3, POINTS[:3], indices=[0, 1, 5]).labels == ("0", "1", "5")


def test_mocap4ros2_s_later_message_flags_a_marker_that_keeps_its_last_place():
    types = capture_types().types
    markers = [
        types["mocap4r2_interfaces/msg/Marker"](index, label, BAG.geometry("Point", point), label == "C7", -1.0)
        for index, (label, point) in enumerate(zip(LABELS, POINTS, strict=True))
    ]
    (frame,) = mocap4ros2.read_mocap4ros2(types["mocap4r2_interfaces/msg/Markers"](BAG.header(STAMP, ""), 7, markers))
    assert seen(frame) == all_but("C7")
    with pytest.raises(InvalidInput, match="not the Markers of mocap4ros2"):
        mocap4ros2.read_mocap4ros2(SimpleNamespace(header=BAG.header(0, ""), markers=[SimpleNamespace(index=1)]))
