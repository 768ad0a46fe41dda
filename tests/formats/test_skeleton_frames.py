"""Following a skeleton on /tf, however its transforms are sent."""

from itertools import chain

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from kinodyn import InvalidInput
from kinodyn.body.segments import INDEX, SEGMENTS
from kinodyn.body.urdf.description import hinges
from kinodyn.formats.bag.points.builders import build_transforms
from kinodyn.formats.bag.points.simulated import ROS4HRI_PARENTS, ros4hri_placements
from kinodyn.formats.bag.points.tf import SkeletonFrames
from kinodyn.formats.bag.points.tf.names import ROS4HRI
from kinodyn.formats.bag.points.tf.tree import MOST_FRAMES
from kinodyn.formats.bag.storage import BAG
from kinodyn.motion.animation.joint_presets import SEGMENT_OF_JOINT

START = 1_700_000_000 * 10**9
PERIOD = 10_000_000
COUNT = 200
UNTURNED = [0.0, 0.0, 0.0, 1.0]
FIXED = ("l_ankle", "r_ankle", "l_wrist", "r_wrist")


@pytest.fixture(scope="module")
def walk(stroll):
    return stroll.motion[100 : 100 + COUNT]


@pytest.fixture(scope="module")
def tree(walk):
    """Give the links of a frame as ROS4HRI nests them."""
    placements = ros4hri_placements(walk).tolist()

    def links(index, body="ab12", root="world", without=()):
        return [
            (f"{parent}_{body}" if parent else root, f"{child}_{body}", placement)
            for (child, parent), placement in zip(ROS4HRI_PARENTS.items(), placements[index], strict=True)
            if child not in without
        ]

    return links


@pytest.fixture(scope="module")
def flat(walk):
    """Give the links of a frame with every joint directly under the world."""

    def links(index, name="{frame}_ab12", without=()):
        return [
            ("world", name.format(frame=frame, joint=joint), [*walk.positions[index, INDEX[segment]], *UNTURNED])
            for frame, joint in ROS4HRI.items()
            if frame not in without and (segment := SEGMENT_OF_JOINT[joint])
        ]

    return links


def message(index, links, late=0):
    return build_transforms(BAG, START + round(index * PERIOD) + late, links)


def feed(reader, messages):
    return [frame for each in messages for frame in reader.read(each)]


def indices(frames):
    return [round((frame.stamp - START) / PERIOD) for frame in frames]


def unseen(frame):
    return {label for label, point in zip(frame.labels, frame.points, strict=True) if np.isnan(point).any()}


def assert_on_the_body(frames, walk, atol=1e-9):
    for index, frame in zip(indices(frames), frames, strict=True):
        expected = walk.positions[index, [INDEX[SEGMENT_OF_JOINT[joint]] for joint in frame.labels]]
        is_seen = np.isfinite(frame.points).all(axis=1)
        np.testing.assert_allclose(frame.points[is_seen], expected[is_seen], atol=atol)


def assert_whole(frames, walk, expected, atol=1e-9):
    assert indices(frames) == list(expected)
    assert all(set(frame.labels) == set(ROS4HRI.values()) and not unseen(frame) for frame in frames)
    assert_on_the_body(frames, walk, atol)


@pytest.mark.parametrize("shape", ["tree", "flat"])
def test_a_message_that_holds_a_whole_instant_gives_it_at_once(walk, shape, request):
    links = request.getfixturevalue(shape)
    reader = SkeletonFrames()
    for index in range(10):
        assert_whole(reader.read(message(index, links(index)[::-1])), walk, [index])
        assert reader.problem is None


@pytest.mark.parametrize("stamped_one_by_one", [False, True])
@pytest.mark.parametrize("shape", ["tree", "flat"])
def test_transforms_may_come_one_by_one_in_any_order(walk, shape, stamped_one_by_one, request):
    links = request.getfixturevalue(shape)
    rng = np.random.default_rng(0)
    reader = SkeletonFrames()
    frames = []
    for index in range(30):
        own = links(index)
        lateness = 60_000 * np.arange(len(own)) * stamped_one_by_one
        messages = [message(index, [own[at]], int(late)) for at, late in zip(rng.permutation(len(own)), lateness)]  # noqa: B905
        frames += feed(reader, messages)
        assert index == 0 or stamped_one_by_one or indices(frames)[-1] == index
    assert_whole(frames + reader.end(), walk, range(30), atol=2e-3 if stamped_one_by_one else 1e-9)


@pytest.mark.parametrize("root_leads_by", [3, 0, -3])
def test_robot_state_publisher_s_static_joints_and_lower_rate_are_joined_with_the_tracker_s_root(
    walk, tree, root_leads_by
):
    reader = SkeletonFrames()
    static = [link for link in tree(0) if link[1].startswith(FIXED)]
    assert reader.read(build_transforms(BAG, 5, static), static=True) == []
    roots = [(index - root_leads_by, message(index, tree(index)[:1])) for index in range(60)]
    limbs = [(index, message(index, tree(index, without=("body", *FIXED)))) for index in range(0, 60, 2)]
    frames = feed(reader, (each for _, each in sorted(roots + limbs, key=lambda pair: pair[0])))
    assert_whole(frames, walk, range(0, 60, 2), atol=1e-6)


def test_missing_static_joints_are_named(tree):
    reader = SkeletonFrames()
    assert reader.read(message(0, tree(0, without=FIXED))) == []
    assert "left_ankle, right_ankle" in reader.problem and "/tf_static" in reader.problem


@pytest.mark.parametrize("one_by_one", [False, True])
def test_a_frame_that_stops_coming_is_unseen_with_all_below_it_and_is_never_held(walk, tree, one_by_one):
    reader = SkeletonFrames()
    frames = []
    for index in range(60):
        links = tree(index, without=["l_knee"] if 10 <= index < 50 else [])
        frames += feed(reader, [message(index, [link]) for link in links] if one_by_one else [message(index, links)])
        assert one_by_one or len(frames) == index + 1
    assert indices(frames) == list(range(60))
    assert [unseen(frame) for frame in frames] == [set()] * 10 + [{"left_knee", "left_ankle"}] * 40 + [set()] * 10
    assert_on_the_body(frames, walk)


def test_a_root_that_stops_coming_leaves_a_gap(walk, tree):
    reader = SkeletonFrames()
    lost = [10, *range(20, 80)]
    frames = []
    for index in range(100):
        frames += reader.read(message(index, tree(index, without=["body"] if index in lost else [])))
        assert index != 70 or "no transform from world to body_ab12" in reader.problem
    assert_whole(frames, walk, [index for index in range(100) if index not in lost])
    assert reader.problem is None


def test_a_joint_at_the_camera_s_own_origin_or_at_nan_is_unseen(flat):
    links = [("camera", child, placement) for _, child, placement in flat(0)]
    links[1][2][:3] = [0.0, 0.0, 0.0]
    links[2][2][:3] = [np.nan] * 3
    (frame,) = SkeletonFrames().read(message(0, [("world", "camera", [1.0, 2.0, 3.0, *UNTURNED]), *links]))
    assert unseen(frame) == {"neck", "head"}


def camera_at(index):
    turn = Rotation.from_euler("zx", [0.3 + 0.002 * index, -1.5])
    return np.array([0.004 * index, 1.0, 1.2]), turn


def seen_by_the_camera(links, index):
    origin, turn = camera_at(index)
    _, child, placement = links[0]
    root = [*turn.inv().apply(placement[:3] - origin), *(turn.inv() * Rotation.from_quat(placement[3:])).as_quat()]
    return [("camera", child, root), *links[1:]]


def camera_link(index, parent="world"):
    origin, turn = camera_at(index)
    return [(parent, "camera", [*origin, *turn.as_quat()])]


def test_a_moving_camera_with_stamps_of_its_own_is_interpolated(walk, tree):
    cameras = [(at + 2.0, message(at, camera_link(at))) for at in np.arange(-4.0, 45.0, 3.3)]
    bodies = [(index, message(index, seen_by_the_camera(tree(index), index))) for index in range(40)]
    frames = feed(SkeletonFrames(), (each for _, each in sorted(cameras + bodies, key=lambda pair: pair[0])))
    assert_whole(frames, walk, range(40), atol=1e-5)


def test_a_fixed_camera_may_be_repeated_slowly_on_tf_and_costs_no_wait(walk, tree):
    reader = SkeletonFrames()
    feed(reader, [message(-200, camera_link(0)), message(-100, camera_link(0))])
    for index in range(5):
        assert_whole(reader.read(message(index, seen_by_the_camera(tree(index), 0))), walk, [index])


def test_the_world_frame_may_be_below_the_root_or_on_another_branch(walk, tree):
    elsewhere = [3.0, 4.0, 5.0, *Rotation.from_euler("y", 1.0).as_quat()]
    for world, static in {
        "/floor": [("earth", "floor", elsewhere), *camera_link(0, "floor")],
        "room": [("earth", "floor", elsewhere), ("earth", "room", elsewhere), *camera_link(0, "floor")],
    }.items():
        reader = SkeletonFrames(world_frame=world)
        reader.read(message(0, static), static=True)
        assert_whole(reader.read(message(3, seen_by_the_camera(tree(3), 0))), walk, [3])


def test_leading_slashes_and_quaternions_that_are_not_of_unit_length_do_no_harm(walk, tree):
    links = [(parent, f"/{child}", [*at[:3], *np.multiply(at[3:], -1.1)]) for parent, child, at in tree(0)]
    assert_whole(SkeletonFrames().read(message(0, links)), walk, [0])


def test_a_tree_that_places_nobody_in_a_world_is_explained(tree):
    looped = [("l_ankle_ab12", "world", [0.0] * 3 + UNTURNED), *tree(0)]
    for links, world, cause in [
        (looped, None, "descends from itself"),
        (tree(0, without=["body"]), None, "relative to its own body_ab12"),
        (tree(0), "map", "no transform joins the world frame map"),
        (tree(0), "l_knee_ab12", "relative to its own"),
        ([("world", "base_link", [1.0] * 7)], None, "name their frames in `marker_map`. It has base_link"),
    ]:
        reader = SkeletonFrames(world_frame=world)
        assert reader.read(message(0, links)) == []
        assert cause in reader.problem


def test_a_loop_in_the_tree_is_left_behind_once_it_is_mended(walk, tree):
    reader = SkeletonFrames()
    reader.read(message(0, tree(0, root="head_ab12")))
    assert_whole(feed(reader, [message(index, tree(index)) for index in (1, 2)]), walk, [1, 2])


def test_a_humanoid_robot_on_another_clock_is_no_person(walk, tree, flat):
    reader = SkeletonFrames()
    robot = [build_transforms(BAG, index * PERIOD, flat(0, "{frame}_link")) for index in range(10)]
    person = [message(index, tree(index)) for index in range(10)]
    assert_whole(feed(reader, chain(*zip(robot, person, strict=True))), walk, range(10))


def test_the_first_person_stays_the_followed_one_unless_another_is_chosen(walk, tree):
    def crowd(index):
        other = [message(index, tree(0, "other"))]
        return [*other * (index > 0), message(index, tree(index)), *other]

    messages = [each for index in range(50) for each in crowd(index)]
    assert_whole(feed(SkeletonFrames(), messages), walk, range(50))
    assert_whole(feed(SkeletonFrames(person="AB12"), messages), walk, range(50))
    still = feed(SkeletonFrames(person="other"), messages)
    assert len(still) == 50 and np.ptp([frame.points for frame in still], axis=0).max() == 0.0
    absent = SkeletonFrames(person="nobody")
    assert feed(absent, messages) == []
    assert "'nobody' is not on /tf, which has ab12, other" in absent.problem


def test_a_lost_person_is_followed_under_a_new_id_after_a_gap_but_a_bystander_is_not(walk, tree):
    reader = SkeletonFrames()
    frames = []
    for index in range(COUNT):
        if index < 110 or index >= 150:
            frames += reader.read(message(index, tree(index, "old" if index < 110 else "new")))
        frames += reader.read(message(index, tree(0, "bystander")))
        assert index != 149 or "old is lost, and bystander is someone else" in reader.problem
    resumed = indices(frames)[110]
    assert 150 <= resumed < 185
    assert_whole(frames, walk, [*range(110), *range(resumed, COUNT)])
    assert (reader.person, reader.problem) == ("new", None)


def test_choosing_anew_takes_a_bystander_only_in_place_of_a_person_who_is_lost(tree):
    reader = SkeletonFrames()
    for index in range(160):
        present = ("first", "second") if index < 80 else ("second",)
        feed(reader, [message(index, tree(index, body)) for body in present])
        if index in (40, 120):
            assert index == 40 or "call ~/recalibrate" in reader.problem
            reader.choose_anew()
        assert index > 120 or reader.person == "first"
    assert (reader.person, reader.problem) == ("second", None)


def test_a_new_id_without_a_pause_still_leaves_a_gap_that_nothing_is_interpolated_across(tree):
    frames = feed(SkeletonFrames(), [message(at, tree(at, "old" if at < 20 else "new")) for at in range(80)])
    assert np.diff(indices(frames)).max() > 15


@pytest.mark.parametrize("one_by_one", [False, True])
@pytest.mark.parametrize("lap", [25, 80])
def test_stamps_may_start_again(walk, tree, one_by_one, lap):
    order = [*range(lap), *range(lap)]
    messages = [message(index, [link]) for index in order for link in tree(index)]
    frames = feed(SkeletonFrames(), messages if one_by_one else [message(index, tree(index)) for index in order])
    assert_whole(frames, walk, order)


def test_a_message_that_comes_twice_or_too_late_is_dropped(walk, tree):
    frames = feed(SkeletonFrames(), [message(index, tree(index)) for index in (0, 1, 1, 3, 2, 4)])
    assert_whole(frames, walk, [0, 1, 3, 4])


@pytest.mark.parametrize("one_by_one", [False, True])
def test_transforms_without_stamps_give_frames_without_stamps(walk, tree, one_by_one):
    groups = [[link] for index in range(10) for link in tree(index)] if one_by_one else map(tree, range(10))
    frames = feed(SkeletonFrames(), [build_transforms(BAG, 0, links) for links in groups])
    assert [frame.stamp for frame in frames] == [0] * 10
    assert_whole([frame._replace(stamp=START + PERIOD * at) for at, frame in enumerate(frames)], walk, range(10))


@pytest.mark.parametrize(
    ("key", "name", "person"), [("{}", "{joint}", ""), ("{}", "alice/{joint}", "alice"), ("/{}*", "{joint}0", "0")]
)
def test_a_map_names_frames_in_any_case_and_tells_people_by_namespace_or_wildcard(walk, flat, key, name, person):
    reader = SkeletonFrames({key.format(joint.title()): joint.replace("_", " ") for joint in ROS4HRI.values()})
    assert_whole(reader.read(message(0, flat(0, name))), walk, [0])
    assert reader.person == person


def test_a_map_may_name_segments_and_never_follows_the_visualizer_s_frames_of_the_same_names(walk):
    reader = SkeletonFrames({segment: segment for segment in SEGMENTS})
    drawn = [("world", "pelvis", [9.0, 9.0, 9.0, *UNTURNED])]
    drawn += [(hinge.parent, hinge.child, [*hinge.origin, *UNTURNED]) for hinge in hinges(walk.skeleton)]
    assert reader.read(message(0, drawn)) == []
    assert "kinodyn's own" in reader.problem
    for index in range(5):
        links = [("world", name, [*walk.positions[index, at], *UNTURNED]) for name, at in INDEX.items()]
        (frame,) = reader.read(message(index, links))
        assert set(frame.labels) == set(SEGMENT_OF_JOINT) and not unseen(frame)
        assert_on_the_body([frame], walk)
        assert reader.read(message(index + 0.5, drawn)) == []
        assert reader.problem is None


def test_a_map_that_is_wrong_is_explained(flat):
    with pytest.raises(InvalidInput, match="calls the frame 'LKnee' 'left_nee', which is no joint"):
        SkeletonFrames({"LKnee": "left_nee"})
    reader = SkeletonFrames({"head_*": "neck"})
    reader.read(message(0, flat(0)))
    assert "both torso_ab12 and head_ab12 are taken for the neck" in reader.problem


def test_frames_that_pass_by_do_not_fill_the_memory(walk, tree):
    reader = SkeletonFrames()
    for index in range(4):
        tags = [("world", f"tag_{index}_{number}", [1.0] * 7) for number in range(MOST_FRAMES // 3)]
        reader.read(message(index, tags))
        assert_whole(reader.read(message(index, tree(index))), walk, [index])
    assert len(reader._tree.links) <= MOST_FRAMES
