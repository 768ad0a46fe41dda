"""NumPy's .npy and .npz files, read without pickle, and only once their headers are within the limits."""

import math
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any, NoReturn
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.lib import format as npy

from kinodyn.errors import UnreadableFile
from kinodyn.formats import limits
from kinodyn.formats.limits import Malformed

PICKLE_ENDINGS = (".joblib", ".pickle", ".pkl", ".pt", ".pth")

LONE_ARRAY = "positions"
"""The name under which an array is listed that has none."""

MAX_ARRAYS = 10_000
MAX_NUMBERS = 4 * limits.MAX_POINTS  # in one array

_PICKLED = (
    "holds pickled objects, which are never loaded, since they can run code. Load it yourself and pass it to "
    "kinodyn.estimate, or save its plain arrays: numpy.savez('clip.npz', **results['smpl_params_global']) for "
    "GVHMR, and numpy.savez('clip.npz', **results[0]) for one of WHAM's people"
)
_PICKLE_OPENING = b"\x80"
_DAMAGE = (ValueError, EOFError, BadZipFile, zlib.error, TokenError, SyntaxError, MemoryError, RuntimeError)
_NAMES_IN_A_MESSAGE = 40


class StoredArray:
    """An array in a file. `numpy.shape` reads its header alone, and `numpy.asarray` loads it."""

    def __init__(self, open_stream: Callable[[], AbstractContextManager[IO[bytes]]]) -> None:
        self._open_stream = open_stream

    @property
    def shape(self) -> tuple[int, ...]:
        with self._open_stream() as stream:
            is_first_version = npy.read_magic(stream) == (1, 0)
            shape, _, dtype = (npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0)(stream)
        if dtype.hasobject:
            raise Malformed(f"it {_PICKLED}")
        return shape

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        shape = self.shape
        limits.check_size(frames=max(shape, default=0))
        if math.prod(shape) > MAX_NUMBERS:
            raise Malformed(f"it has an array of shape {shape}, and the limit is {MAX_NUMBERS:,} numbers; split it")
        with self._open_stream() as stream:
            return npy.read_array(stream, allow_pickle=False)


@contextmanager
def open_arrays(path: Path) -> Iterator[dict[str, StoredArray]]:
    """Yield a file's arrays by name, unread. `Malformed` becomes an error that names the file."""
    with limits.reading(path):
        with path.open("rb") as file:
            opening = file.read(len(npy.MAGIC_PREFIX))
        if opening == npy.MAGIC_PREFIX:
            yield {LONE_ARRAY: StoredArray(lambda: path.open("rb"))}
        elif opening.startswith(b"PK"):
            with _as_malformed("it"):
                archive = ZipFile(path)
            with archive:
                yield _members(archive)
        elif opening.startswith(_PICKLE_OPENING):
            raise Malformed(f"it {_PICKLED}")
        else:
            raise limits.not_this_format(path, "NumPy", "save its arrays with numpy.savez")


def refuse_pickle(path: Path) -> NoReturn:
    """Say how to hand over what a file with one of the `PICKLE_ENDINGS` holds."""
    raise UnreadableFile(f"cannot read {path}: it {_PICKLED}")


def require_no_pickle(arrays: Mapping[str, Any]) -> None:
    """Refuse a file in which `numpy.savez` has pickled something, as it does a nested dictionary."""
    for name, array in arrays.items():
        if isinstance(array, StoredArray):
            shape_of(arrays, name)


def first_name(arrays: Mapping[str, Any], *names: str) -> str:
    """Return the first of these names that is present, or refuse."""
    for name in names:
        if name in arrays:
            return name
    present = ", ".join(list(arrays)[:_NAMES_IN_A_MESSAGE]) or "nothing"
    raise Malformed(f"it has no `{'` or `'.join(names)}`; it has {present}")


def shape_of(arrays: Mapping[str, Any], name: str) -> tuple[int, ...]:
    """Return an array's shape without loading it."""
    with _as_malformed(f"its `{name}`"):
        return tuple(np.shape(arrays[name]))


def entry(arrays: Mapping[str, Any], name: str) -> np.ndarray:
    """Load an array, or convert a tensor or a list."""
    with _as_malformed(f"its `{name}`"):
        return np.asarray(arrays[name])


def numbers(arrays: Mapping[str, Any], *names: str) -> np.ndarray:
    """Return the first of these arrays as floats that the caller may change, or refuse."""
    name = first_name(arrays, *names)
    values = entry(arrays, name)
    if values.dtype.kind not in "fiu":
        raise Malformed(f"its `{name}` does not hold numbers")
    return values.astype(float, copy=not isinstance(arrays[name], StoredArray))


def _members(archive: ZipFile) -> dict[str, StoredArray]:
    members = archive.infolist()
    if any(member.filename.endswith(".pkl") for member in members):  # as torch.save writes them
        raise Malformed(f"it {_PICKLED}")
    if len(members) > MAX_ARRAYS:
        raise Malformed(f"it has {len(members):,} arrays and the limit is {MAX_ARRAYS:,}")
    size = sum(member.file_size for member in members)
    if size > limits.MAX_BYTES:
        raise Malformed(f"it unpacks to {size:,} bytes and the limit is {limits.MAX_BYTES:,}; split it")
    return {member.filename.removesuffix(".npy"): StoredArray(partial(archive.open, member)) for member in members}


@contextmanager
def _as_malformed(subject: str) -> Iterator[None]:
    """Describe a failure to read a file, or to convert a tensor, such as one on a GPU."""
    try:
        yield
    except (*_DAMAGE, TypeError) as error:
        raise Malformed(f"{subject} is cut off, damaged or no array: {error}") from error
