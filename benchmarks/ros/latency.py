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

from kinodyn.sources.network import send
from kinodyn.sources.xsens.simulator import mvn_packets

LOOK_AHEAD = 5  # frames
PACKETS = list(mvn_packets(long_walk(12.0).motion))
DUE = np.array([at for at, data in PACKETS if data.startswith(b"MXTP02")])


def start_relay(graph, *, composed):
    port = free_port()
    for stages in ["0123"] if composed else "0123":
        graph.execute(sys.executable, Path(__file__).with_name("_relay.py"), port, *stages)
    for stage in range(4):
        graph.status(f"/relay_{stage}")
    return None, port


def delays(start, composed, waiting):
    """Return the ms from sending the last datagram that a wrench needs to receiving that wrench."""
    with TemporaryDirectory() as folder, Graph(Path(folder)) as graph:
        arrived = []
        graph.node.create_subscription(
            WRENCH.type, "wrench/left_foot", lambda _: arrived.append(time.monotonic()), WRENCH.qos, raw=True
        )
        port, began = start(graph, composed=composed)[1], time.monotonic() + 1.0
        Thread(target=send, args=(PACKETS, port), kwargs={"start": began}).start()
        graph.wait(lambda: len(arrived) == len(DUE))
    return 1e3 * (np.array(arrived[: len(DUE) - waiting]) - began - DUE[waiting:])[100:]


rows = []
for composed in (False, True):
    ours, empty = delays(start_nodes, composed, LOOK_AHEAD), delays(start_relay, composed, 0)
    figures = [np.percentile(each, share) for each in (ours, empty) for share in (50, 99)]
    rows.append(["one process" if composed else "separate", *figures, figures[0] / figures[2]])
table(
    "Datagram to wrench in ms, without the look-ahead",
    ["", "median", "99 %", "relay's median", "relay's 99 %", "ratio"],
    rows,
)
