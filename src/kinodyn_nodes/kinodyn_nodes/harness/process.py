"""A program that runs beside a test, and can be stopped as a user would stop it."""

import os
import signal
import subprocess
from pathlib import Path

PATIENCE = 120.0  # s; a node's first start compiles, and the machine may be busy


class Process(subprocess.Popen):
    """A program in a process group of its own, whose output goes to the file `log`."""

    def __init__(self, command: list[str], log: Path) -> None:
        self.log = log
        with log.open("wb") as file:
            super().__init__(command, stdout=file, stderr=subprocess.STDOUT, start_new_session=True)

    @property
    def output(self) -> str:
        """All that the program has printed."""
        return self.log.read_text()

    @property
    def has_crashed(self) -> bool:
        """Whether the program ended with a Python traceback, or could not import what it needs."""
        return self.poll() == 1 and any(words in self.output for words in ("Traceback", "nodes cannot run"))

    def interrupt(self) -> None:
        """Press Ctrl-C, which reaches the program and its children, without waiting."""
        if self.poll() is None:
            os.killpg(self.pid, signal.SIGINT)

    def stop(self) -> int:
        """Press Ctrl-C and return the exit status. A program that hangs is killed, and `TimeoutExpired` is raised."""
        self.interrupt()
        try:
            return self.wait(PATIENCE)
        except subprocess.TimeoutExpired:
            os.killpg(self.pid, signal.SIGKILL)
            raise
