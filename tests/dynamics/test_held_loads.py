"""Loads that are picked up and put down, by spans and by their own markers."""

from dataclasses import replace

import numpy as np
import pytest

import kinodyn
from kinodyn.api.batch.summary import TrialSummary, with_figures
from kinodyn.api.recording import Labelled
from kinodyn.body.body import GRAVITY
from kinodyn.body.carried import HAND_OVER, with_loads
from kinodyn.body.segments import INDEX, JOINTS, SUBTREES
from kinodyn.contact.scene import parse_scene
from kinodyn.dynamics.held.centre import centre_of
from kinodyn.dynamics.held.objects import held_loads
from kinodyn.dynamics.joints.live import JointLoadStage
from kinodyn.motion.resampling import resample
from kinodyn.sensing.blocks import whole_file_blocks
from kinodyn.sensing.centroidal import centroidal_states
from tests.dynamics import lifts
from tests.dynamics.lifts import BODY, BOX_MASS, CHEST, FLOOR, STAND, TABLE, WAIST

BOX_WEIGHT = BOX_MASS * GRAVITY
L5_S1 = JOINTS.index("l5_s1")
BOTH_MODES = pytest.mark.parametrize("live", [False, True], ids=["whole file", "live"])


def scene_with(keys):
    return parse_scene(f"loads: [{{mass: {BOX_MASS}, {keys}}}]")


BY_SPANS = scene_with("at: hands, held: [[2.0, 5.6]]")
BY_MARKERS = scene_with("at: hands, markers: [BOX1, BOX2, BOX3, BOX4]")
BOTH_WAYS = pytest.mark.parametrize("scene", [BY_SPANS, BY_MARKERS], ids=["spans", "markers"])


@pytest.fixture(scope="module")
def lift():
    return lifts.floor_to_table()


def spans_found(motion, *, live=False):
    (hold,) = held_loads(BY_MARKERS.loads, motion, live=live).holds
    return hold.spans


def on_feet(result):
    return result.forces.force[:, :2].sum(axis=1)


@BOTH_MODES
@BOTH_WAYS
def test_the_feet_carry_the_box_while_it_is_held_and_only_then(lift, scene, live):
    result = kinodyn.estimate(lift.with_markers(), 70.0, scene=scene, live=live)
    vertical = on_feet(result)[:, 2]
    np.testing.assert_allclose(vertical[lift.during(0.1, 0.4) | lift.during(7.1, 7.4)], BODY.weight, atol=5.0)
    np.testing.assert_allclose(vertical[lift.during(3.4, 4.4)].mean(), BODY.weight + BOX_WEIGHT, atol=3.0)
    assert np.abs(result.forces.force[:, 2:]).max() < 0.01 * BODY.weight

    moving = lift.during(2.4, 5.2)
    error = (vertical - lift.support()[:, 2])[moving]
    assert np.sqrt(np.mean(error**2)) < 0.035 * BODY.weight  # the network is as far off without a box
    assert np.sqrt(np.mean((error + result.forces.residual[moving, 2]) ** 2)) < 0.003 * BODY.weight
    assert np.abs(np.diff(vertical)).max() < 0.2 * BOX_WEIGHT  # no spike as the centre of mass shifts
    np.testing.assert_allclose(result.weight()[[0, 400, -1]], BODY.weight + BOX_WEIGHT * np.array([0.0, 1.0, 0.0]))


@BOTH_MODES
@BOTH_WAYS
def test_the_moment_at_l5_s1_is_that_of_the_upper_body_and_the_box(lift, scene, live):
    result = kinodyn.estimate(lift.with_markers(), 70.0, scene=scene, live=live)
    extension = -result.joint_loads().moment_in_world[:, L5_S1, 1]
    motion = lift.motion
    joint = motion.positions[:, INDEX["l5"]]
    centres = motion.positions + np.einsum("nsab,sb->nsa", motion.rotations(), BODY.coms)
    upper_body = GRAVITY * (centres[..., 0] - joint[:, :1]) @ (SUBTREES[INDEX["l5"]] * BODY.masses)
    box = BOX_WEIGHT * (lift.box - joint)[:, 0]

    held = lift.during(3.4, 4.4)
    assert box[held].min() > 30.0
    np.testing.assert_allclose(extension[held].mean(), (upper_body + box)[held].mean(), atol=0.5)
    np.testing.assert_allclose(extension[lift.during(7.1, 7.4)], upper_body[lift.during(7.1, 7.4)], atol=0.5)

    common_centre = (BODY.masses @ centres + BOX_MASS * lift.box) / (70.0 + BOX_MASS)
    np.testing.assert_allclose(result.forces.com[held], common_centre[held], atol=1e-3)
    np.testing.assert_allclose(result.forces.cop[held, :2, 0].mean(), common_centre[held, 0].mean(), atol=0.01)


@BOTH_MODES
@pytest.mark.parametrize("method", ["default", "min-l2"])
@pytest.mark.parametrize("at", ["back", "hands", "left_hand"])
def test_a_load_that_is_never_put_down_is_one_carried_throughout(stroll, at, method, live):
    always, held = (
        kinodyn.estimate(stroll.motion[100:200], 70.0, scene=scene_with(keys), method=method, live=live)
        for keys in (f"at: {at}", f"at: {at}, held: [[-1, 9]]")
    )
    inner = slice(15, -15)
    np.testing.assert_allclose(held.forces.force[inner], always.forces.force[inner], atol=1.0)
    np.testing.assert_allclose(held.joint_loads().moment[inner], always.joint_loads().moment[inner], atol=1.0)


def test_the_state_tells_each_frames_weight_and_what_each_hand_holds(lift):
    loads = parse_scene("loads: [{mass: 2, at: left_hand}, {mass: 5, at: back}, {mass: 10, held: [[2, 4]]}]").loads
    body = with_loads(BODY, loads)
    ((_, block),) = whole_file_blocks(lift.motion, body, None, held_loads(loads, lift.motion))
    instants = np.array([2.0 - HAND_OVER / 2.0, 2.0, 2.0 + HAND_OVER / 2.0])
    states = centroidal_states(block.poses.time, block.poses.signals, block.loads, 0.9, instants)
    np.testing.assert_allclose(states["weight"] / GRAVITY, [77.0, 82.0, 87.0])
    np.testing.assert_allclose(states["held"] / GRAVITY, [[2.0, 0.0], [4.5, 2.5], [7.0, 5.0]], atol=1e-9)


@BOTH_MODES
def test_a_box_that_swings_in_still_hands_shakes_the_feet_and_the_back(lift, live):
    time = lift.motion.time
    pace = 2.0 * np.pi * 2.0
    swing = 0.02 * np.sin(pace * (time - 3.2)) * lift.during(3.2, 4.7)
    points = lift.markers(noise=0.0) + np.outer(swing, [0.0, 0.0, 1.0])[:, None]
    result = kinodyn.estimate(lift.with_markers(points), 70.0, scene=BY_MARKERS, live=live)
    steady = lift.during(3.45, 4.45)
    inertial_force = -BOX_MASS * pace**2 * swing[steady]
    assert inertial_force.max() > 35.0
    np.testing.assert_allclose(on_feet(result)[steady, 2], BODY.weight + BOX_WEIGHT + inertial_force, atol=10.0)
    on_back = result.joint_loads().force_in_world[steady, L5_S1, 2]
    np.testing.assert_allclose(on_back - on_back.mean(), inertial_force, atol=2.0)


def test_a_box_that_is_shaken_with_the_arms_needs_its_inertial_force():
    shake = lifts.handle([(0.3 * step, CHEST if step % 2 else WAIST) for step in range(9)], [(0.0, 9.0)])
    inner = shake.during(0.3, 2.1)
    for scene in (scene_with("held: [[-1, 9]]"), BY_MARKERS):
        result = kinodyn.estimate(shake.with_markers(), 70.0, scene=scene)
        error = (on_feet(result) - shake.support())[inner, 2]
        assert np.std(error) < 0.25 * BOX_MASS * np.std(np.diff(shake.box[:, 2], 2) * 100.0**2)


@pytest.mark.parametrize("rate", [30.0, 100.0, 240.0])
@pytest.mark.parametrize("noise", [0.0, 0.001])
def test_markers_show_a_box_held_in_the_air_but_not_on_a_table(rate, noise):
    lift = lifts.floor_to_table(rate)
    motion = lift.with_markers(lift.markers(noise))
    np.testing.assert_allclose(spans_found(motion), [[2.0, 5.6]], atol=0.12)
    ((taken_up, set_down),) = spans_found(motion, live=True)
    assert 2.1 < taken_up < 2.35 and 5.6 < set_down < 6.4


@BOTH_MODES
def test_a_box_rests_between_two_lifts_though_the_hands_stay_on_it(live):
    poses = [STAND, FLOOR, FLOOR, WAIST, FLOOR, FLOOR, WAIST, WAIST]
    times = [0.0, 1.0, 1.2, 2.2, 3.2, 4.0, 5.0, 5.5]
    twice = lifts.handle(list(zip(times, poses, strict=True)), [(1.2, 3.2), (4.0, 9.0)])
    expected = [[1.2, 3.2], [4.0, np.inf]]
    np.testing.assert_allclose(spans_found(twice.with_markers(), live=live), expected, atol=0.3 if live else 0.1)


@BOTH_MODES
def test_a_recording_may_start_with_the_box_in_the_air(lift, live):
    ((taken_up, set_down),) = spans_found(lift.with_markers()[350:], live=live)
    assert taken_up < 3.4 and 5.5 < set_down < 6.4


def test_a_resampled_motion_keeps_its_box(lift):
    motion = resample(lift.with_markers(), np.arange(450) / 60.0)
    np.testing.assert_allclose(spans_found(motion), [[2.0, 5.6]], atol=0.12)


def test_training_and_summaries_know_the_weight_of_each_frame(lift):
    result = kinodyn.estimate(lift.motion, 70.0, scene=BY_SPANS)
    assert with_figures(TrialSummary("lift", ""), result).mean_vertical_bw == pytest.approx(1.0, abs=0.02)
    known = Labelled("", "lift", lift.motion, BODY, BY_SPANS, result.forces).at_constant_weight()
    assert np.isnan(known.truth.force[[100, 400, 700], 0, 2]).tolist() == [False, True, False]


def test_a_box_that_lies_in_the_hands_on_a_table_at_first_is_not_held():
    keys = [(0.0, TABLE), (0.5, TABLE), (1.5, STAND), (2.5, TABLE), (2.7, TABLE), (3.7, CHEST)]
    np.testing.assert_allclose(spans_found(lifts.handle(keys, [(2.7, 9.0)]).with_markers()), [[2.7, np.inf]], atol=0.1)


def test_a_box_that_is_pushed_along_or_lifted_by_someone_else_is_not_carried(lift):
    pushed = lift.markers()
    pushed[..., 2] -= (lift.box[:, 2] - lift.box[0, 2])[:, None]
    assert len(spans_found(lift.with_markers(pushed))) == 0
    bystander = replace(lift, motion=lifts.handle([(0.0, STAND), (7.5, STAND)], [(0.0, 0.0)]).motion)
    with pytest.warns(kinodyn.KinodynWarning, match="never carried"):
        result = kinodyn.estimate(bystander.with_markers(), 70.0, scene=BY_MARKERS)
    np.testing.assert_allclose(result.weight(), BODY.weight)


def test_live_markers_look_no_further_ahead_than_the_poses(lift):
    motion = lift.with_markers()
    whole = kinodyn.estimate(motion, 70.0, scene=BY_MARKERS, live=True).forces.force
    for end in (222, 230, 630):
        cut = kinodyn.estimate(motion[:end], 70.0, scene=BY_MARKERS, live=True).forces.force
        np.testing.assert_allclose(cut[:-6], whole[: end - 6], atol=1e-6)


def test_a_turning_box_keeps_its_centre_while_markers_are_hidden(lift):
    points = lift.markers(noise=0.0, turn=np.clip(lift.motion.time - 2.0, 0.0, 3.0))
    points[220:500, 0] = np.nan
    np.testing.assert_allclose(centre_of(lift.motion.time, points).place, lift.box, atol=1e-4)


@BOTH_MODES
def test_gaps_in_the_boxs_markers_bring_no_spike(lift, live):
    points = lift.markers(turn=0.3 * np.clip(lift.motion.time - 2.0, 0.0, 3.0))
    points[:100, 0] = points[180:300, 1:] = points[250:260] = points[430:475] = points[500:, 2] = np.nan
    clean, holed = (
        kinodyn.estimate(lift.with_markers(each), 70.0, scene=BY_MARKERS, live=live) for each in (None, points)
    )
    np.testing.assert_allclose(holed.held_loads.holds[0].spans, clean.held_loads.holds[0].spans, atol=0.05)
    assert np.abs(on_feet(holed) - on_feet(clean))[lift.during(2.4, 5.4)].max() < 0.03 * BODY.weight


def test_a_long_gap_in_all_markers_is_told(lift):
    points = lift.markers()
    points[500:650] = np.nan
    with pytest.warns(kinodyn.KinodynWarning, match=r"no marker .* from 5\.00 to 6\.49 s"):
        kinodyn.estimate(lift.with_markers(points), 70.0, scene=BY_MARKERS)


@pytest.mark.filterwarnings("ignore::kinodyn.KinodynWarning")
def test_a_marker_file_gives_the_box_in_its_own_axes_and_the_same_body(lift, tmp_path):
    labels = ("Crate:Box1", "crate_BOX2", "LHEE", "RFHD")  # the last two would pass for a heel and a forehead
    scene = scene_with("markers: [box1, BOX2, 'Crate:lhee', RFHD]")
    result = kinodyn.estimate(lifts.write_trc(lift, tmp_path / "lift.trc", labels, up_axis="y"), 70.0, scene=scene)
    alone = lifts.write_trc(lift, tmp_path / "alone.trc", (), lift.markers()[:, :0], up_axis="y")
    np.testing.assert_array_equal(result.motion.positions, kinodyn.read_motion(alone).positions)
    np.testing.assert_allclose(result.held_loads.holds[0].path.centre, lift.box, atol=1e-3)
    assert np.sqrt(np.mean((on_feet(result) - lift.support())[:, 2] ** 2)) < 0.035 * BODY.weight
    assert "12 kg at hands: held 1.9" in str(result) or "12 kg at hands: held 2.0" in str(result)

    result.save(tmp_path / "lift.mcap")
    np.testing.assert_allclose(kinodyn.estimate(tmp_path / "lift.mcap").weight(), result.weight(), atol=1e-3)


def test_markers_that_the_recording_lacks_are_refused(lift, tmp_path):
    path = lifts.write_trc(lift, tmp_path / "lift.trc", ("A:BOX1", "B:BOX1", "BOX3", "BOX4"))
    with pytest.raises(kinodyn.InvalidInput, match=r"'LID', which the recording lacks; it has .*BOX4"):
        kinodyn.estimate(path, 70.0, scene=scene_with("markers: [LID]"))
    with pytest.raises(kinodyn.InvalidInput, match="could be 'A:BOX1' and 'B:BOX1'"):
        kinodyn.estimate(path, 70.0, scene=scene_with("markers: [BOX1]"))
    with pytest.raises(kinodyn.InvalidInput, match="no frame shows"):
        kinodyn.estimate(lift.with_markers(np.nan * lift.markers()), 70.0, scene=BY_MARKERS)
    kinodyn.estimate(lift.motion[:20], 70.0).save(tmp_path / "lift.bvh")
    with pytest.raises(kinodyn.InvalidInput, match="`held` spans instead"):
        kinodyn.estimate(tmp_path / "lift.bvh", 70.0, scene=BY_MARKERS)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("held: [2.0, 4.5]", r"list of spans, such as \[\[2.0, 4.5\]\]"),
        ("held: [[4.5, 2.0]]", "must end after it starts"),
        ("held: [[1, 3], [2, 4]]", "starts at 2 s, before"),
        ("held: [[1, .inf]]", "finite"),
        ("held: [[1, 2, 3]]", "at most 2"),
        ("held: [[1, 2]], markers: [A]", "either `held` or `markers`"),
        ("markers: [A], offset: [0, 0, 0]", "leave out `offset`"),
        ("markers: [A, a]", "twice"),
        ("markers: []", "at least 1"),
        ("markers: BOX1", "`markers` is 'BOX1'"),
    ],
)
def test_a_load_that_cannot_be_meant_is_refused(keys, message):
    with pytest.raises(kinodyn.InvalidInput, match=f"load 1: .*{message}"):
        scene_with(keys)


def test_spans_are_on_the_recordings_own_clock(lift):
    late = replace(lift.motion, time=lift.motion.time + 100.0)
    with pytest.warns(kinodyn.KinodynWarning, match=r"spans miss the recording, 100\.00 to 107\.50 s"):
        kinodyn.estimate(late, 70.0, scene=BY_SPANS)
    result = kinodyn.estimate(late, 70.0, scene=scene_with("held: [[102, 105.6]]"))
    assert result.weight()[400] == pytest.approx(BODY.weight + BOX_WEIGHT)


def test_live_joint_loads_are_the_files_through_a_hand_over(lift):
    result = kinodyn.estimate(lift.motion[170:240], 70.0, scene=BY_SPANS, live=True)
    stage = JointLoadStage(BODY, result.held_loads)
    for row, time in enumerate(result.motion.time):
        stage.add_pose(time, result.motion.positions[row], result.motion.orientations[row])
    streamed = [stage.step(result.forces[row : row + 1]).moment[0] for row in range(70)]
    np.testing.assert_allclose(streamed, result.joint_loads().moment, atol=1e-3)
