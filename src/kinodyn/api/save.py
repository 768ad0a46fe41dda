"""Writing a result, in the format that a file's ending names.

The table holds small functions that import a writer and return it, so that a format costs no
start-up time until it is used.
"""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from kinodyn.errors import InvalidInput
from kinodyn.formats.options import with_options
from kinodyn.result import Result

Writer = Callable[..., None]
"""Takes a `Result`, a path and keywords of its own, and writes the file whole or not at all."""


class OutputFormat(NamedTuple):
    """A kind of file that a result can be saved as.

    Attributes:
        import_writer: Returns its writer.
        needs_mass: Whether it can only hold forces in N, and not in body weights.
    """

    import_writer: Callable[[], Writer]
    needs_mass: bool = False


def _bag_writer() -> Writer:
    from kinodyn.formats.bag.recording import write_bag

    return write_bag


def _bvh_writer() -> Writer:
    from kinodyn.formats.bvh.writer import write_bvh

    return write_bvh


def _csv_writer() -> Writer:
    from kinodyn.formats.csv_result import write_csv

    return write_csv


def _html_writer() -> Writer:
    from kinodyn.report.page import write_report

    return write_report


def _mot_writer() -> Writer:
    from kinodyn.formats.opensim import write_mot

    return write_mot


def _npz_writer() -> Writer:
    from kinodyn.formats.npz_writer import write_npz

    return write_npz


def _trc_writer() -> Writer:
    from kinodyn.formats.trc.writer import write_trc

    return write_trc


WRITERS = {
    ".csv": OutputFormat(_csv_writer),
    ".bvh": OutputFormat(_bvh_writer),
    ".trc": OutputFormat(_trc_writer),
    ".html": OutputFormat(_html_writer),
    ".mcap": OutputFormat(_bag_writer, needs_mass=True),
    ".db3": OutputFormat(_bag_writer, needs_mass=True),
    ".mot": OutputFormat(_mot_writer, needs_mass=True),
    ".npz": OutputFormat(_npz_writer),
}


def write_result(result: Result, path: str | PathLike[str], **options: Any) -> None:
    """Do the work of `Result.save`."""
    path = Path(path)
    if _output_format(path).needs_mass and not result.mass_known:
        raise InvalidInput(f"cannot write {path}: its forces are in N, so give the mass, such as --mass 70")
    if result.source:
        check_output(path, result.source, **options)
    write = find_writer(path, **options)
    write(result, path)


def find_writer(path: str | PathLike[str], **options: Any) -> Writer:
    """Return the writer for a file's ending, set up with those of the options that are not None."""
    path = Path(path)
    writer = _output_format(path).import_writer()
    return with_options(writer, path.suffix, options)


def check_output(path: Path, recording: Path, **options: Any) -> None:
    """Refuse, before long work, a name that has no writer or that would replace an input."""
    find_writer(path, **options)
    if path.resolve() == recording.resolve():
        raise InvalidInput(f"cannot write {path}: that would replace an input")


def _output_format(path: Path) -> OutputFormat:
    ending = path.suffix.lower()
    if ending not in WRITERS:
        raise InvalidInput(f"cannot write {path}: its name must end in one of {', '.join(WRITERS)}")
    return WRITERS[ending]
