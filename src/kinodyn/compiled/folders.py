"""Where compiled kernels are kept, and when they are thrown away.

numba stores machine code as pickles, which run as they load. So no folder is used that a stranger
could write to.
"""

import grp
import os
import pwd
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numba

KEPT_VERSIONS = 4
"""How many versions of a kernel are kept, so that branches and environments can take turns."""

_LONGEST_DISUSE = 30 * 24 * 3600.0  # s, after which a version is taken to be of a kernel that is gone
_PACKAGE = Path(__file__).resolve().parents[1]
_ROOT_USER = 0
_OTHERS_MAY_READ = 0o755
_PRIVATE = 0o700


class CacheFolders(NamedTuple):
    """The folders that kernels are loaded from, in order, and the one that they are saved to, if any."""

    readable: list[Path]
    writable: Path | None


@cache
def cache_folders() -> CacheFolders:
    """Take the first folder that is safe and writable: in NUMBA_CACHE_DIR, the package, or the user's cache.

    Safe folders that come before it are still read, so a read-only install can bring its own kernels.
    """
    readable = []
    for folder in _candidates():
        with suppress(OSError):
            make_folder(folder, _OTHERS_MAY_READ if folder.is_relative_to(_PACKAGE) else _PRIVATE)
            if _is_safe(folder):
                readable.append(folder)
                if os.access(folder, os.W_OK):
                    return CacheFolders(readable, writable=folder)
    return CacheFolders(readable, writable=None)


def make_folder(folder: Path, mode: int = _OTHERS_MAY_READ) -> None:
    """Make a folder and its parents. Unlike `Path.mkdir`, this gives the parents the same mode."""
    if not folder.is_dir():
        make_folder(folder.parent, mode)
        folder.mkdir(mode, exist_ok=True)


def mark_as_used(version: Path) -> None:
    """Date the folder of a kernel's version, which keeps it from `remove_stale`."""
    with suppress(OSError):
        os.utime(version)


def remove_stale(cache_folder: Path) -> None:
    """Keep of each kernel the versions that were used last, unless that was long ago."""
    cutoff = time.time() - _LONGEST_DISUSE
    for kernel_folder in cache_folder.glob("*"):
        with suppress(OSError):  # another process may be clearing up too
            last_use = {version: version.stat().st_mtime for version in kernel_folder.iterdir()}
            latest_first = sorted(last_use, key=last_use.__getitem__, reverse=True)
            kept = [version for version in latest_first[:KEPT_VERSIONS] if last_use[version] > cutoff]
            for version in last_use.keys() - kept:
                shutil.rmtree(version)
            if last_use and not kept:
                kernel_folder.rmdir()


def _candidates() -> Iterator[Path]:
    chosen_by_user = getattr(numba.config, "CACHE_DIR", "")
    if chosen_by_user:
        yield Path(chosen_by_user, "kinodyn-kernels").resolve()
    yield (_PACKAGE / "__pycache__" / "kernels").resolve()
    with suppress(RuntimeError):  # a container's user may have no home
        user_cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        yield Path(user_cache, "kinodyn", "kernels").resolve()


def _is_safe(folder: Path) -> bool:
    """Tell whether nobody can alter or replace a folder but those who could alter the library itself."""
    trusted_users = {os.geteuid(), _ROOT_USER, _PACKAGE.stat().st_uid}
    for path in (folder, *folder.parents):
        if _PACKAGE.is_relative_to(path) and path != folder:
            break  # from here up, the library is as exposed as the folder
        guards_its_entries = path != folder and path.stat().st_mode & stat.S_ISVTX  # as /tmp does
        if path.stat().st_uid not in trusted_users or (_others_can_write(path) and not guards_its_entries):
            return False
    return True


def _others_can_write(path: Path) -> bool:
    status = path.stat()
    if status.st_mode & stat.S_IWOTH:
        return True
    return bool(status.st_mode & stat.S_IWGRP) and not _is_personal_group(status.st_gid, status.st_uid)


def _is_personal_group(group_id: int, user_id: int) -> bool:
    """Tell whether a group is one user's own. Ubuntu gives each user one, and lets it write to their folders."""
    try:
        group = grp.getgrgid(group_id)
        user_name = pwd.getpwuid(user_id).pw_name
    except KeyError:
        return False
    return group.gr_name == user_name and set(group.gr_mem) <= {user_name}
