"""Compiling hot loops with numba, and keeping the machine code on disk.

numba renews a function's cache only when that function's own file changes, although the constants
and functions of other files are compiled into it. Here each module's cache lies in a folder that is
named after a digest of all the source that the module imports, so any change takes effect.
"""

import hashlib
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba

_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(r"^from (kinodyn[\w.]*) import", re.MULTILINE)
_FAST_MATH = {"contract", "reassoc", "nsz", "arcp"}  # all but those that take its meaning from NaN


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function at its first call, or load it from the cache."""
    compile_lazily = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=_FAST_MATH)
    config: Any = numba.config
    users_folder = config.CACHE_DIR
    config.CACHE_DIR = str(_cache_folder(function.__module__))
    try:
        return compile_lazily(function)
    finally:
        config.CACHE_DIR = users_folder


@cache
def _cache_folder(module: str) -> Path:
    digest = hashlib.sha256()
    for path in sorted(_sources(Path(sys.modules[module].__file__ or ""))):
        digest.update(path.read_bytes())
    return _PACKAGE / "__pycache__" / "kernels" / f"{module}-{digest.hexdigest()[:16]}"


def _sources(start: Path) -> set[Path]:
    found: set[Path] = set()
    waiting = [start]
    while waiting:
        path = waiting.pop()
        if path not in found and path.is_file():
            found.add(path)
            for module in _IMPORT.findall(path.read_text(encoding="utf-8")):
                waiting.append(_PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py"))
    return found
