"""Loads that a service took up and set down, in the log of a node and in a bag."""

import math
from dataclasses import replace

import numpy as np
import pytest

import kinodyn
from kinodyn.body.body import GRAVITY
from kinodyn.body.carried import HAND_OVER, Load
from kinodyn.dynamics.held.log import HeldSpan, LoadLog, Porter
from kinodyn.formats.bag.messages import WORLD, Session
from kinodyn.formats.bag.recording import samples_of
from kinodyn.formats.bag.storage import BAG, BagWriter, serialize

BOX = Load(mass=10.0)
PACK = Load(mass=5.0, at="back", offset=(-0.25, 0.0, 0.0))


def record(path, streams, calls):
    """Write each motion as a stream, a second after the last. `calls` maps (stream, frame) to a use of the porter."""
    writer = BagWriter(path)
    porter = Porter()
    origin = 1_700_000_000 * 10**9

    def write(topic, message):
        writer.write(topic, message.__msgtype__, stamp, serialize(message))

    for stream, motion in enumerate(streams):
        for sample in samples_of(motion):
            stamp = origin + sample.stamp
            header = BAG.header(stamp, WORLD)
            if (stream, sample.sequence) == (0, 0):
                write("/session", BAG.session(header, Session(mass=70.0)))
            write("/segment_poses", BAG.poses(replace(sample, stamp=stamp, stream=stream), WORLD))
            spans = porter.see_pose(stream, sample.time)
            if call := calls.get((stream, sample.sequence)):
                spans += call(porter)
            for span in spans:
                write("/held_loads", BAG.held_load(header, span))
        origin = stamp + 10**9
    writer.close()
    return path


def carried(result):
    return result.weight() / GRAVITY - 70.0


@pytest.mark.parametrize("live", [False, True])
def test_a_bag_gives_the_forces_of_the_same_spans_in_a_scene(stroll, tmp_path, live):
    calls = {
        (0, 50): lambda porter: porter.take_up(BOX),
        (0, 100): lambda porter: porter.take_up(PACK),
        (0, 150): lambda porter: porter.set_down("hands"),
        (0, 250): lambda porter: porter.take_up(BOX),
    }
    found = kinodyn.estimate(record(tmp_path / "bag", [stroll.motion], calls), live=live)
    scene = kinodyn.Scene(loads=(BOX.during([(0.6, 1.6), (2.6, 9.0)]), PACK.during([(1.1, 9.0)])))
    expected = kinodyn.estimate(stroll.motion, 70.0, scene=scene, live=live)
    np.testing.assert_allclose(carried(found)[[50, 80, 130, 200, 380]], [0.0, 10.0, 15.0, 5.0, 15.0], atol=1e-6)
    np.testing.assert_allclose(found.forces.force, expected.forces.force, atol=0.01)

    found.save(tmp_path / "again.mcap")
    np.testing.assert_allclose(kinodyn.estimate(tmp_path / "again.mcap").weight(), found.weight())
    other_room = kinodyn.estimate(tmp_path / "bag", scene=kinodyn.Scene(floor_friction=0.5))
    np.testing.assert_allclose(other_room.weight(), found.weight())


def test_a_load_stays_held_when_the_suit_starts_again(stroll, tmp_path):
    calls = {(0, 50): lambda porter: porter.take_up(BOX), (1, 50): lambda porter: porter.set_down("hands")}
    result = kinodyn.estimate(record(tmp_path / "bag", [stroll.motion[:100]] * 2, calls))
    np.testing.assert_allclose(carried(result)[[0, 99, 100, 150, 170]], [0.0, 10.0, 10.0, 10.0, 0.0], atol=1e-6)


def test_another_mass_at_the_same_place_takes_over_without_a_dip():
    porter = Porter()
    log = LoadLog()
    assert porter.take_up(BOX) == []
    spans = porter.see_pose(7, 0.0) + porter.see_pose(7, 1.0) + porter.take_up(Load(mass=14.0))
    for span in [*spans, *reversed(spans)]:  # a node hears its own spans twice
        log.add(span)
    masses = log.held(7, ()).weight(np.array([0.0, 1.0, 1.0 + HAND_OVER / 2.0, 5.0])) / GRAVITY
    np.testing.assert_allclose(masses, [10.0, 10.0, 12.0, 14.0])
    assert log.held(8, ()).holds == ()
    with pytest.raises(kinodyn.InvalidInput, match="nothing was taken up at 'back'"):
        porter.set_down("back")


def test_a_long_session_forgets_old_spans_but_not_what_is_still_held():
    log = LoadLog()
    log.add(HeldSpan(0, PACK, -math.inf))
    for start in range(0, 5000, 5):
        log.add(HeldSpan(0, BOX, start, start + 2.0))
    assert len(log.recent()) < 10
    assert log.held(0, ()).weight(np.array([4996.0])) == pytest.approx(15.0 * GRAVITY)
