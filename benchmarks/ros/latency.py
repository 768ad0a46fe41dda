"""From a datagram to its wrench, paced at 100 Hz, beside an empty relay with the same hops."""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import numpy as np

from _stream import start_nodes  # isort: skip
from _common import long_walk, table
from kinodyn_nodes.common.topics import WRENCH
from kinodyn_nodes.harness.graph import Graph, free_port
from kinodyn_nodes.nodes.player import DISCOVERY_TIME

from kinodyn.sources.network import send
from kinodyn.sources.xsens.simulator import mvn_packets

LOOK_AHEAD = 5  # frames that the nodes need beyond the one that they estimate
WARM_UP = 100  # frames that are left out
RELAY_STAGES = range(4)
PACKETS = list(mvn_packets(long_walk(12.0).motion))
POSE_TIMES = np.array([due for due, data in PACKETS if data.startswith(b"MXTP02")])


def start_relay(graph, port, *, composed):
    script = Path(__file__).with_name("_relay.py")
    if composed:
        graph.execute(sys.executable, script, port, *RELAY_STAGES)
    else:
        for stage in RELAY_STAGES:
            graph.execute(sys.executable, script, port, stage)
    for stage in RELAY_STAGES:
        graph.status(f"/relay_{stage}")


def delays(start, *, composed, look_ahead):
    """Return the ms from sending the last datagram that a wrench needs to receiving that wrench."""
    with TemporaryDirectory() as folder, Graph(Path(folder)) as graph:
        arrivals = []
        graph.node.create_subscription(
            WRENCH.type, "wrench/left_foot", lambda _: arrivals.append(time.monotonic()), WRENCH.qos, raw=True
        )
        port = free_port()
        start(graph, port, composed=composed)
        began = time.monotonic() + DISCOVERY_TIME
        Thread(target=send, args=(PACKETS, port), kwargs={"start": began}).start()
        graph.wait(lambda: len(arrivals) == len(POSE_TIMES))
    sent = began + POSE_TIMES[look_ahead:]
    arrived = np.array(arrivals[: len(sent)])
    return 1e3 * (arrived - sent)[WARM_UP:]


rows = []
for composed in (False, True):
    nodes = delays(start_nodes, composed=composed, look_ahead=LOOK_AHEAD)
    relay = delays(start_relay, composed=composed, look_ahead=0)
    median, tail = np.percentile(nodes, [50, 99])
    relay_median, relay_tail = np.percentile(relay, [50, 99])
    layout = "one process" if composed else "separate"
    rows.append([layout, median, tail, relay_median, relay_tail, median / relay_median])
table(
    "Datagram to wrench in ms, without the look-ahead",
    ["", "median", "99 %", "relay's median", "relay's 99 %", "ratio"],
    rows,
)
