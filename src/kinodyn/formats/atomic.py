"""Writing a file so that it appears whole or not at all."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory
from zlib import crc32

from kinodyn.errors import InvalidInput


@contextmanager
def writing(path: Path, *also: type[Exception]) -> Iterator[None]:
    """Turn a failure to write, such as on a full disk, into one `InvalidInput`.

    Args:
        path: What the message names.
        also: The errors by which a library reports such a failure, if not by an `OSError`.
    """
    failures: tuple[type[Exception], ...] = (OSError, *also)
    try:
        yield
    except FileExistsError as error:
        raise InvalidInput(f"cannot write {path}: a file stands where a folder must") from error
    except failures as error:
        raise InvalidInput(f"cannot write {path}: {getattr(error, 'strerror', None) or error}") from error


@contextmanager
def atomic_path(path: Path, *also: type[Exception]) -> Iterator[Path]:
    """Yield a scratch path of the same name, which replaces `path` if the block succeeds. It fails as `writing`."""
    with writing(path, *also):
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent, prefix=f"{_prefix(path)}-") as folder:
            scratch = Path(folder) / path.name
            yield scratch
            scratch.replace(path)


def remove_scratch(paths: Iterable[Path]) -> None:
    """Clear away what killed processes left while they wrote these files, or those of the same stems."""
    prefixes = {path.parent / _prefix(path) for path in paths}
    for folder in {prefix.parent for prefix in prefixes}:
        for scratch in folder.glob(".kinodyn-*"):
            if folder / scratch.name.rpartition("-")[0] in prefixes:
                rmtree(scratch, ignore_errors=True)


def _prefix(path: Path) -> str:
    return f".kinodyn-{crc32(ascii(path.name.partition('.')[0]).encode()):08x}"
