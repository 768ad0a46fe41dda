"""Making sure that Pinocchio and ProxSuite come from the wheels that were installed with kinodyn.

A sourced ROS may bring its own builds of them, made for another NumPy, which crash under ours. They would be found
first: PYTHONPATH comes before an environment's packages, and LD_LIBRARY_PATH before a wheel's own libraries.
"""

import os
import sys
from pathlib import Path

_WHEELS_PREFIX = "cmeel.prefix"  # the folder that all of these wheels install into
_PACKAGES = ("pinocchio", "proxsuite", "coal", "eigenpy")

# The wheels' libraries whose names hold no version, so that any other build passes for them.
# Each needs only those before it.
_LIBRARIES = (
    "libeigenpy.so",
    "libcoal.so",
    "libpinocchio_default.so",
    "libpinocchio_collision.so",
    "libpinocchio_parsers.so",
    "libpinocchio_visualizers.so",
)


def prefer_wheels() -> None:
    """Put the wheels ahead of any other build that would hide them.

    Nothing changes where there are no wheels, as under conda, or once the program has loaded a build of its choice.
    """
    wheels = next((entry for entry in sys.path if _WHEELS_PREFIX in Path(entry).parts), None)
    if wheels is None or not sys.modules.keys().isdisjoint(_PACKAGES):
        return

    searched_before = sys.path[: sys.path.index(wheels)]
    if any(_holds(searched_before, f"{package}/__init__.py") for package in _PACKAGES):
        sys.path.insert(0, wheels)

    library_folder = Path(wheels).parents[1]
    library_path = os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    for name in _LIBRARIES:
        if _holds(library_path, name) and (library_folder / name).exists():
            _load(library_folder / name)


def _holds(folders: list[str], file: str) -> bool:
    return any(os.access(Path(folder, file), os.R_OK) for folder in folders)


def _load(library: Path) -> None:
    """Load a library by its path. The loader then no longer searches for that name."""
    import ctypes

    ctypes.CDLL(str(library))
