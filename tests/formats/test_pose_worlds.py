"""Another program's poses in the wrong world are doubted, and unusual postures in the right one are not."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import kinodyn
from kinodyn.body.segments import INDEX
from kinodyn.formats.bag.intake import PoseIntake
from kinodyn.formats.bag.messages import WORLD, PoseStatus
from kinodyn.formats.bag.recording import samples_of
from kinodyn.formats.bag.storage import BAG, POSES, BagWriter, serialize
from kinodyn.synthetic.multi_contact.floor_work import FLOOR_SCRIPTS
from kinodyn.synthetic.multi_contact.scripts import SCRIPTS, standing
from kinodyn.synthetic.posing import blend, pose

AS_IT_IS = Rotation.identity()
Z_DOWN = Rotation.from_euler("x", 180, degrees=True)
Y_UP = Rotation.from_euler("x", -90, degrees=True)
Y_UP_FACING_Z = Rotation.from_euler("zx", [-90, -90], degrees=True)
X_UP = Rotation.from_euler("y", 90, degrees=True)
OFF_THE_FLOOR = (2.0, -1.0, 3.0)
TIME = np.arange(101) / 50.0


def moved(motion, rotation=AS_IT_IS, shift=0.0):
    orientations = rotation * Rotation.from_quat(motion.orientations.reshape(-1, 4))
    positions = motion.positions @ rotation.as_matrix().T + shift
    return replace(motion, positions=positions, orientations=orientations.as_quat().reshape(-1, 23, 4))


def about(motion, *segments):
    root = motion.positions[:, [INDEX[segment] for segment in segments]].mean(axis=1, keepdims=True)
    return moved(motion, shift=(0.0, 0.0, 0.95) - root)


def taken(motion, intake=None, **changes):
    """Return which poses are doubted, and the last one's problem."""
    intake = intake or PoseIntake()
    found = [each for sample in list(samples_of(motion))[:-1] for each in intake.feed(replace(sample, **changes))]
    return np.array([each.status == PoseStatus.SUSPECT for each in found]), intake.problem


def between(skeleton, first, last):
    return pose(skeleton, TIME, blend([(0.0, first), (1.0, last), (2.0, first)], TIME))


def squat(skeleton):
    top = standing(skeleton)
    return between(skeleton, top, replace(top, pelvis=top.pelvis - (0.1, 0.0, 0.35)))


def scissors(skeleton):
    """Swing straight legs against each other about a still trunk, with the ankles locked."""
    rotations = np.tile(np.eye(3), (len(TIME), 23, 1, 1))
    for side, sign in (("left", 1.0), ("right", -1.0)):
        hip = INDEX[f"{side}_upper_leg"]
        swing = Rotation.from_rotvec(np.outer(sign * 0.5 * np.sin(6.0 * TIME), [0.0, 1.0, 0.0]))
        rotations[:, hip : hip + 4] = swing.as_matrix()[:, None]
    positions = skeleton.positions(np.zeros((len(TIME), 3)), rotations)
    orientations = Rotation.from_matrix(rotations.reshape(-1, 3, 3)).as_quat().reshape(-1, 23, 4)
    return kinodyn.Motion(TIME, positions, orientations, skeleton)


@pytest.mark.parametrize(
    ("rotation", "named"), [(Z_DOWN, "Z down"), (Y_UP, "along Y"), (Y_UP_FACING_Z, "along Y"), (X_UP, "along X")]
)
def test_steps_show_a_wrong_up_axis_wherever_the_origin_is(stroll, rotation, named):
    doubted, problem = taken(moved(stroll.motion, rotation, OFF_THE_FLOOR))
    assert doubted[200:].all() and named in problem and "Z up" in problem


@pytest.mark.parametrize("rotation", [Z_DOWN, Y_UP])
def test_a_squat_shows_it_too(body, rotation):
    doubted, _ = taken(moved(squat(body.skeleton), rotation, OFF_THE_FLOOR))
    assert doubted[40:].all()


@pytest.mark.parametrize("rotation", [Z_DOWN, Y_UP_FACING_Z])
def test_standing_on_the_plane_at_zero_shows_it_at_once(stroll, rotation):
    doubted, _ = taken(moved(stroll.motion[:50], rotation, (2.0, 0.0, 0.0 if rotation is Z_DOWN else 2.0)))
    assert doubted.all()


@pytest.mark.parametrize("root", [("pelvis",), ("left_upper_leg", "right_upper_leg")])
def test_positions_relative_to_the_pelvis_are_doubted(stroll, root):
    doubted, problem = taken(about(stroll.motion, *root))
    assert doubted[150:].all() and "not relative to the pelvis" in problem


@pytest.mark.parametrize("spoil", [lambda m: moved(m, Z_DOWN), lambda m: about(m, "pelvis")])
def test_the_doubt_ends_when_the_sender_mends_its_world_and_spares_our_live_sources(stroll, spoil):
    intake = PoseIntake()
    assert taken(spoil(stroll.motion[:250]), intake)[1]
    assert not taken(stroll.motion[250:], intake)[0].any()
    assert not taken(spoil(stroll.motion), received=1)[0].any()


def test_a_bag_is_doubted_in_the_same_frames(stroll, tmp_path):
    motion = moved(stroll.motion, Z_DOWN, OFF_THE_FLOOR)
    writer = BagWriter(tmp_path / "bag")
    for sample in samples_of(motion):
        writer.write("/segment_poses", POSES, sample.stamp, serialize(BAG.poses(sample, WORLD)))
    writer.close()
    found = kinodyn.read_motion(tmp_path / "bag")
    np.testing.assert_array_equal(found.suspect, taken(motion)[0])
    assert "Z down" in " ".join(found.notes)


@pytest.mark.parametrize("kind", SCRIPTS | FLOOR_SCRIPTS)
def test_floor_work_sitting_and_hanging_are_not_doubted(body, kind):
    keys = (SCRIPTS | FLOOR_SCRIPTS)[kind](body.skeleton, np.random.default_rng(0).uniform, np.ones(2, bool)).keys
    time = np.arange(0.0, keys[-1][0], 0.04)
    motion = pose(body.skeleton, time, blend(keys, time))
    for heading in (0, 90, 270):
        turned = moved(motion, Rotation.from_euler("z", heading, degrees=True))
        feet_near_zero = (0.0, 0.1 - turned.positions[0, INDEX["left_foot"], 1], 0.0)
        assert not taken(moved(turned, shift=feet_near_zero))[0].any()


@pytest.mark.parametrize("rotation", [AS_IT_IS, Z_DOWN, Y_UP, Y_UP_FACING_Z])
def test_legs_that_swing_while_one_hangs_lies_or_stands_on_the_hands_are_not_doubted(body, rotation):
    assert not taken(moved(scissors(body.skeleton), rotation, OFF_THE_FLOOR))[0].any()


def test_a_treadmill_a_leg_press_and_a_still_person_are_not_doubted(stroll, body):
    on_the_spot = moved(stroll.motion, shift=stroll.motion.positions[:, :1] * (-1.0, -1.0, 0.0))
    leg_press = moved(squat(body.skeleton), Y_UP_FACING_Z, OFF_THE_FLOOR)
    rest = standing(body.skeleton)
    still = between(body.skeleton, rest, rest)
    waving = between(body.skeleton, rest, replace(rest, wrists=rest.wrists + np.array([0.3, 0.0, 0.4])))
    for motion in (on_the_spot, leg_press, still, waving):
        assert not taken(motion)[0].any()


@pytest.mark.parametrize("name", ["cartwheel.npz", "crawl.npz", "roll.npz", "lying.bvh"])
def test_captured_floor_work_is_not_doubted(floor_cases, name):
    motion = kinodyn.read_motion(floor_cases / name)
    for heading in (0, 90, 180, 270):
        turned = moved(motion, Rotation.from_euler("z", heading, degrees=True), (0.0, 0.0, 0.7))
        assert np.array_equal(taken(turned)[0], motion.suspect & motion.valid)
