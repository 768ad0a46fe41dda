"""A private ROS domain, in which the nodes are started and talked to through real topics."""

import os
import signal
import socket
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import rclpy
import yaml
from ament_index_python.packages import get_package_prefix
from diagnostic_msgs.msg import DiagnosticStatus
from rcl_interfaces.msg import SetParametersResult
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter

from kinodyn_nodes.common.topics import DIAGNOSTICS, Topic
from kinodyn_nodes.harness.process import PATIENCE, Process
from kinodyn_nodes.nodes.player import PAUSE

EXECUTABLES = Path(get_package_prefix("kinodyn_nodes")) / "lib" / "kinodyn_nodes"

_DOMAINS = 100  # higher ids use ports that Linux hands out to other programs
_CONDITION_CHECK_PERIOD = 0.05  # s
_LOG_TAIL = 3000  # characters of each program's output that a failure shows


def free_port(kind: int = socket.SOCK_DGRAM) -> int:
    """Return a loopback port that nothing listens on."""
    with socket.socket(socket.AF_INET, kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Graph:
    """A private ROS domain on loopback. As a context manager, it stops whatever was started in it.

    Args:
        folder: Where the programs' logs go.
        defaults: Parameters for every executable, unless `start` is given others.

    Attributes:
        folder: Where the programs' logs go.
        node: Our own node in the domain. It takes messages only during `wait`.
        reports: The messages that came on `/diagnostics`.
    """

    def __init__(self, folder: Path, **defaults: Any) -> None:
        # A shell's background job ignores Ctrl-C, and the programs that we start would inherit that.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        os.environ.pop("ROS_STATIC_PEERS", None)
        os.environ.update(
            ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST",
            ROS_DOMAIN_ID=str(1 + os.getpid() % _DOMAINS),
            ROS_LOG_DIR=str(folder / "log"),
        )
        self.folder = folder
        self.defaults = defaults
        self.processes: list[Process] = []
        self.context = rclpy.Context()
        rclpy.init(args=[], context=self.context)
        self.node = rclpy.create_node("probe", context=self.context)
        self._executor = SingleThreadedExecutor(context=self.context)
        self._executor.add_node(self.node)
        self.reports = self.listen(DIAGNOSTICS._replace(depth=1000))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes:
            process.interrupt()
        for process in self.processes:
            process.stop()
        self._executor.shutdown()
        self.node.destroy_node()
        rclpy.shutdown(context=self.context)

    def execute(self, *command: object) -> Process:
        """Start any program in this domain."""
        words = [str(word) for word in command]
        program = Path(words[0]).name
        process = Process(words, log=self.folder / f"{len(self.processes)}-{program}.log")
        self.processes.append(process)
        return process

    def start(self, executable: str, namespace: str = "/", **parameters: Any) -> Process:
        """Start one of the package's executables, with keywords as its ROS parameters."""
        command = [EXECUTABLES / executable, "--ros-args", "-r", f"__ns:={namespace}"]
        for name, value in (self.defaults | parameters).items():
            command += ["-p", f"{name}:={_as_yaml(value)}"]
        return self.execute(*command)

    def replay(self, recording: Path, namespace: str = "", **parameters: Any) -> Process:
        """Play a recording through the pipeline, once our own subscriptions have found it."""
        pipeline = self.start("pipeline", namespace or "/", recording=recording, paused=True, **parameters)
        # A second passes between two reports of the last stage, which leaves time for discovery.
        for _ in range(2):
            self.status(f"{namespace}/cone_correction", "nothing comes")
        self.call(PAUSE, f"{namespace}/player/pause", data=False)
        return pipeline

    def listen(self, topic: Topic, name: str | None = None) -> list:
        """Return a list that fills with the topic's messages during `wait`."""
        messages: list = []
        self.node.create_subscription(topic.type, name or topic.name, messages.append, topic.qos)
        return messages

    def wait(self, condition: Callable[[], Any], timeout: float = PATIENCE) -> Any:
        """Take messages until `condition` gives something true, and return that.

        Raises:
            TimeoutError: `timeout` s passed, or a program crashed. The message has every program's last output.
        """
        deadline = time.monotonic() + timeout
        while True:
            result = condition()
            if result:
                return result
            if time.monotonic() > deadline or any(process.has_crashed for process in self.processes):
                logs = [f"--- {process.log.name}\n{process.output[-_LOG_TAIL:]}" for process in self.processes]
                raise TimeoutError("\n".join(["the condition never held", *logs]))
            self._executor.spin_once(timeout_sec=_CONDITION_CHECK_PERIOD)

    def call(self, service: Topic, name: str | None = None, /, **request: Any) -> Any:
        """Call a service once it is there, and return its response."""
        client = self.node.create_client(service.type, name or service.name)
        self.wait(client.service_is_ready)
        future = client.call_async(service.type.Request(**request))
        self.wait(future.done)
        self.node.destroy_client(client)
        return future.result()

    def set_parameters(self, node: str, **values: Any) -> SetParametersResult:
        """Set some parameters of a node, such as `/session`, all or none."""
        service = Topic(f"{node}/set_parameters_atomically", SetParametersAtomically, description="")
        parameters = [Parameter(name, value=value).to_parameter_msg() for name, value in values.items()]
        return self.call(service, parameters=parameters).result

    def status(self, node: str, saying: str = "", **counts: object) -> DiagnosticStatus:
        """Wait for a new report of a node, such as `/player`, with these words and counts."""
        self.reports.clear()
        wanted = {(key, str(value)) for key, value in counts.items()}

        def matching_status() -> DiagnosticStatus | None:
            for report in self.reports:
                for status in report.status:
                    reported = {(pair.key, pair.value) for pair in status.values}
                    if status.name == node and saying in status.message and wanted <= reported:
                        return status
            return None

        return self.wait(matching_status)


def _as_yaml(value: Any) -> str:
    """Write a parameter's value on one line, as the command line of ROS takes it."""
    if isinstance(value, Path):
        value = str(value)
    # PyYAML ends a lone scalar with a document marker, so the value is written inside a list.
    as_list = yaml.safe_dump([value], default_flow_style=True, width=float("inf"))
    return as_list.strip().removeprefix("[").removesuffix("]")
