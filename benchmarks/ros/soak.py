"""Five minutes of streaming, of a suit, and of markers with the web view open: lost frames and memory.

`python benchmarks/ros/soak.py markers` runs one source only.
"""

import shutil
import socket
import sys
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from _stream import start_nodes, start_suit  # isort: skip
from _common import long_walk, table
from _markers import marker_packets, marker_sender
from kinodyn_nodes.common.topics import WRENCH
from kinodyn_nodes.harness.graph import Graph, free_port
from kinodyn_nodes.nodes.player import DISCOVERY_TIME
from playwright.sync_api import sync_playwright

SECONDS = 300.0
SETTLING = 30.0  # s, after which memory should no longer grow
WINDOW = {"width": 1280, "height": 720}
DRAINING = 2.0  # s for the last frames to come through


def resident_megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    kilobytes = status.partition("VmRSS:")[2].split()[0]
    return int(kilobytes) / 1024.0


@contextmanager
def web_view(graph):
    """Start the viewer, open its page in a browser, and yield its process."""
    viewer = graph.start("web_viewer", viewer_port=free_port(socket.SOCK_STREAM))
    url = next(pair.value for pair in graph.status("/web_viewer").values if pair.key == "url")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        browser.new_page(viewport=WINDOW).goto(url)
        graph.status("/web_viewer", browsers=1)
        yield viewer
        graph.status("/web_viewer", browsers=1)
        browser.close()


def start_markers(graph):
    """Send markers from another thread. Return a function that tells whether it is done, and the number of frames."""
    send = marker_sender(graph)
    packets = marker_packets(long_walk(SECONDS).motion)
    sender = Thread(target=send, args=(packets,), kwargs={"start": time.monotonic() + DISCOVERY_TIME})
    sender.start()
    return lambda: not sender.is_alive(), len(packets)


def soak(source, *, composed, rate):
    with TemporaryDirectory() as folder, Graph(Path(folder)) as graph, ExitStack() as stack:
        wrenches = []
        graph.node.create_subscription(WRENCH.type, "wrench/left_foot", wrenches.append, WRENCH.qos, raw=True)
        port = free_port() if source == "suit" else 0
        processes = start_nodes(graph, port, composed=composed)
        if source == "suit":
            time.sleep(DISCOVERY_TIME)
            suit, frames = start_suit(graph, port, SECONDS, rate)
            is_done = partial(has_ended, suit)
        else:
            processes["web_viewer"] = stack.enter_context(web_view(graph))
            is_done, frames = start_markers(graph)

        graph.wait(lambda: len(wrenches) > SETTLING * rate)
        settled = {name: resident_megabytes(process) for name, process in processes.items()}
        graph.wait(is_done, timeout=2.0 * SECONDS)
        drained_at = time.monotonic() + DRAINING
        graph.wait(lambda: time.monotonic() > drained_at)

        table(
            f"{source} at {rate:g} Hz: {len(wrenches)} wrenches for {frames} frames",
            ["process", f"MB at {SETTLING:g} s", "at the end"],
            [[name, settled[name], resident_megabytes(process)] for name, process in processes.items()],
        )


def has_ended(process):
    return process.poll() is not None


RUNS = {"suit": [(False, 100.0), (True, 240.0)], "markers": [(False, 100.0)]}
for source in sys.argv[1:] or RUNS:
    for composed, rate in RUNS[source]:
        soak(source, composed=composed, rate=rate)
