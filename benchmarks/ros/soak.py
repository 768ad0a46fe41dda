"""Five minutes of streaming: lost frames and memory."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from _stream import start_nodes, start_suit  # isort: skip
from _common import table
from kinodyn_nodes.common.topics import WRENCH
from kinodyn_nodes.harness.graph import Graph, free_port
from kinodyn_nodes.nodes.player import DISCOVERY_TIME

SECONDS = 300.0
SETTLING = 30.0  # s, after which memory should no longer grow
DRAINING = 2.0  # s for the last frames to come through


def resident_megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    kilobytes = status.partition("VmRSS:")[2].split()[0]
    return int(kilobytes) / 1024.0


def soak(*, composed, rate):
    with TemporaryDirectory() as folder, Graph(Path(folder)) as graph:
        wrenches = []
        graph.node.create_subscription(WRENCH.type, "wrench/left_foot", wrenches.append, WRENCH.qos, raw=True)
        port = free_port()
        processes = start_nodes(graph, port, composed=composed)
        time.sleep(DISCOVERY_TIME)
        suit, frames = start_suit(graph, port, SECONDS, rate)

        graph.wait(lambda: len(wrenches) > SETTLING * rate)
        settled = {name: resident_megabytes(process) for name, process in processes.items()}
        graph.wait(lambda: suit.poll() is not None, timeout=2.0 * SECONDS)
        drained_at = time.monotonic() + DRAINING
        graph.wait(lambda: time.monotonic() > drained_at)

        table(
            f"{rate:g} Hz: {len(wrenches)} wrenches for {frames} frames",
            ["process", f"MB at {SETTLING:g} s", "at the end"],
            [[name, settled[name], resident_megabytes(process)] for name, process in processes.items()],
        )


soak(composed=False, rate=100.0)
soak(composed=True, rate=240.0)
