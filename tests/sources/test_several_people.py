"""Live markers and joints, where other people come and go."""

from dataclasses import replace

import numpy as np
import pytest

from kinodyn import UnusableMotion
from kinodyn.formats.bag.messages import PoseStatus
from kinodyn.formats.bag.points.labels import with_owner
from kinodyn.formats.bag.points.simulated import MARKER_LABELS, joint_positions, worn_markers
from kinodyn.motion.markers.markers import Markers
from kinodyn.sensing.whole_recording.stretch import tilt_of
from kinodyn.sources.points.followers import JointCalibrator, MarkerCalibrator
from kinodyn.sources.points.source import PointSource
from kinodyn.sources.points.subject import Subject
from kinodyn.synthetic.gait import walk
from kinodyn.synthetic.live_capture import send

MARKERS = MarkerCalibrator(up_axis="z")
ASIDE = np.array([0.0, 2.0, 0.0])  # m
LEFT_ARM = ("LUPA", "LELB", "LELM", "LFRM", "LWRA", "LWRB", "LFIN")


@pytest.fixture(scope="module")
def markers(stroll):
    return replace(worn_markers(stroll.motion[100:250:5]), unit=None)


@pytest.fixture(scope="module")
def joints(stroll):
    motion = stroll.motion[100:250:3]
    return Markers(motion.time, tuple(map(str, range(22))), joint_positions(motion, "smpl"))


def owned_by(owner, markers, shift=0.0):
    names = tuple(with_owner(owner, name) for name in markers.names)
    return replace(markers, names=names, points=markers.points + shift)


def only(markers, columns):
    return replace(markers, names=markers.names[columns], points=markers.points[:, columns])


def together(first, second):
    return replace(first, names=first.names + second.names, points=np.hstack([first.points, second.points]))


def following(calibrator, points, height=None):
    subject = Subject(calibrator)
    subject.follow(subject.calibrate(points, height))
    return subject


@pytest.mark.parametrize("others", [0, 3, 7, 50])
def test_a_namespace_picks_its_person_alone_or_beside_any_part_of_another(markers, others):
    alice = owned_by("alice", markers)
    bob = owned_by("bob", only(markers, slice(others)), ASIDE)
    follower = replace(MARKERS, person="Alice").calibrate(together(bob, alice), None)
    assert follower.labels == alice.names


def test_a_map_of_the_bare_labels_holds_in_a_namespace(markers):
    coded = replace(markers, names=tuple(f"M{number}" for number in range(len(MARKER_LABELS))))
    mapped = replace(MARKERS, marker_map=dict(zip(coded.names, MARKER_LABELS, strict=True)), person="bob")
    bob = owned_by("bob", coded, ASIDE)
    assert mapped.calibrate(together(owned_by("alice", coded), bob), None).labels == bob.names


def test_a_second_person_who_comes_does_not_disturb_the_first(stroll):
    worn = worn_markers(stroll.motion[::2])
    bob = owned_by("bob", worn, ASIDE)
    bob.points[:85] = np.nan
    source = PointSource(Subject(MARKERS), tilt_of)
    samples = send(owned_by("alice", worn)[:85], source) + send(together(bob, owned_by("alice", worn))[85:], source)
    assert [sample.status for sample in samples] == [PoseStatus.OK] * len(worn.time)


@pytest.mark.parametrize("spell", [with_owner, "{}:{}".format, "{}_{}".format], ids=["namespace", "subject", "prefix"])
def test_another_person_s_labels_are_told_from_an_arm_that_was_hidden(markers, spell):
    alice = replace(markers, names=tuple(spell("alice", label) for label in MARKER_LABELS))
    is_hidden = np.isin(MARKER_LABELS, LEFT_ARM)
    follower = MARKERS.calibrate(replace(alice, points=np.where(is_hidden[:, None], np.nan, alice.points)), None)
    bob = [spell("bob", label) for label in MARKER_LABELS]
    arm = [with_owner("left_arm", label) for label in LEFT_ARM]
    assert follower.bystanders([*alice.names, *bob, *arm]) == set(bob)


def test_a_new_calibration_keeps_to_the_followed_person_until_they_are_forgotten(markers):
    alice = owned_by("alice", markers)
    both = together(owned_by("bob", markers, ASIDE), alice)
    subject = following(MARKERS, alice)
    assert subject.calibrate(both, None).labels == alice.names
    assert subject.doubt is None
    subject.forget()
    with pytest.raises(UnusableMotion, match="1: bob; 2: alice"):
        subject.calibrate(both, None)


def test_markers_under_another_name_are_doubted_whatever_their_size(markers):
    subject = following(MARKERS, owned_by("alice", markers))
    subject.calibrate(owned_by("bob", markers), None)
    assert "another name" in subject.doubt


@pytest.mark.parametrize("height", [None, 1.75])
def test_a_person_of_another_size_is_doubted_until_the_subject_is_back(markers, height):
    subject = following(MARKERS, markers, height)
    for _ in range(2):
        subject.follow(subject.calibrate(replace(markers, points=0.85 * markers.points), height))
        assert "15 % smaller" in subject.doubt
    subject.calibrate(replace(markers, points=1000.0 * markers.points), height)
    assert subject.doubt is None


def test_noise_raises_no_doubt_and_a_new_mass_makes_a_doubted_person_the_subject(joints):
    subject = following(JointCalibrator("smpl", "z"), joints)
    noise = np.random.default_rng(0).normal(0.0, 0.015, joints.points.shape)
    subject.calibrate(replace(joints, points=joints.points + noise), None)
    assert subject.doubt is None

    subject.follow(subject.calibrate(replace(joints, points=1.1 * joints.points), None))
    assert "10 % larger" in subject.doubt
    subject.change_mass()
    assert subject.doubt is None
    subject.calibrate(joints, None)
    assert "9 % smaller" in subject.doubt


def test_passers_by_use_up_none_of_the_calibrations_for_markers_that_were_hidden(body):
    worn = worn_markers(walk(body, steps=16, rate=50.0)[0])
    crowd = owned_by("alice", worn)
    crowd.points[:420, np.isin(MARKER_LABELS, LEFT_ARM)] = np.nan
    for number in (1, 2, 3):
        passer_by = owned_by(f"guest{number}", worn, number * ASIDE)
        passer_by.points[: 100 * number] = np.nan
        crowd = together(crowd, passer_by)
    source = PointSource(replace(MARKERS, person="alice"), tilt_of)
    send(crowd, source)
    assert source.describe()["points"] == len(MARKER_LABELS)
