import signal
from dataclasses import replace

import numpy as np
import pytest
from kinodyn_nodes.common.topics import EVENTS, FORCES, POSES
from kinodyn_nodes.nodes import recorder
from kinodyn_nodes.nodes.player import CLOCK

import kinodyn
from kinodyn.formats.bag.messages import PoseStatus, forces_of, nanoseconds
from kinodyn.sources.replay.timeline import LAP_GAP


def stamps_of(poses):
    return np.array([nanoseconds(each.header.stamp) for each in poses if each.status != PoseStatus.END])


def test_two_looping_replays_share_one_clock_that_outlives_its_keeper(graph, stroll, tmp_path):
    short = stroll.motion[:100]
    for name, start in (("anna", 500.0), ("ben", 0.0)):
        motion = replace(short, time=start + short.time, marks=(kinodyn.Mark(start + 0.5, name),))
        kinodyn.Result(motion, stroll.body, replace(stroll.forces[:100], time=motion.time)).save(
            tmp_path / f"{name}.npz"
        )
    clock = graph.listen(CLOCK._replace(depth=1000))
    annas = graph.listen(POSES, "/anna/segment_poses")
    bens = graph.listen(POSES, "/ben/segment_poses")
    marks = graph.listen(EVENTS, "/anna/events")
    anna = graph.start("player", "/anna", recording=tmp_path / "anna.npz", loop=True, wait=False)
    graph.status("/anna/player", "playing")
    ben = graph.start("player", "/ben", recording=tmp_path / "ben.npz", loop=True, wait=False)
    graph.wait(lambda: len(annas) > 202 and len(bens) > 102 and len(marks) > 1)
    assert graph.node.count_publishers(CLOCK.name) == 1
    graph.status("/ben/player", clock="/anna/player")
    assert [(nanoseconds(each.header.stamp), each.label) for each in marks[:1]] == [(500_500_000_000, "anna")]
    assert stamps_of(annas)[0] >= 500 * 10**9 and 500 * 10**9 <= stamps_of(bens)[0] <= stamps_of(annas)[-1]

    anna.send_signal(signal.SIGSTOP)
    graph.status("/ben/player", clock="/ben/player")
    anna.send_signal(signal.SIGCONT)
    graph.status("/anna/player", clock="/ben/player")
    graph.wait(lambda: graph.node.count_publishers(CLOCK.name) == 1)

    ben.kill()
    graph.status("/anna/player", clock="/anna/player")
    latest = stamps_of(annas)[-1]
    graph.wait(lambda: nanoseconds(clock[-1].clock) > latest)
    assert (np.diff([nanoseconds(each.clock) for each in clock]) >= 0).all()
    assert (np.diff(stamps_of(annas)) > 0).all() and (np.diff(stamps_of(bens)) > 0).all()
    assert anna.stop() == 0 and "Traceback" not in anna.output


@pytest.mark.parametrize("source", ["markers", "tf"])
def test_a_looped_rehearsal_gives_forces_and_is_recorded_whole_with_its_mark(graph, stroll, tmp_path, source):
    stroll.save(tmp_path / "walk.npz")
    forces = graph.listen(FORCES)
    settings = {"source": source, "skeleton": "smpl", "up_axis": "y", "person": "Anna", "folder": tmp_path / "trials"}
    graph.replay(tmp_path / "walk.npz", mass=70, loop=True, **settings)

    def latest_time():
        return nanoseconds(forces[-1].header.stamp) / 1e9 if forces else 0.0

    lap = stroll.motion.time[-1] + LAP_GAP / 1e9
    graph.wait(lambda: latest_time() > 2.0)
    before_the_mark = latest_time()
    assert graph.call(recorder.MARK, name="here").success
    graph.wait(lambda: latest_time() > lap + 3.0)
    after_the_mark = latest_time()
    bag = graph.call(recorder.STOP).bag

    found = forces_of([each for each in forces if each.valid])
    stamps = np.array([nanoseconds(each.header.stamp) for each in forces if each.valid]) / 1e9
    frames = np.round(100 * (stamps % lap)).astype(int)
    error = found.force[:, :2, 2] - stroll.forces.force[frames, :2, 2]
    assert (np.diff(stamps) > 0.0).all() and np.sqrt(np.mean(error**2)) < 0.08 * stroll.body.weight
    with pytest.warns(kinodyn.KinodynWarning):
        result = kinodyn.estimate(bag)
    (mark,) = result.marks
    assert result.motion.time[-1] > lap + 2.9 and before_the_mark <= mark.time < after_the_mark
