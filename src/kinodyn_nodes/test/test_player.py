import signal
from dataclasses import replace

import numpy as np
from kinodyn_nodes.common.topics import EVENTS, POSES
from kinodyn_nodes.nodes.player import CLOCK

import kinodyn
from kinodyn.formats.bag.messages import PoseStatus, nanoseconds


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
