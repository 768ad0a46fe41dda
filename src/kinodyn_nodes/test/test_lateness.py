import signal
import time
from pathlib import Path

import numpy as np
import pytest
from kinodyn_nodes.common.diagnostics import ERROR
from kinodyn_nodes.common.topics import FORCES, POSES, WRENCH
from kinodyn_nodes.harness.graph import free_port
from kinodyn_nodes.harness.suit import streaming

import kinodyn
from kinodyn.formats.bag import storage
from kinodyn.formats.bag.messages import forces_of, nanoseconds
from kinodyn.formats.bag.recording import read_events
from kinodyn.synthetic.gait import walk

RATE = 30.0  # Hz, so that even a busy machine keeps pace
STALL = 2.0  # s
STAGES = ("centroidal_features", "lstm_inference", "cone_correction")
DROPPED_BY = {
    "xsens_driver": "centroidal_features",
    "lstm_inference": "lstm_inference",
    "cone_correction": "cone_correction",
}


@pytest.fixture(scope="module")
def hike(stroll):
    return walk(stroll.body, steps=300, rate=RATE)[0]


@pytest.fixture
def port(hike):
    """A port to which a suit is streaming."""
    number = free_port()
    with streaming(hike, number):
        yield number


def stamps_of(messages):
    return np.array([nanoseconds(each.header.stamp) / 1e9 for each in messages])


def stall(graph, *processes):
    """Stop some processes for a while, and return when they had stopped."""
    for process in processes:
        process.send_signal(signal.SIGSTOP)
    began = time.time()
    try:
        graph.wait(lambda: time.time() > began + STALL)
    finally:
        for process in processes:
            process.send_signal(signal.SIGCONT)
    return began


def wait_for_forces(graph, forces, since):
    graph.wait(lambda: forces and stamps_of(forces[-1:])[0] > since)


def test_after_any_stall_old_frames_are_dropped_and_told_of_but_still_recorded(graph, hike, port, tmp_path):
    poses = graph.listen(POSES)
    forces = graph.listen(FORCES)
    left = graph.listen(WRENCH._replace(reliable=False), "wrench/left_foot")
    graph.start("session", mass=70)
    nodes = {"xsens_driver": graph.start("xsens_driver", port=port, address="127.0.0.1")}
    nodes |= {name: graph.start(name, max_age=1.0) for name in STAGES}
    recording = graph.start("recorder", folder=tmp_path / "trials")
    graph.status("/recorder", "recording trial_001")
    graph.wait(lambda: len(forces) > RATE and left and poses)

    for stalled, dropping in DROPPED_BY.items():
        began = stall(graph, nodes[stalled], recording)
        report = {pair.key: pair.value for pair in graph.status(f"/{dropping}", "dropped to catch up").values}
        assert int(report["dropped"]) > 0 and {"age_ms", "backlog"} <= report.keys()
        wait_for_forces(graph, forces, since=time.time())
        for inbox in (forces, left):
            stamps = stamps_of(inbox)
            assert not ((stamps > began + 0.1) & (stamps < began + STALL - 1.1)).any()
        first_again = next(each for each in forces if nanoseconds(each.header.stamp) > 1e9 * (began + 0.1))
        assert first_again.flags & first_again.ONE_SIDED or stalled == "cone_correction"

    frame_of = {(each.stream, each.sequence): each.device_counter for each in poses}
    unflagged = [each for each in forces if not each.flags and (each.stream, each.sequence) in frame_of]
    frames = [frame_of[each.stream, each.sequence] for each in unflagged]
    expected = kinodyn.estimate(hike[: max(frames) + 10], 70.0, live=True).forces.force[frames]
    assert np.abs(forces_of(unflagged).force - expected)[:, :2].mean() < 5.0

    resumed = poses[-1].sequence
    graph.wait(lambda: poses[-1].sequence > resumed + RATE)
    for _ in range(2):  # the recorder saves what it has between two reports
        graph.status("/recorder", "recording trial_001")
    recording.kill()
    recorded = recorded_sequences(tmp_path / "trials/trial_001")
    assert recorded[-1] > resumed and (np.diff(recorded) == 1).all()
    wait_for_forces(graph, forces, since=time.time())
    # A listener can hold up a publisher only through shared memory, and only if it dies in an unlucky microsecond.
    assert not any("/dev/shm/fastrtps" in Path(f"/proc/{each.pid}/maps").read_text() for each in nodes.values())


def test_a_recorder_that_is_behind_saves_every_pose_at_ctrl_c_and_owns_up_to_a_change(graph, port, tmp_path):
    poses = graph.listen(POSES)
    graph.start("session", mass=70)
    driver = graph.start("xsens_driver", port=port, address="127.0.0.1")
    recording = graph.start("recorder", folder=tmp_path / "trials")
    graph.status("/recorder", "recording trial_001")
    graph.wait(lambda: len(poses) > 2 * RATE)

    recording.send_signal(signal.SIGSTOP)
    for mass in (100.0, 40.0):
        graph.set_parameters("/session", mass=mass)
        enough = len(poses) + STALL * RATE / 2
        graph.wait(lambda enough=enough: len(poses) > enough)
    last = poses[-1].sequence
    driver.interrupt()
    recording.interrupt()
    recording.send_signal(signal.SIGCONT)
    assert recording.wait() == 0

    trials = sorted((tmp_path / "trials").glob("trial_*"))
    recorded = [sequence for trial in trials for sequence in recorded_sequences(trial)]
    assert set(range(recorded[0], last + 1)) <= set(recorded)
    assert any("the recorder was behind" in event.label for event in read_events(trials[1]))


def test_a_recorder_that_cannot_start_is_missed(graph, tmp_path):
    graph.start("session", mass=70, folder=tmp_path / "trials")
    assert graph.start("recorder", folder=tmp_path / "trials", save_drawings="flase").wait() == 1
    assert graph.status("/session", "nothing is being recorded").level == ERROR
    graph.start("recorder", folder=tmp_path / "trials")
    graph.status("/session", "running")


def recorded_sequences(path):
    with storage.open_bag(path) as bag:
        return [each.sequence for each in bag.messages(bag.topics(storage.POSES))]
