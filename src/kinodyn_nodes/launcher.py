"""The text of every executable of this package; `setup.py` adds a line that calls `start`.

A node needs the kinodyn library, which lives in an environment of its own, whatever Python ran colcon. So an
executable first changes to that environment's Python. If something is missing there, it says what to run.
Until then it can use only the standard library.
"""

import os
import shlex
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NoReturn

_INSTALLED_ROS = Path("/opt/ros/jazzy/setup.bash")
_EXTENSION_OF_RCLPY = "rclpy._rclpy_pybind11"  # only the version of Python that it was built for finds it
_STATUS_AFTER_CTRL_C = 130


def start(module: str, *, python: str, checkout: str) -> None:
    """Run the `main` of a module under the interpreter `python`. `checkout` is the folder of the Makefile."""
    try:
        _change_to(python, Path(checkout))
        _import("kinodyn_nodes.nodes", _source_workspace())
        check(checkout)
        main = _import(module, _install_library(Path(checkout))).main
    except KeyboardInterrupt:  # a launch that ends early interrupts the nodes that are still loading
        sys.exit(_STATUS_AFTER_CTRL_C)
    sys.exit(main())


def check(checkout: str, library_module: str = "kinodyn.errors") -> None:
    """Exit with one sentence unless this Python can load both ROS and a module of the library."""
    folder = Path(checkout)
    _import(library_module, _install_library(folder))
    try:
        import_module("rclpy")
    except ImportError as error:
        if isinstance(error, ModuleNotFoundError) and error.name == _EXTENSION_OF_RCLPY:
            cause = f"ROS was built for another Python than {sys.version_info.major}.{sys.version_info.minor}"
            _stop(cause, _replace_environment(folder))
        _stop(_first_line(error), _source_ros(folder))


def _change_to(python: str, checkout: Path) -> None:
    """Start this program again under `python`, as the same process, unless it already runs there."""
    if sys.executable == python:
        return
    try:
        os.execv(python, [python, *sys.argv])
    except OSError as error:
        _stop(f"{python}: {error.strerror}", _install_library(checkout))


def _import(module: str, remedy: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        _stop(_first_line(error), remedy)


def _stop(cause: str, remedy: str) -> NoReturn:
    sys.exit(f"error: kinodyn's nodes cannot run ({cause}); {remedy}.")


def _first_line(error: ImportError) -> str:
    return str(error).strip().partition("\n")[0]


def _install_library(checkout: Path) -> str:
    return f"run `make -C {_quoted(checkout)} environment`, then build again"


def _replace_environment(checkout: Path) -> str:
    return f"run `rm -rf {_quoted(checkout / '.venv')} && make -C {_quoted(checkout)} environment`, then build again"


def _source_ros(checkout: Path) -> str:
    wheels = checkout / ".venv" / "local_setup.bash"
    return f"run `source {_quoted(wheels if wheels.exists() else _INSTALLED_ROS)}`, then build again"


def _source_workspace() -> str:
    candidates = (folder / "setup.bash" for folder in Path(sys.argv[0]).absolute().parents)
    script = next(filter(Path.exists, candidates), Path("install/setup.bash"))
    return f"run `source {_quoted(script)}`"


def _quoted(path: Path) -> str:
    return shlex.quote(str(path))
