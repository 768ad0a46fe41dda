"""Poses that another program publishes give the samples of clean ones, or a sentence that names the fault."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from kinodyn.formats.bag.intake import PoseIntake
from kinodyn.formats.bag.messages import PoseStatus
from kinodyn.formats.bag.recording import samples_of

EPOCH = 1_800_000_000 * 10**9
NO_SKELETON = np.empty((0, 3))
TO_Y_UP = [1, 2, 0]


@pytest.fixture(scope="module")
def clean(stroll):
    return [replace(sample, stamp=sample.stamp + EPOCH) for sample in samples_of(stroll.motion)][:-1]


def taken(samples):
    intake = PoseIntake()
    return [each for sample in samples for each in intake.feed(sample)], intake


def y_up(sample):
    return {"positions": sample.positions[:, TO_Y_UP], "orientations": sample.orientations[:, [*TO_Y_UP, 3]]}


def turned_world(sample, rotation):
    orientations = (rotation * Rotation.from_quat(sample.orientations)).as_quat()
    return replace(sample, positions=rotation.apply(sample.positions), orientations=orientations)


CLEAR = {
    "mm": (lambda s: {"positions": 1e3 * s.positions}, "in mm"),
    "cm throughout": (lambda s: {"positions": 1e2 * s.positions, "skeleton": 1e2 * s.skeleton}, "in cm"),
    "only the skeleton in mm": (lambda s: {"skeleton": 1e3 * s.skeleton}, ""),
    "no skeleton": (lambda s: {"skeleton": NO_SKELETON}, "skeleton is measured"),
    "a skeleton of zeros": (lambda s: {"skeleton": 0.0 * s.skeleton}, "skeleton is measured"),
    "no extremities": (lambda s: {"skeleton": s.skeleton[:23]}, ""),
    "wobble": (lambda s: {"skeleton": s.skeleton * (1.0 + 0.02 * np.sin(s.sequence // 7))}, ""),
    "wxyz": (lambda s: {"orientations": np.roll(s.orientations, 1, axis=1)}, "wxyz"),
    "unnormalised": (lambda s: {"orientations": 3.0 * s.orientations}, ""),
    "Y up": (y_up, "Y is up"),
    "Y up throughout": (lambda s: y_up(s) | {"skeleton": s.skeleton[:, TO_Y_UP]}, "Y is up"),
    "only stamps": (lambda s: {"time": 0.0, "sequence": 0}, "from header.stamp"),
    "only time": (lambda s: {"stamp": 0}, "stamps are made"),
    "time in ms": (lambda s: {"time": 1e3 * s.time}, "in ms"),
    "time in frames": (lambda s: {"time": float(s.sequence)}, "from header.stamp"),
    "time is NaN": (lambda s: {"time": np.nan}, "from header.stamp"),
    "constant sequence": (lambda s: {"sequence": 7}, "sequence is made"),
    "all at once": (
        lambda s: {"positions": 1e3 * s.positions, "skeleton": NO_SKELETON, "time": 0.0, "sequence": 0},
        "in mm",
    ),
}


@pytest.mark.parametrize("case", CLEAR)
def test_what_is_clear_gives_the_clean_samples_to_whoever_joins_whenever(clean, case):
    change, assumption = CLEAR[case]
    sent = [replace(sample, **change(sample)) for sample in clean]
    found, intake = taken(sent)
    assert intake.problem is None and assumption in "; ".join(intake.assumptions)
    assert {each.status for each in found} == {PoseStatus.OK}
    for name in ("positions", "orientations"):
        np.testing.assert_allclose([getattr(s, name) for s in found], [getattr(s, name) for s in clean], atol=1e-9)
    np.testing.assert_allclose(np.diff([each.time for each in found]), 0.01, atol=1e-6)
    np.testing.assert_allclose(np.diff([each.stamp for each in found]), 1e7, atol=2)
    np.testing.assert_allclose(found[0].skeleton, clean[0].skeleton, atol=1e-9)
    assert all(each.skeleton is found[0].skeleton for each in found)
    assert len({each.sequence for each in found}) == len(clean)

    joined_late, _ = taken(sent[200:])
    assert [(s.sequence, s.time, s.stamp) for s in joined_late] == [(s.sequence, s.time, s.stamp) for s in found[200:]]


FAULTY = {
    "no clock": (lambda s: {"time": 0.0, "stamp": 0}, "neither header.stamp nor `time`"),
    "ms without stamps": (lambda s: {"time": 1e3 * s.time, "stamp": 0}, "give `time` in seconds"),
    "inches": (lambda s: {"positions": s.positions / 0.0254, "skeleton": NO_SKELETON}, "give metres"),
    "another person's skeleton": (lambda s: {"skeleton": 0.6 * s.skeleton}, "but 0.512 m in `skeleton`"),
    "only the positions Y up": (lambda s: {"positions": s.positions[:, TO_Y_UP]}, "do not fit the positions"),
    "mirrored": (lambda s: {"positions": s.positions * [1.0, -1.0, 1.0]}, "do not fit the positions"),
}


@pytest.mark.parametrize("case", FAULTY)
def test_what_is_not_clear_is_named_and_gives_no_pose_until_the_sender_mends_it(clean, case):
    change, problem = FAULTY[case]
    found, intake = taken(replace(sample, **change(sample)) for sample in clean[:50])
    assert problem in intake.problem
    assert all(each.status == PoseStatus.UNUSABLE for each in found)
    mended = [each for sample in clean[50:] for each in intake.feed(sample)]
    assert intake.problem is None and [each.status for each in mended[-300:]] == [PoseStatus.OK] * 300


def test_a_world_with_y_up_is_doubted_but_a_person_who_lies_along_y_is_not(clean):
    along_y = [turned_world(sample, Rotation.from_euler("x", -90, degrees=True)) for sample in clean]
    found, intake = taken(along_y)
    assert "Z up" in intake.problem and {each.status for each in found} == {PoseStatus.SUSPECT}
    found, intake = taken(replace(each, positions=each.positions + np.array([0.0, 0.0, 0.12])) for each in along_y[:50])
    assert {each.status for each in found} == {PoseStatus.OK}


def test_clean_streams_pass_as_they_are_with_their_gaps_and_ends(clean):
    lost = replace(clean[10], orientations=np.zeros((23, 4)))
    lone = replace(clean[0], stream=5)
    sent = [*clean[:10], lost, *clean[200:210], clean[209].ending(), lone, lone.ending(), *clean[:2]]
    found, intake = taken(sent)
    assert [(s.stream, s.sequence, s.time) for s in found] == [(s.stream, s.sequence, s.time) for s in sent]
    assert found[10].status == PoseStatus.NO_POSE and not intake.assumptions
    assert found[0].positions is sent[0].positions and found[0].orientations is sent[0].orientations


def test_a_skeleton_that_changes_for_good_is_taken_on(clean):
    found, _ = taken([*clean[:100], *(replace(each, skeleton=1.02 * each.skeleton) for each in clean[100:])])
    np.testing.assert_array_equal(found[-1].skeleton, 1.02 * clean[0].skeleton)
    assert len({id(each.skeleton) for each in found}) == 2


def test_poses_that_are_too_far_apart_are_named(clean):
    _, intake = taken(clean[::100])
    assert "1 s apart" in intake.problem


def test_a_lone_message_does_not_settle_the_units_of_the_next_stream(clean):
    found, _ = taken([clean[0], *(replace(each, stream=1, positions=1e3 * each.positions) for each in clean[:5])])
    np.testing.assert_allclose(found[-1].positions, clean[4].positions)


def test_stamps_that_were_taken_on_sending_give_steady_times(clean):
    delays = np.random.default_rng(0).exponential(1e6, len(clean)).astype(int).tolist()
    sent = [replace(s, time=0.0, sequence=0, stamp=s.stamp + delay) for s, delay in zip(clean, delays, strict=True)]
    found, intake = taken(sent)
    np.testing.assert_allclose(np.diff([each.time for each in found]), 0.01, atol=3e-5)
    assert [each.stamp for each in found] == [each.stamp for each in sent] and "uneven" in intake.assumptions[-1]


def test_stamps_that_the_motion_contradicts_make_the_poses_suspect(clean):
    ticks = [EPOCH + 16_000_000 * index + 200_000 * (index % 3) for index in range(70)]
    polled = [replace(clean[100 + int(1.6 * index)], time=0.0, stamp=tick) for index, tick in enumerate(ticks)]
    found, intake = taken(polled)
    assert {each.status for each in found} == {PoseStatus.SUSPECT}
    assert "not on a timer" in intake.problem
