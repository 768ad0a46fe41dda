"""Markers and joints, fitted a frame at a time."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import kinodyn
from kinodyn import Flag
from kinodyn.contact.sites.table import FEET
from kinodyn.formats import read_markers
from kinodyn.formats.bag.messages import PoseStatus
from kinodyn.formats.bag.points.frame import PointFrame
from kinodyn.formats.bag.points.simulated import joint_positions, worn_markers
from kinodyn.formats.bag.points.tf.names import ROS4HRI
from kinodyn.motion.animation.joint_presets import PRESETS
from kinodyn.motion.axes import TO_Z_UP
from kinodyn.motion.markers.fit import fit_markers
from kinodyn.motion.markers.markers import Markers
from kinodyn.sensing.whole_recording.stretch import tilt_of
from kinodyn.sources.points.followers import JointCalibrator, MarkerCalibrator
from kinodyn.sources.points.source import PointSource
from kinodyn.synthetic import capture_faults as put
from kinodyn.synthetic.gait import walk
from kinodyn.synthetic.live_capture import forces_live, in_bursts, send

MASS = 70.0
WEIGHT = MASS * 9.81
HIDE = [np.nan] * 3
DOUBTED = Flag.SUSPECT | Flag.MISSING | Flag.ONE_SIDED
MARKERS = MarkerCalibrator()
SMPL = JointCalibrator("smpl")


@pytest.fixture(scope="module")
def whole(body):
    return kinodyn.estimate(walk(body, steps=7, turn=0.1, pause=0.3, rate=100.0)[0], MASS)


@pytest.fixture(scope="module")
def markers(whole):
    """Each marker slips on the skin by up to a centimetre, so that the best pose depends on which are seen."""
    worn = worn_markers(whole.motion)
    phases = np.random.default_rng(0).uniform(0.0, 2.0 * np.pi, worn.points.shape[1:])
    return replace(worn, points=worn.points + 0.006 * np.sin(3.0 * worn.time[:, None, None] + phases), unit=None)


@pytest.fixture(scope="module")
def unharmed(markers):
    return forces_live(markers, MARKERS, MASS)


@pytest.fixture(scope="module")
def joints(whole):
    return Markers(whole.motion.time, tuple(map(str, range(22))), joint_positions(whole.motion, "smpl"))


def columns(markers, *labels):
    return [markers.names.index(label) for label in labels]


def differences(forces, reference, since=1.6):
    """Those of the feet's forces, in body weights, in the frames that are not in doubt."""
    rows = np.flatnonzero((forces.time > since) & (forces.flags & DOUBTED == 0))
    return (forces.force[rows] - reference.force[reference.time.searchsorted(forces.time[rows])])[:, FEET] / WEIGHT


def rmse(forces, reference, since=1.6):
    return np.sqrt(np.mean(differences(forces, reference, since) ** 2, axis=0)).max()


def doubted_seconds(forces):
    return np.count_nonzero(forces.flags & (Flag.SUSPECT | Flag.MISSING)) / 100.0


def statuses(samples):
    return [sample.status for sample in samples]


def test_a_real_run_gives_the_forces_of_its_whole_file(recordings):
    run = read_markers(recordings / "hamner2013/stanford_run01/Run_2.trc")
    forces = forces_live(run, MARKERS, MASS, stamps=in_bursts(run.time, 0.033))
    assert len(forces) == len(run.time)
    assert not doubted_seconds(forces)
    assert rmse(forces, kinodyn.estimate(fit_markers(run), MASS).forces) < 0.03


def test_poses_start_within_two_seconds_and_never_rest_on_a_later_frame(markers):
    short = send(markers[:170], PointSource(MARKERS, tilt_of))
    long = send(markers[:250], PointSource(MARKERS, tilt_of))
    assert [sample.sequence for sample in short] == list(range(170))
    for early, late in zip(short, long, strict=False):
        np.testing.assert_array_equal(early.positions, late.positions)


def test_the_unit_and_the_up_axis_change_nothing(markers, unharmed):
    y_up_in_mm = replace(markers, points=1000.0 * markers.points @ TO_Z_UP["y"])
    assert np.abs(differences(forces_live(y_up_in_mm, MARKERS, MASS), unharmed)).max() < 0.005


@pytest.mark.parametrize("labels", [("LASI", "RASI"), ("LHEE", "LKNE", "LKNM"), ("C7", "T10", "LSHO")], ids=str)
def test_markers_that_vanish_and_return_put_no_step_into_the_forces(markers, unharmed, labels):
    forces = forces_live(put.displaced(markers, slice(220, 280), columns(markers, *labels), HIDE), MARKERS, MASS)
    assert not doubted_seconds(forces)
    assert np.abs(differences(forces, unharmed)).max() < 0.06


def test_joints_that_flicker_give_the_same_forces(joints, whole):
    is_hidden = np.random.default_rng(0).random(joints.points.shape[:2]) < 0.02
    forces = forces_live(replace(joints, points=np.where(is_hidden[..., None], np.nan, joints.points)), SMPL, MASS)
    assert doubted_seconds(forces) < 0.1
    assert rmse(forces, whole.forces) < 0.03


def test_a_hidden_arm_is_held_and_flagged_filled_and_a_hidden_trunk_is_suspect(joints):
    arm = [PRESETS["smpl"][f"left_{joint}"] for joint in ("elbow", "wrist")]
    samples = send(put.displaced(joints, slice(220, 280), arm, HIDE), PointSource(SMPL, tilt_of))
    assert set(statuses(samples)) == {PoseStatus.OK}
    assert [samples[frame].filled for frame in (219, 220, 279, 400)] == [False, True, True, False]
    elbow = [np.dot(*sample.orientations[[12, 13]]) for sample in samples[250:280]]
    assert np.ptp(elbow) < 0.02

    samples = send(put.displaced(joints, slice(220, 280), list(range(12, 22)), HIDE), PointSource(SMPL, tilt_of))
    assert set(statuses(samples[220:280])) == {PoseStatus.SUSPECT}


def test_a_hidden_person_has_no_pose_and_is_found_again_at_once(markers, unharmed):
    forces = forces_live(put.displaced(markers, slice(220, 260), slice(None), HIDE), MARKERS, MASS)
    assert np.isnan(forces.force[220:260]).all()
    assert not (forces.flags[285:-10] & DOUBTED).any()
    assert rmse(forces, unharmed, since=2.85) < 0.02


def legs(markers, side):
    return columns(markers, *(side + name for name in ("THI", "KNE", "KNM", "TIB", "ANK", "MED", "HEE", "TOE")))


FAULTS = {
    "sticks": (lambda markers, at: put.held(markers, at, columns(markers, "LASI")), 0.0),
    "jumps": (lambda markers, at: put.displaced(markers, at, columns(markers, "RPSI"), [0.0, 0.0, 0.05]), 0.0),
    "strays": (lambda markers, at: put.displaced(markers, at, columns(markers, "RKNE"), [0.3, 0.0, 0.2]), 0.0),
    "swaps": (lambda markers, at: put.swapped(markers, at, columns(markers, "LHEE"), columns(markers, "RHEE")), 0.0),
    "legs swap": (lambda markers, at: put.swapped(markers, at, legs(markers, "L"), legs(markers, "R")), 1.0),
}


@pytest.mark.parametrize(("make", "most_doubted"), FAULTS.values(), ids=FAULTS)
def test_a_faulty_marker_is_left_out_or_else_flagged(markers, unharmed, make, most_doubted):
    forces = forces_live(make(markers, slice(230, 270)), MARKERS, MASS)
    assert doubted_seconds(forces) <= most_doubted
    assert np.abs(differences(forces, unharmed)).max() < 0.1 + 0.1 * most_doubted


def test_a_planted_foot_whose_markers_stick_is_not_left_behind(markers, unharmed):
    is_planted = unharmed.force[:, 0, 2] > 0.8 * WEIGHT
    stance = 200 + int(is_planted[200:].argmax())
    foot = columns(markers, "LHEE", "LTOE", "LMT1", "LMT5", "LHLX")
    forces = forces_live(put.held(markers, slice(stance + 5, None), foot), MARKERS, MASS)
    assert (forces.flags[stance + 5 :] & Flag.FILLED).all()
    assert not doubted_seconds(forces)


def test_joints_that_wobble_at_30_hz_are_smoothed_without_being_shifted_in_time(joints, whole):
    slow = joints[::3]
    noisy = replace(slow, points=slow.points + np.random.default_rng(0).normal(0.0, 0.005, slow.points.shape))
    forces = forces_live(noisy, SMPL, MASS)
    assert len(forces) == len(slow.time)
    assert not doubted_seconds(forces)
    assert rmse(forces, whole.forces) < 0.08


def test_feet_that_a_skeleton_lacks_stay_out_of_the_floor(joints):
    names = tuple(ROS4HRI.values())
    footless = Markers(joints.time, names, joints.points[:, [PRESETS["smpl"][name] for name in names]])
    samples = send(footless, PointSource(JointCalibrator(), tilt_of))
    toes = np.array([sample.positions[[18, 22], 2] for sample in samples])
    assert toes.min() > np.median(toes.min(axis=1)) - 0.01


@pytest.mark.parametrize("up_axis", ["z", "-y"])
@pytest.mark.parametrize("walks", [False, True])
def test_the_up_axis_is_found_where_the_floor_is_not_at_zero(joints, up_axis, walks):
    points = joints.points[100:260] if walks else np.repeat(joints.points[:1], 160, axis=0)
    before_a_camera = (points + np.array([2.5, 0.2, -1.1])) @ TO_Z_UP[up_axis]
    source = PointSource(SMPL, tilt_of)
    send(replace(joints[:160], points=before_a_camera), source)
    assert source.describe()["up_axis"] == up_axis


def test_a_tilted_camera_is_levelled_unless_a_scene_binds_the_axes(joints, whole):
    tilted = replace(joints, points=joints.points @ Rotation.from_euler("y", 12.0, degrees=True).as_matrix())[60:]
    camera = JointCalibrator("smpl", up_axis="z")
    assert rmse(forces_live(tilted, camera, MASS), whole.forces) < 0.05

    bound = PointSource(camera, tilt_of)
    bound.may_level = False
    assert set(statuses(send(tilted, bound))) == {PoseStatus.SUSPECT}
    assert "tilted" in bound.problem


def test_joints_about_a_fixed_pelvis_are_refused_once_the_person_steps(joints):
    waiting = np.repeat(joints.points[:1], 160, axis=0)
    points = np.concatenate([waiting, joints.points])
    relative = Markers(np.arange(len(points)) / 100.0, joints.names, points - points[:, :1] + 1e-3 * np.arange(3))
    source = PointSource(SMPL, tilt_of)
    samples = send(relative, source)
    assert 160 < len(samples) < 300
    assert "relative to the pelvis" in source.problem


def test_markers_that_were_hidden_at_the_start_are_taken_in_once_they_are_seen(markers):
    arm = columns(markers, "LUPA", "LELB", "LELM", "LFRM", "LWRA", "LWRB", "LFIN")
    source = PointSource(MARKERS, tilt_of)
    samples = send(put.displaced(markers, slice(0, 160), arm, HIDE), source)
    assert source.describe()["points"] == 50
    assert statuses(samples).count(PoseStatus.END) == 1
    assert len(samples) == len(markers.time) + 1


def test_a_pause_and_stamps_that_start_again_each_begin_a_stream_and_lose_no_frame(markers):
    source = PointSource(MARKERS, tilt_of)
    samples = send(markers[:160], source) + send(markers[260:330], source) + send(markers[:160], source)
    ends = [index for index, sample in enumerate(samples) if sample.status == PoseStatus.END]
    assert ends == [160, 231]
    assert len(samples) == 160 + 70 + 160 + 2
    assert len({sample.stream for sample in samples}) == 3


def test_frames_without_stamps_and_sent_twice_give_the_same_poses(markers):
    expected = send(markers[:200], PointSource(MARKERS, tilt_of))
    source = PointSource(MARKERS, tilt_of)
    samples = []
    for frame, points in enumerate(markers.points[:200]):
        for copy in range(1 + (frame > 3)):
            samples += source.feed(PointFrame(0, markers.names, points), received=(frame + 1) * 10**7 + copy * 10**6)
    np.testing.assert_allclose([each.time for each in samples], [each.time for each in expected], atol=1e-6)
    np.testing.assert_allclose(samples[-1].positions, expected[-1].positions, atol=1e-4)


def send_with_empty_messages(markers, stamps, unseen, *, per_unseen_frame=1, clearings=0, own_stamps=False):
    """Send empty messages, 30 ms late, in place of the unseen frames, and `clearings` more before every frame."""
    source = PointSource(MARKERS, tilt_of)
    arrivals = np.maximum.accumulate(stamps + 0.03 * np.isin(np.arange(len(stamps)), unseen))
    samples = []
    for frame, (points, stamp, arrival) in enumerate(zip(markers.points, stamps, arrivals, strict=False)):
        full = PointFrame(10**12 + round(stamp * 1e9), markers.names, points)
        empty = PointFrame(full.stamp if own_stamps else 0, (), np.empty((0, 3)))
        messages = [empty] * clearings + ([empty] * per_unseen_frame if frame in unseen else [full])
        for message in messages:
            samples += source.feed(message, received=round(arrival * 1e9))
    return source, samples


@pytest.mark.parametrize("burst", [None, 0.033])
@pytest.mark.parametrize("unseen", [range(70, 100), range(180, 200)], ids=["while calibrating", "later"])
def test_empty_messages_without_stamps_each_take_one_period_however_late_they_come(markers, burst, unseen):
    time = markers.time[:240]
    source, samples = send_with_empty_messages(markers, in_bursts(time, burst) if burst else time, unseen)
    assert (source.counts["captures"], source.counts["lost"]) == (1, 0)
    assert statuses(samples) == [PoseStatus.NO_POSE if frame in unseen else PoseStatus.OK for frame in range(240)]
    np.testing.assert_allclose([each.time for each in samples], time - time[0], atol=1e-3)


@pytest.mark.parametrize(
    "sender",
    [{"per_unseen_frame": 2}, {"clearings": 1}, {"clearings": 2}, {"clearings": 1, "own_stamps": True}],
    ids=str,
)
def test_empty_messages_that_are_more_than_the_unseen_frames_move_no_stamp(markers, sender):
    time = markers.time[:240]
    unseen = [*range(70, 80), 170, *range(190, 200)]
    source, samples = send_with_empty_messages(markers, time, unseen, **sender)
    assert (source.counts["captures"], set(statuses(samples))) == (1, {PoseStatus.OK})
    np.testing.assert_allclose([each.time for each in samples], np.delete(time, unseen) - time[0], atol=1e-6)


def test_empty_messages_count_as_silence_and_hide_no_other_cause(markers):
    time = markers.time[:200]
    nobody, _ = send_with_empty_messages(markers, time, range(200))
    assert not nobody.heard
    assert "no points" in nobody.problem
    too_few = replace(markers, names=markers.names[:6], points=markers.points[:, :6])
    unfitted, _ = send_with_empty_messages(too_few, time, range(180, 190))
    assert "marker map" in unfitted.problem


def test_a_simulated_person_who_stands_quite_still_is_carried_by_their_weight(markers):
    still = replace(markers[:200], points=np.repeat(markers.points[:1], 200, axis=0))
    forces = forces_live(still, MARKERS, MASS)
    np.testing.assert_allclose(forces.force[-20].sum(axis=0), [0.0, 0.0, WEIGHT], atol=2.0)


WRONG = {
    "Name them in a marker map": lambda each: replace(each, names=each.names[:6], points=each.points[:, :6]),
    "no points": lambda each: replace(each, points=each.points * np.nan),
    "mirror image": lambda each: replace(each, points=each.points * [1.0, -1.0, 1.0]),
    "10 frames a second": lambda each: each[::10],
    "stamps do not advance": lambda each: replace(each, time=1000.0 * each.time),
}


@pytest.mark.parametrize(("cause", "spoil"), WRONG.items(), ids=WRONG)
def test_points_that_cannot_give_forces_give_no_pose_and_the_cause(markers, cause, spoil):
    with pytest.raises(kinodyn.KinodynError, match=cause):
        forces_live(spoil(markers[:170]), MARKERS, MASS)


def test_a_source_keeps_trying_until_the_person_is_in_view(markers):
    source = PointSource(MARKERS, tilt_of)
    samples = send(put.displaced(markers, slice(0, 170), legs(markers, "L"), HIDE), source)
    assert source.problem is None
    assert statuses(samples[-100:]) == [PoseStatus.OK] * 100


def test_markers_that_a_slower_timer_polls_are_suspect_with_the_cause(markers):
    ticks = np.arange(1.0, 3.5, 1.0 / 60.0)
    polled = markers[markers.time.searchsorted(ticks)]
    source = PointSource(MARKERS, tilt_of)
    samples = send(polled, source, ticks + np.random.default_rng(0).uniform(0.0, 3e-4, len(ticks)))
    assert statuses(samples[-100:]) == [PoseStatus.SUSPECT] * 100
    assert "not on a timer" in source.problem

    source.end()
    send(markers[:50], source)
    assert source.problem is None
