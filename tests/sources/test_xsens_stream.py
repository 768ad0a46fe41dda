"""What real set-ups of MVN do to the stream: idle gloves, skipped counters, and a second sender."""

import socket
import time

import numpy as np
import pytest

import kinodyn
from kinodyn.formats.bag.messages import BODY, WORLD, PoseStatus
from kinodyn.formats.bag.storage import BAG, BagWriter, serialize
from kinodyn.sources.network import LOOPBACK, Network
from kinodyn.sources.receiver import Receiver, Sender
from kinodyn.sources.xsens import mxtp
from kinodyn.sources.xsens.health import describe_flow, describe_stream, describe_trouble, explain_silence
from kinodyn.sources.xsens.simulator import mvn_packets
from kinodyn.sources.xsens.stream import XsensStream

START = 10**18  # ns
ANNA = Sender("127.0.0.2", 5000)
BEN = Sender("127.0.0.3", 5000)


def feed(stream, packets):
    """Feed packets, each with its time and perhaps its sender. Return the samples and the last arrival."""
    samples = []
    for at, data, *sender in sorted(packets, key=lambda packet: packet[0]):
        now = START + round(1e9 * at)
        samples += stream.feed(data, now, *sender)
    return samples, now


def sent_by(sender, motion, delay=0.0, **options):
    return [(at + delay, data, sender) for at, data in mvn_packets(motion, **options)]


def with_a_prop_and_idle_gloves(packets, idle):
    """The prop lies in the pelvis, and every number of the 40 finger segments is `idle`."""
    for at, data in packets:
        datagram = mxtp.parse(data)
        if datagram.kind in mxtp.FLOATS:
            body = mxtp.decode_rows(datagram.kind, datagram.payload)
            rows = np.vstack([body, body[0], np.full((40, body.shape[1]), idle)])
            header = {"counter": datagram.counter, "milliseconds": datagram.milliseconds, "props": 1, "fingers": 40}
            (data,) = mxtp.encode_rows(datagram.kind, rows, **header)
        yield at, data


@pytest.mark.parametrize("idle", [0.0, np.nan, np.inf])
@pytest.mark.parametrize("types", [[1], [2], [21, 22]])
def test_fingers_that_are_not_tracked_are_unknown_and_leave_the_body_alone(stroll, tmp_path, types, idle):
    motion = stroll.motion[100:140]
    samples, _ = feed(XsensStream(), with_a_prop_and_idle_gloves(mvn_packets(motion, types=types), idle))
    assert {(each.status, each.props, each.fingers) for each in samples} == {(PoseStatus.OK, 1, 40)}
    last = samples[-1]
    np.testing.assert_array_equal(last.positions[BODY], last.positions[0])
    for rows in (last.positions, last.orientations, last.linear, last.angular):
        assert np.isfinite(rows[: BODY + 1]).all() and np.isnan(rows[BODY + 1 :]).all()

    writer = BagWriter(tmp_path / "bag")
    for sample in samples:
        message = BAG.poses(sample, WORLD)
        writer.write("/segment_poses", message.__msgtype__, sample.stamp, serialize(message))
    writer.close()
    np.testing.assert_allclose(kinodyn.read_motion(tmp_path / "bag").positions, motion.positions, atol=1e-5)


def counted_by(steps, motion):
    """Send a motion of 100 Hz with these steps of the counter."""
    counters = set(np.cumsum(steps).tolist())
    return [(at, data) for at, data in mvn_packets(motion) if mxtp.parse(data).counter in counters]


@pytest.mark.parametrize(
    ("steps", "share"),
    [([2] * 200, "50%"), ([2, 3, 2, 3, 2] * 40, "42%"), ([3, 2, 4, 1, 2, 3, 2, 4, 2, 5] * 11 + [10] + [3] * 9, "35%")],
)
def test_counters_that_mvn_leaves_out_are_no_fault(stroll, steps, share):
    stream = XsensStream()
    _, now = feed(stream, counted_by(steps, stroll.motion))
    assert describe_trouble(stream, stream.counts, now) is None and stream.counts["skipped"] > 100
    assert share in describe_flow(stream) and "Stream rate" in describe_flow(stream)


@pytest.mark.parametrize("steps", [[1] * 400, [2, 3] * 100])
@pytest.mark.parametrize("loss", [0.08, 0.25])
def test_what_the_network_loses_of_a_steady_stream_is_a_fault(stroll, steps, loss):
    stream = XsensStream()
    _, now = feed(stream, Network(loss=loss).carry(counted_by(steps, stroll.motion)))
    trouble = describe_trouble(stream, stream.counts, now) or ""
    too_uneven_to_tell = steps[0] > 1 and loss > 0.15
    assert "check the network" in describe_flow(stream) if too_uneven_to_tell else " lost" in trouble


def test_a_gap_that_costs_forces_is_a_fault_in_any_stream(stroll):
    stream = XsensStream()
    _, now = feed(stream, counted_by([1, 4, 2, 3] * 10 + [30] + [1, 4, 2, 3] * 10, stroll.motion))
    assert describe_trouble(stream, stream.counts, now).endswith(": 1 gaps")


@pytest.mark.parametrize(("wanted", "first_frame"), [(None, 0), (Sender(BEN.address), 200), (BEN, 200)])
def test_a_stream_keeps_to_one_computer_and_names_the_other(stroll, wanted, first_frame):
    stream = XsensStream(sender=wanted)
    samples, now = feed(stream, sent_by(ANNA, stroll.motion[:100]) + sent_by(BEN, stroll.motion[200:300], 0.001))
    expected = stroll.motion.positions[first_frame : first_frame + 100]
    np.testing.assert_allclose([each.positions for each in samples], expected, atol=1e-5)
    assert stream.counts["other_senders"] >= 100
    assert describe_stream(stream, now)["ignored_senders"] == str(ANNA if wanted else BEN)
    trouble = describe_trouble(stream, stream.counts, now)
    assert trouble is None if wanted else ANNA.address in trouble and BEN.address in trouble


def test_after_a_silence_another_computer_may_send_unless_one_was_named(stroll):
    for wanted, count in ((None, 50), (ANNA, 0)):
        stream = XsensStream(sender=wanted)
        feed(stream, sent_by(ANNA, stroll.motion[:50]))
        stream.end()
        samples, now = feed(stream, sent_by(BEN, stroll.motion[:50], delay=2.0))
        assert len(samples) == count
    assert f"no poses from {ANNA}, but datagrams from {BEN}" in explain_silence(stream, stream.counts, mxtp.PORT, now)


def test_two_programs_on_one_computer_are_named_but_not_one_that_has_two_ports(stroll):
    other_port = ANNA._replace(port=5001)
    motion = stroll.motion[:50]
    stream = XsensStream()
    _, now = feed(stream, sent_by(ANNA, motion) + sent_by(other_port, motion, 0.001))
    assert f"{ANNA}, {other_port} are mixed" in describe_trouble(stream, stream.counts, now)

    stream = XsensStream()
    _, now = feed(stream, sent_by(ANNA, motion, types=[21]) + sent_by(other_port, motion, 0.001, types=[22]))
    assert stream.senders.mixed(now) == []


def test_a_sender_is_an_address_or_a_name_with_or_without_a_port():
    assert Sender.from_text(" 127.0.0.2:5000 ") == ANNA and Sender.from_text("localhost") == Sender(LOOPBACK)
    for text in ("127.0.0", "127.0.0.256", "127.0.0.1:", "127.0.0.1:70000", "::1"):
        with pytest.raises(kinodyn.InvalidInput, match="give the IPv4 address"):
            Sender.from_text(text)


def test_a_datagram_that_is_read_late_tells_when_it_came_and_from_whom():
    receiver = Receiver(LOOPBACK, 0)
    assert receiver.receive(timeout=0.05) is None
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
        sender.bind((ANNA.address, 0))
        sent_at = time.time_ns()
        sender.sendto(b"pose", (LOOPBACK, receiver.port))
        time.sleep(0.2)
        read_at = time.time_ns()
        arrival = receiver.receive(timeout=10.0)
        assert (arrival.data, arrival.sender) == (b"pose", sender.getsockname())
    receiver.close()
    assert sent_at - 1000 <= arrival.received < read_at


def test_a_bag_of_an_uneven_stream_lacks_no_pose(stroll, tmp_path):
    samples, _ = feed(XsensStream(), counted_by([2, 2, 4, 1, 2, 3, 2, 4, 2, 5] * 14, stroll.motion))
    writer = BagWriter(tmp_path / "bag")
    for sample in samples:
        message = BAG.poses(sample, WORLD)
        writer.write("/segment_poses", message.__msgtype__, sample.stamp, serialize(message))
    writer.close()
    assert len(kinodyn.read_motion(tmp_path / "bag")) == len(samples)
