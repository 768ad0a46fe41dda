"""What the nodes say of themselves."""

from collections.abc import Callable
from typing import NamedTuple

from kinodyn.view.content import Notice, Tone

_SILENCE = 4.0  # s; a node reports every second
_MEMORY = 60.0  # s after which a silent node is taken to have been stopped on purpose
_MOST_NODES = 50
_GRAVEST_FIRST = (Tone.BAD, Tone.DOUBTFUL, Tone.IDLE, Tone.GOOD)


class _Report(NamedTuple):
    heard_at: float
    tone: Tone
    message: str


class Reports:
    """The latest report of each node. `clock` gives the time in s."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._by_node: dict[str, _Report] = {}

    def add(self, node: str, tone: Tone, message: str) -> None:
        """Take a report in place of that node's last."""
        if node in self._by_node or len(self._by_node) < _MOST_NODES:
            self._by_node[node] = _Report(self._clock(), tone, message)

    def clear(self) -> None:
        """Forget them all."""
        self._by_node.clear()

    def is_running(self, node: str) -> bool:
        """Tell whether a node has reported lately."""
        return node in self._by_node and self._clock() - self._by_node[node].heard_at < _SILENCE

    def notices(self) -> list[Notice]:
        """Return each thing that is said once, with all the nodes that say it, and the gravest first."""
        now = self._clock()
        self._by_node = {node: report for node, report in self._by_node.items() if now - report.heard_at < _MEMORY}
        nodes_saying: dict[tuple[Tone, str], list[str]] = {}
        for node, report in sorted(self._by_node.items()):
            saying = (report.tone, report.message) if self.is_running(node) else (Tone.BAD, "no longer heard")
            nodes_saying.setdefault(saying, []).append(node)
        notices = [Notice(tone, ", ".join(nodes), message) for (tone, message), nodes in nodes_saying.items()]
        return sorted(notices, key=lambda notice: _GRAVEST_FIRST.index(notice.tone))
