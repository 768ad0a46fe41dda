"""From a suit or from 50 markers to the wrench, paced at 100 Hz, beside an empty relay with the same hops."""

import sys
import time
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import numpy as np

from _stream import start_nodes  # isort: skip
from _common import long_walk, table
from _markers import marker_packets, marker_sender
from kinodyn_nodes.common.topics import WRENCH
from kinodyn_nodes.harness.graph import Graph, free_port
from kinodyn_nodes.nodes.player import DISCOVERY_TIME

from kinodyn.sources.network import send
from kinodyn.sources.xsens.simulator import mvn_packets

LOOK_AHEAD = 5  # frames that the nodes need beyond the one that they estimate
WARM_UP = 300  # frames that are left out
RELAY_STAGES = range(4)
WALK = long_walk(15.0).motion
DATAGRAMS = list(mvn_packets(WALK))
MARKERS = marker_packets(WALK)
FRAME_TIMES = WALK.time - WALK.time[0]


def start_relay(graph, port, *, composed):
    script = Path(__file__).with_name("_relay.py")
    if composed:
        graph.execute(sys.executable, script, port, *RELAY_STAGES)
    else:
        for stage in RELAY_STAGES:
            graph.execute(sys.executable, script, port, stage)
    for stage in RELAY_STAGES:
        graph.status(f"/relay_{stage}")


def delays(start, source, *, composed, look_ahead):
    """Return the ms from sending the last frame that a wrench needs to receiving that wrench."""
    with TemporaryDirectory() as folder, Graph(Path(folder)) as graph:
        arrivals = []
        graph.node.create_subscription(
            WRENCH.type, "wrench/left_foot", lambda _: arrivals.append(time.monotonic()), WRENCH.qos, raw=True
        )
        port = free_port() if source == "suit" else 0
        play = partial(send, DATAGRAMS, port) if port else partial(marker_sender(graph), MARKERS)
        start(graph, port, composed=composed)
        began = time.monotonic() + DISCOVERY_TIME
        Thread(target=play, kwargs={"start": began}).start()
        graph.wait(lambda: len(arrivals) == len(FRAME_TIMES))
    sent = began + FRAME_TIMES[look_ahead:]
    arrived = np.array(arrivals[: len(sent)])
    return 1e3 * (arrived - sent)[WARM_UP:]


rows = []
for source, composed in product(("suit", "markers"), (False, True)):
    nodes = delays(start_nodes, source, composed=composed, look_ahead=LOOK_AHEAD)
    relay = delays(start_relay, source, composed=composed, look_ahead=0)
    median, tail = np.percentile(nodes, [50, 99])
    relay_median, relay_tail = np.percentile(relay, [50, 99])
    layout = "one process" if composed else "separate"
    rows.append([source, layout, median, tail, relay_median, relay_tail, median / relay_median])
table(
    "Frame to wrench in ms, without the look-ahead",
    ["source", "layout", "median", "99 %", "relay's median", "relay's 99 %", "ratio"],
    rows,
)
