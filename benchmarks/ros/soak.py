"""Five minutes of streaming: lost frames and memory."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from _stream import start_nodes, start_suit  # isort: skip
from _common import table
from kinodyn_nodes.common.topics import WRENCH
from kinodyn_nodes.harness.graph import Graph

SECONDS = 300.0


def megabytes(processes):
    return [
        int(Path(f"/proc/{each.pid}/status").read_text().split("VmRSS:")[1].split()[0]) / 1024.0
        for each in processes.values()
    ]


def soak(composed, rate):
    with TemporaryDirectory() as folder, Graph(Path(folder)) as graph:
        arrived = []
        graph.node.create_subscription(WRENCH.type, "wrench/left_foot", arrived.append, WRENCH.qos, raw=True)
        processes, port = start_nodes(graph, composed=composed)
        suit, frames = start_suit(graph, port, SECONDS, rate)
        graph.wait(lambda: len(arrived) > 30.0 * rate)
        early = megabytes(processes)
        graph.wait(lambda: suit.poll() is not None, 2.0 * SECONDS)
        ended = time.monotonic()
        graph.wait(lambda: time.monotonic() > ended + 2.0)
        rows = zip(processes, early, megabytes(processes), strict=True)
        table(
            f"{rate:g} Hz: {len(arrived)} wrenches for {frames} frames", ["process", "MB at 30 s", "at the end"], rows
        )


soak(False, 100.0)
soak(True, 240.0)
