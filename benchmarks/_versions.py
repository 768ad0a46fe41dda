"""Versions of the library that answer the same requests in turn, so that the machine's load slows them alike."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from _common import ONE_THREAD, one_core

import kinodyn

SERVE = "--serve"
TODAY = Path(kinodyn.__file__).parents[1]


class Version:
    """The library of one source folder, in a process of its own, which runs `script` with the argument `SERVE`."""

    def __init__(self, script: str, source: str | Path) -> None:
        if not Path(source, "kinodyn/__init__.py").is_file():  # the installed version would stand in, unnoticed
            sys.exit(f"{source} holds no package kinodyn; name the folder src of a version")
        environment = os.environ | ONE_THREAD | {"PYTHONPATH": str(source)}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._process = subprocess.Popen([sys.executable, script, SERVE], env=environment, **pipes)

    def ask(self, **request: Any) -> Any:
        """Return what the function that the script serves gives for these keywords."""
        print(json.dumps(request), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())


def serve(answer: Callable[..., Any]) -> None:
    """Call a function for each line of standard input, which holds its keywords, and print what it returns."""
    with one_core():
        for line in sys.stdin:
            print(json.dumps(answer(**json.loads(line))), flush=True)
