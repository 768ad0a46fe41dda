import signal
import socket
import time
from threading import Event, Thread

import numpy as np
from kinodyn_nodes.common.diagnostics import OK
from kinodyn_nodes.common.topics import POSES
from kinodyn_nodes.harness.graph import free_port

from kinodyn.formats.bag.messages import BODY, PoseSample
from kinodyn.sources.network import LOOPBACK, paced
from kinodyn.sources.xsens import mxtp
from kinodyn.sources.xsens.simulator import mvn_packets

SUIT = "127.0.0.2"
STRANGER = "127.0.0.3"


def with_idle_gloves(packets):
    for at, data in packets:
        datagram = mxtp.parse(data)
        if datagram.kind == mxtp.QUATERNION:
            rows = np.vstack([mxtp.decode_rows(datagram.kind, datagram.payload), np.zeros((40, 7))])
            header = {"counter": datagram.counter, "milliseconds": datagram.milliseconds, "fingers": 40}
            (data,) = mxtp.encode_rows(datagram.kind, rows, **header)
        yield at, data


def send_from(address, packets, port, stop):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
        sender.bind((address, 0))
        for data in paced(packets, stop):
            sender.sendto(data, (LOOPBACK, port))


def test_the_driver_keeps_to_its_sender_bears_idle_gloves_and_knows_when_poses_came_in_a_stall(graph, stroll):
    port = free_port()
    poses = graph.listen(POSES)
    driver = graph.start("xsens_driver", address=LOOPBACK, port=port, sender=SUIT, silence=30.0)
    graph.status("/xsens_driver", "Network Streamer")
    stop = Event()
    try:
        Thread(target=send_from, args=(STRANGER, mvn_packets(stroll.motion[200:], loop=True), port, stop)).start()
        graph.status("/xsens_driver", f"no poses from {SUIT}, but datagrams from {STRANGER}")
        packets = with_idle_gloves(mvn_packets(stroll.motion, loop=True))
        Thread(target=send_from, args=(SUIT, packets, port, stop)).start()
        graph.wait(lambda: len(poses) > 50)
        status = graph.status("/xsens_driver", "streaming")
        driver.send_signal(signal.SIGSTOP)
        stalled_at = time.time_ns()
        time.sleep(0.5)
        resumed_at = time.time_ns()
        driver.send_signal(signal.SIGCONT)
        graph.wait(lambda: PoseSample.from_message(poses[-1]).received > resumed_at)
    finally:
        stop.set()

    counts = {pair.key: pair.value for pair in status.values}
    assert status.level == OK and counts["sender"].startswith(SUIT) and counts["ignored_senders"].startswith(STRANGER)
    samples = [PoseSample.from_message(each) for each in poses if each.positions]
    expected = stroll.motion.positions[[each.device_counter for each in samples]]
    np.testing.assert_allclose([each.positions[:BODY] for each in samples], expected, atol=1e-5)
    assert np.isnan(samples[-1].positions[BODY:]).all()
    assert any(stalled_at + 10**8 < each.received < resumed_at for each in samples)
