import time
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from kinodyn.formats.bag.messages import PoseStatus
from kinodyn.motion.resampling import resample
from kinodyn.sources.netft import rdt
from kinodyn.sources.netft.client import NetFT, RecordStream
from kinodyn.sources.netft.simulator import NetFTSimulator
from kinodyn.sources.network import Network
from kinodyn.sources.xsens import mxtp
from kinodyn.sources.xsens.simulator import mvn_packets
from kinodyn.sources.xsens.stream import XsensStream


def received(packets, stream=None):
    stream = stream or XsensStream()
    samples = [each for at, data in packets for each in stream.feed(data, 10**18 + round(1e9 * at))]
    return samples + stream.end()


def test_real_datagrams_of_types_01_and_02_hold_the_same_pose(samples):
    datagrams = [mxtp.parse((samples / f"mxtp0{kind}.bin").read_bytes()) for kind in (1, 2)]
    euler, quaternion = (mxtp.pose_of({each.kind: mxtp.decode_rows(each.kind, each.payload)}) for each in datagrams)
    np.testing.assert_allclose(euler[0], quaternion[0], atol=1e-4)
    assert (Rotation.from_quat(euler[1]).inv() * Rotation.from_quat(quaternion[1])).magnitude().max() < 1e-3


@pytest.mark.parametrize("options", [{}, {"types": [1]}, {"types": [21, 22]}, {"types": [2, 21], "per_datagram": 7}])
def test_every_kind_of_stream_gives_the_poses_on_the_true_clock(stroll, options):
    motion = resample(stroll.motion, np.arange(100, 500) / 240.0)
    *samples, end = received(Network(jitter=0.003).carry(mvn_packets(motion, **options)))
    assert end.status == PoseStatus.END and {each.status for each in samples} == {PoseStatus.OK}
    np.testing.assert_allclose([each.positions for each in samples], motion.positions, atol=1e-5)
    np.testing.assert_allclose([each.time for each in samples], motion.time - motion.time[0], atol=1e-6)


def test_loss_reordering_duplicates_and_garbage_only_drop_frames(stroll):
    packets = Network(loss=0.05, reorder=0.05).carry(mvn_packets(stroll.motion))
    stream = XsensStream()
    *samples, _ = received(((at, each) for at, data in packets for each in (data, data, data[:40], b"\0junk")), stream)
    frames = [round(100 * (each.time - samples[0].time)) + samples[0].device_counter for each in samples]
    assert 320 < len(frames) < 381 and (np.diff(frames) > 0).all() and stream.counts["malformed"] > 700
    np.testing.assert_allclose([each.positions for each in samples], stroll.motion.positions[frames], atol=1e-5)


def test_mvn_starting_over_is_a_new_stream_and_other_characters_are_ignored(stroll):
    first, other = mvn_packets(stroll.motion), mvn_packets(stroll.motion[100:], character=1)
    again = [(at + 3.81, data) for at, data in mvn_packets(stroll.motion)]
    samples = received(sorted([*first, *other, *again], key=lambda packet: packet[0]))
    assert sorted(Counter(each.stream for each in samples).values()) == [382, 382]


def test_a_fixed_pelvis_cannot_give_forces(stroll):
    pinned = replace(stroll.motion, positions=stroll.motion.positions - stroll.motion.positions[:, :1] + [0, 0, 0.9])
    stream = XsensStream()
    assert received(mvn_packets(pinned[100:250]), stream)[-2].status == PoseStatus.UNUSABLE
    assert "pelvis" in stream.problem


def test_damaged_datagrams_never_raise_or_give_a_pose_that_is_not_finite(stroll):
    rng, packets = np.random.default_rng(0), []
    for at, data in mvn_packets(stroll.motion, types=[1, 2, 21, 22], per_datagram=12):
        damaged = np.frombuffer(data, np.uint8).copy()
        if rng.random() < 0.3:
            damaged[rng.integers(0, rng.choice([24, len(data)]), 3)] = rng.integers(0, 256, 3)
        packets.append((at, damaged[: rng.integers(len(data))].tobytes() if rng.random() < 0.05 else damaged.tobytes()))
    posed = [each for each in received(packets) if each.status == PoseStatus.OK]
    assert len(posed) > 100 and all(np.isfinite(np.hstack(each.body_pose())).all() for each in posed)


def test_random_records_never_raise_and_keep_their_stamps_in_order():
    rng, stream = np.random.default_rng(0), RecordStream(rdt.BoxSettings(1000.0, 1e-3, 1e-3), Counter())
    for step in range(1, 500):
        datagrams = [rng.bytes(rng.choice([0, 8, 35, 36, 72])) for _ in range(4)]
        if readings := stream.feed(datagrams, 10**18 + step * 10**7):
            assert (np.diff(readings.stamps) >= 0).all()
    assert stream.counts["malformed"] > 0


def test_a_box_at_7_khz_is_read_in_its_own_units_zeroed_and_seen_to_saturate():
    load, counts = np.array([10.0, -20.0, 300.0, 1.0, -2.0, 0.5]), Counter()

    def latest(box, wanted):
        for _ in range(500):
            time.sleep(0.02)
            readings = box.stream.feed(box.drain(), time.time_ns())
            if readings and np.allclose(readings.wrenches[-1], wanted, atol=1e-4, equal_nan=True):
                return True
        return False

    with NetFTSimulator(lambda at: np.tile(load, (len(at), 1)), rate=7000.0, limit=500.0) as simulator:
        box = NetFT("127.0.0.1", simulator.port, simulator.http_port, counts)
        assert latest(box, load)
        box.bias()
        assert latest(box, 0.0)
        load[2] = 900.0
        assert latest(box, np.nan) and counts["saturated"]
        box.close()
