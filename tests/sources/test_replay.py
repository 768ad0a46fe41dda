"""A replay's stamps, and the clock that several replays share."""

from collections import defaultdict
from dataclasses import replace
from itertools import count, takewhile
from threading import Event, Timer

import numpy as np
import pytest

import kinodyn
from kinodyn.body.body import GRAVITY
from kinodyn.body.carried import Load
from kinodyn.dynamics.held.log import HeldSpan
from kinodyn.formats.bag.marks import read_marks
from kinodyn.formats.bag.messages import WORLD, PoseStatus, nanoseconds
from kinodyn.formats.bag.points.builders import stamp_of_message
from kinodyn.formats.bag.recording import samples_of
from kinodyn.formats.bag.storage import BAG, BagWriter, serialize, typestore
from kinodyn.sources.replay.opening import open_programme
from kinodyn.sources.replay.playback import Playback
from kinodyn.sources.replay.shared_clock import SILENCE, SharedClock
from kinodyn.sources.replay.timeline import LAP_GAP

SECOND = 10**9
THEN = 1_700_000_000 * SECOND
AT_ONCE = 1e6  # times real time
TICK = 0.05  # s


def write_bag(path, rows):
    writer = BagWriter(path)
    for recorded_at, topic, message in sorted(rows, key=lambda row: row[0]):
        writer.write(f"/{topic}", message.__msgtype__, recorded_at, serialize(message))
    writer.close()
    return path


def programme_of(path, source="xsens", **reading):
    return open_programme(path, source, BAG, typestore().deserialize_cdr, **reading)


def played(programme, laps, clock=None):
    playback = Playback(programme, rate=AT_ONCE, stop=Event())
    cues = playback.play(clock or (lambda: programme.first_stamp), loop=True)
    return list(takewhile(lambda _: playback.laps < laps, cues))


def stamps_by_topic(cues):
    stamps = defaultdict(list)
    for cue in cues:
        if getattr(cue.message, "status", None) != PoseStatus.END:
            stamps[cue.topic].append(nanoseconds(cue.message.header.stamp))
    return stamps


@pytest.fixture(scope="module")
def trial(stroll, tmp_path_factory):
    """Two seconds of poses without their end, a load, a mark, and a sensor that runs from 2 s before to 1 s after."""
    *samples, _ = samples_of(stroll.motion[:201])
    poses = [BAG.poses(replace(each, stamp=THEN + each.stamp), WORLD) for each in samples]
    headers = [BAG.header(THEN + tenth * SECOND // 10, "palm") for tenth in range(-20, 31)]
    messages = [("segment_poses", pose) for pose in poses]
    messages += [("palm/wrench", BAG.wrench_stamped(header, np.zeros(6))) for header in headers]
    messages.append(("held_loads", BAG.held_load(poses[50].header, HeldSpan(0, Load(mass=10.0), 0.5, 1.5))))
    messages.append(("events", BAG.event(THEN + SECOND, "mark", "lift")))
    rows = [(nanoseconds(message.header.stamp), topic, message) for topic, message in messages]
    return write_bag(tmp_path_factory.mktemp("trial") / "bag", rows)


def test_the_first_lap_keeps_its_stamps_and_every_topic_rises_by_one_step_a_lap(trial):
    stamps = stamps_by_topic(played(programme_of(trial), laps=3))
    assert stamps.keys() == {"segment_poses", "palm/wrench", "held_loads", "events"}
    assert stamps["segment_poses"][0] == THEN and stamps["events"][0] == THEN + SECOND
    for of_topic in stamps.values():
        assert (np.diff(of_topic) > 0).all()
        assert (np.diff(np.reshape(of_topic, (3, -1)), axis=0) == 5 * SECOND + LAP_GAP).all()


def test_a_bag_of_a_looped_replay_reads_whole_with_its_loads_and_marks(trial, tmp_path):
    cues = played(programme_of(trial), laps=2)
    bag = write_bag(tmp_path / "bag", [(cue.stamp + 999 * SECOND, cue.topic, cue.message) for cue in cues])
    with pytest.warns(kinodyn.KinodynWarning):
        result = kinodyn.estimate(bag, 70.0)
    assert len(result.motion) == 402 and result.motion.valid.all()
    np.testing.assert_allclose(result.forces.force[240:], result.forces.force[39:201], atol=5.0)
    np.testing.assert_allclose(result.weight()[[100, 200, 301]] / GRAVITY, [80.0, 70.0, 80.0])
    assert read_marks(bag) == ((1.0, "lift"), (7.0, "lift"))


def test_a_bag_whose_own_stamps_start_over_is_played_with_rising_ones(stroll, tmp_path):
    samples = [replace(sample, stream=lap) for lap in range(2) for sample in samples_of(stroll.motion[:20])]
    rows = [(recorded_at, "segment_poses", BAG.poses(sample, WORLD)) for recorded_at, sample in enumerate(samples)]
    stamps = stamps_by_topic(played(programme_of(write_bag(tmp_path / "bag", rows)), laps=2))["segment_poses"]
    assert len(stamps) == 80 and set(np.diff(stamps)) == {SECOND // 100, LAP_GAP}


def test_a_replay_joins_a_running_clock_at_its_start_and_again_at_each_lap(trial):
    times = iter([40 * SECOND, 42 * SECOND, 100 * SECOND, 100 * SECOND])
    stamps = stamps_by_topic(played(programme_of(trial), laps=2, clock=lambda: next(times)))["segment_poses"]
    assert (stamps[0], stamps[200], stamps[201]) == (42 * SECOND, 44 * SECOND, 100 * SECOND)


@pytest.mark.parametrize(("clock_after", "next_stamp"), [(THEN, THEN + SECOND // 100), (THEN + 9 * SECOND,) * 2])
def test_after_a_pause_a_replay_goes_on_from_the_clock_only_if_that_has_moved(trial, clock_after, next_stamp):
    clock = [THEN]
    playback = Playback(programme_of(trial), rate=AT_ONCE, stop=Event())
    poses = (cue for cue in playback.play(lambda: clock[0], loop=False) if cue.topic == "segment_poses")
    next(poses)
    clock[0] = clock_after
    playback.is_paused = True
    Timer(0.5, setattr, [playback, "is_paused", False]).start()
    assert next(poses).stamp == next_stamp


@pytest.mark.parametrize(("source", "topic"), [("markers", "mocap_markers"), ("joints", "mocap_joints"), ("tf", "/tf")])
def test_a_rehearsal_suits_the_settings_of_its_source_and_a_bag_of_it_plays_either_way(stroll, tmp_path, source, topic):
    motion = stroll.motion[100:200]
    kinodyn.Result(motion, stroll.body, stroll.forces[100:200]).save(tmp_path / "walk.mcap")
    settings = {"skeleton": "smpl", "up_axis": "Y", "person": None if source == "joints" else "Anna"}
    programme = programme_of(tmp_path / "walk.mcap", source, **settings)
    cues = played(programme, laps=2)
    messages = [typestore().deserialize_cdr(cue.message, programme.topics[topic]) for cue in cues]
    stamps = [stamp_of_message(message) for message in messages]
    assert stamps[0] == SECOND and np.diff(stamps).tolist() == [SECOND // 100] * 99 + [LAP_GAP] + [SECOND // 100] * 99

    rows = [(stamp, topic.lstrip("/"), message) for stamp, message in zip(stamps, messages[:100], strict=False)]
    bag = write_bag(tmp_path / "capture", rows)
    again = played(programme_of(bag, source, **settings), laps=2)
    assert [cue.stamp for cue in again] == stamps
    *poses, _ = played(programme_of(bag, **settings), laps=1)
    pelvis = [cue.message.positions[:3] for cue in poses]
    np.testing.assert_allclose(pelvis, motion.positions[:, 0], atol=0.05)


def test_options_reach_only_the_readers_that_take_them(stroll, tmp_path):
    stroll.save(tmp_path / "walk.bvh")
    assert programme_of(tmp_path / "walk.bvh", skeleton="smpl").first_stamp == 0
    with pytest.raises(kinodyn.InvalidInput, match="the person is 'Ben'"):
        programme_of(tmp_path / "walk.bvh", person="Ben")


class Domain:
    """Replays that tick together, play in real time once they know it, and hear each other at once."""

    def __init__(self):
        self.now = 0.0
        self.running = {}
        self.published = []
        self._starts = count()

    def start(self, name, first_stamp):
        self.running[name] = SharedClock(
            next(self._starts), name, first_stamp=first_stamp, listening_until=self.now + 4
        )

    def run(self, seconds, *, connected=True):
        """Return who then keeps the clock."""
        for _ in range(round(seconds / TICK)):
            self.now += TICK
            for clock in self.running.values():
                if clock.time is not None:
                    clock.advance(clock.time + round(TICK * SECOND / len(self.running)))
                if clock.is_kept_here(self.now):
                    self.published.append(clock.time)
                beat = clock.tick(self.now)
                for listener in self.running.values() if connected else ():
                    listener.hear(beat, self.now)
        return [name for name, clock in self.running.items() if clock.is_kept_here(self.now)]


@pytest.mark.parametrize("delay", [0.0, 2.0, 10.0])
def test_the_first_replay_keeps_the_clock_and_the_next_takes_it_on_from_there(delay):
    domain = Domain()
    domain.start("anna", THEN)
    domain.run(delay)
    domain.start("ben", 0)
    domain.start("cleo", 2 * THEN)
    assert domain.run(6.0) == ["anna"] and domain.running["ben"].keeper() == "anna"
    del domain.running["anna"]
    assert domain.run(SILENCE + 0.2) == ["ben"]
    assert (np.diff(domain.published) > 0).all() and THEN < domain.published[-1] < THEN + 20 * SECOND


def test_a_keeper_that_was_held_up_leaves_the_clock_to_the_one_that_replaced_it():
    domain = Domain()
    domain.start("anna", 0)
    domain.start("ben", 0)
    domain.run(5.0)
    anna = domain.running.pop("anna")
    domain.run(4.0)
    domain.running["anna"] = anna
    assert domain.run(5.0) == ["ben"] and (np.diff(domain.published) > 0).all()

    del domain.running["ben"]
    domain.run(3.0)
    domain.now += 10.0
    assert domain.run(1.0) == ["anna"]


def test_of_two_keepers_that_find_each_other_late_one_gives_way():
    domain = Domain()
    domain.start("anna", 0)
    domain.start("ben", THEN)
    assert domain.run(5.0, connected=False) == ["anna", "ben"]
    assert domain.run(2 * TICK) == ["anna"] and domain.running["anna"].time > THEN


def test_the_clock_of_another_program_is_followed_until_it_stops():
    domain = Domain()
    domain.start("anna", THEN)
    for second in range(8):
        domain.running["anna"].hear_clock(second * SECOND, domain.now)
        assert domain.run(1.0) == []
    assert domain.run(SILENCE) == ["anna"] and domain.published[0] < 20 * SECOND
