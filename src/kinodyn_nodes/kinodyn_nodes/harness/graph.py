"""Starting the nodes as real processes and talking to them, for tests and benchmarks."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import rclpy
import yaml
from ament_index_python.packages import get_package_prefix
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.executors import SingleThreadedExecutor

from kinodyn_nodes.common.topics import Topic
from kinodyn_nodes.nodes.player import PAUSE

PATIENCE = 120.0  # s; a node's first start compiles, and the machine may be busy
EXECUTABLES = Path(get_package_prefix("kinodyn_nodes")) / "lib" / "kinodyn_nodes"


def free_port(kind: int = socket.SOCK_DGRAM) -> int:
    """Return a loopback port that nothing listens on."""
    with socket.socket(socket.AF_INET, kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Process(subprocess.Popen):
    """A program whose output goes to a file."""

    def __init__(self, command: list[str], log: Path) -> None:
        self.log = log
        with log.open("wb") as file:
            super().__init__(command, stdout=file, stderr=subprocess.STDOUT, start_new_session=True)

    @property
    def output(self) -> str:
        """All that it has printed."""
        return self.log.read_text()

    def stop(self) -> int:
        """Press Ctrl-C and return the exit status."""
        if self.poll() is None:
            os.killpg(self.pid, signal.SIGINT)
        try:
            return self.wait(PATIENCE)
        except subprocess.TimeoutExpired:
            os.killpg(self.pid, signal.SIGKILL)
            raise


class Graph:
    """A private ROS domain on loopback, with one node of our own in it."""

    def __init__(self, folder: Path) -> None:
        # A shell's background job ignores Ctrl-C, and the programs that we start would inherit that.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        os.environ.pop("ROS_STATIC_PEERS", None)
        os.environ.update(
            ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST",
            ROS_DOMAIN_ID=str(1 + os.getpid() % 100),
            ROS_LOG_DIR=str(folder / "log"),
        )
        self.folder = folder
        self.processes: list[Process] = []
        self.context = rclpy.Context()
        rclpy.init(args=[], context=self.context)
        self.node = rclpy.create_node("probe", context=self.context)
        self._executor = SingleThreadedExecutor(context=self.context)
        self._executor.add_node(self.node)
        self.reports = self.listen(Topic("/diagnostics", DiagnosticArray, ""))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGINT)
        for process in self.processes:
            process.stop()
        self._executor.shutdown()
        self.node.destroy_node()
        rclpy.shutdown(context=self.context)

    def execute(self, *command: object) -> Process:
        """Start any program in this domain."""
        log = self.folder / f"{len(self.processes)}-{Path(str(command[0])).name}.log"
        self.processes.append(Process([str(word) for word in command], log))
        return self.processes[-1]

    def start(self, executable: str, namespace: str = "/", **parameters: Any) -> Process:
        """Start one of the package's executables."""
        command = [EXECUTABLES / executable, "--ros-args", "-r", f"__ns:={namespace}"]
        for name, value in parameters.items():
            plain = str(value) if isinstance(value, Path) else value
            command += ["-p", f"{name}:={yaml.safe_dump([plain], default_flow_style=True, width=9999)[1:-2]}"]
        return self.execute(*command)

    def replay(self, recording: Path, namespace: str = "", **parameters: Any) -> Process:
        """Play a recording through the pipeline, once our own subscriptions have found it."""
        pipeline = self.start("pipeline", namespace or "/", recording=recording, paused=True, **parameters)
        for _ in range(2):
            self.status(f"{namespace}/cone_correction", "nothing comes")
        self.call(PAUSE, f"{namespace}/player/pause", data=False)
        return pipeline

    def listen(self, topic: Topic, name: str | None = None) -> list:
        """Return a list that fills with the topic's messages while this waits."""
        messages: list = []
        self.node.create_subscription(topic.type, name or topic.name, messages.append, topic.qos)
        return messages

    def wait(self, condition: Callable[[], Any], timeout: float = PATIENCE) -> Any:
        """Take messages until `condition` gives something true, and return that."""
        deadline = time.monotonic() + timeout
        while not (result := condition()):
            crashed = any(each.poll() == 1 and "Traceback" in each.output for each in self.processes)
            if crashed or time.monotonic() > deadline:
                logs = (f"--- {process.log.name}\n{process.output[-3000:]}" for process in self.processes)
                raise TimeoutError("\n".join(["the condition never held", *logs]))
            self._executor.spin_once(timeout_sec=0.05)
        return result

    def call(self, service: Topic, name: str | None = None, /, **request: Any) -> Any:
        """Call a service once it is there, and return its response."""
        client = self.node.create_client(service.type, name or service.name)
        self.wait(client.service_is_ready)
        future = client.call_async(service.type.Request(**request))
        self.wait(future.done)
        self.node.destroy_client(client)
        return future.result()

    def status(self, node: str, saying: str = "", **counts: object) -> DiagnosticStatus:
        """Wait for a new report of a node, such as `/player`, with these words and counts."""
        self.reports.clear()
        wanted = {(key, str(value)) for key, value in counts.items()}

        def found() -> DiagnosticStatus | None:
            for entry in (entry for report in self.reports for entry in report.status):
                values = {(each.key, each.value) for each in entry.values}
                if entry.name == node and saying in entry.message and wanted <= values:
                    return entry
            return None

        return self.wait(found)
