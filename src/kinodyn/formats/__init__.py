"""One module per file format, and the tables that pick one by a file's ending.

The tables hold "module:function" names, so that a format costs no start-up time until it is used.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from inspect import signature
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from kinodyn.errors import InvalidInput, UnreadableFile

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from kinodyn.motion.markers.markers import Markers
    from kinodyn.motion.motion import Motion
    from kinodyn.result import Result

MARKER_READERS = {".c3d": "c3d.reader:read_c3d", ".trc": "trc.reader:read_trc"}
"""Each takes a path and returns `Markers`."""

READERS = {
    ".bvh": "bvh.reader:read_bvh",
    ".db3": "bag.recording:read_bag",
    ".mcap": "bag.recording:read_bag",
    ".mvnx": "mvnx.reader:read_mvnx",
    ".npy": "clip:read_clip",
    ".npz": "clip:read_clip",
}
"""Each takes a path and returns a `Motion`. It is given `height` and `up_axis` if it has such keywords."""

WRITERS = {
    ".csv": "csv_result:write_csv",
    ".bvh": "bvh.writer:write_bvh",
    ".trc": "trc.writer:write_trc",
    ".html": "kinodyn.report.page:write_report",
    ".mcap": "bag.recording:write_bag",
    ".db3": "bag.recording:write_bag",
    ".mot": "opensim:write_mot",
    ".npz": "npz_writer:write_npz",
}
"""Each takes a `Result` and a path, and writes atomically."""


def read_motion(
    path: "str | PathLike[str] | ArrayLike | Mapping[str, Any]",
    *,
    height: float | None = None,
    marker_map: Mapping[str, str] | str | PathLike[str] | None = None,
    up_axis: str | None = None,
    **options: Any,
) -> "Motion":
    """Read a recording, in the format that its ending names.

    Args:
        path: The file, or a clip in memory: what an .npy or .npz would hold.
        height: The person's, in m. It sets the scale of a file that has no unit.
        marker_map: For a marker file, from its labels to standard ones, or a YAML file of such pairs.
        up_axis: The file's axis that points up, such as "y" or "-z"; found from the motion by default.
        options: Keywords that only some formats' readers take. Those that are None are left out.
    """
    from kinodyn.body.skeleton import Skeleton
    from kinodyn.formats.limits import check_file
    from kinodyn.motion.axes import TO_Z_UP

    if height is not None:
        Skeleton.from_height(height)  # refuses one that is not in metres
    if up_axis is not None and (up_axis := up_axis.lower().removeprefix("+")) not in TO_Z_UP:
        raise InvalidInput(f"the up axis is {up_axis!r}; give one of {', '.join(TO_Z_UP)}")
    if not isinstance(path, str | PathLike):
        return _with_options(_load(READERS[".npz"]), Path("clip.npz"), options)(path, up_axis=up_axis)
    path = Path(path)
    ending = ".db3" if is_bag(path) else path.suffix.lower()
    if ending in MARKER_READERS:
        from kinodyn.motion.markers.fit import fit_markers

        if marker_map is not None and not isinstance(marker_map, Mapping):
            marker_map = _load("marker_map:read_marker_map")(Path(marker_map))
        markers = _with_options(_load(MARKER_READERS[ending]), path, options)(path)
        motion = fit_markers(markers, marker_map=marker_map, up_axis=up_axis)
        return replace(motion, notes=(*markers.notes, *motion.notes))
    if ending not in READERS:
        check_file(path)
        endings = ", ".join(sorted({*MARKER_READERS, *READERS}))
        raise UnreadableFile(f"{path} is in no known format; a recording's name ends in one of {endings}")
    reader = _load(READERS[ending])
    hints = {"height": height, "up_axis": up_axis}
    options |= {name: hints[name] for name in signature(reader).parameters if name in hints}
    return _with_options(reader, path, options)(path)


def is_bag(path: Path) -> bool:
    """Tell by its name or its metadata whether a path is a ROS 2 bag."""
    return (
        path.suffix.lower() in (".db3", ".mcap") or path.name == "metadata.yaml" or (path / "metadata.yaml").is_file()
    )


def read_markers(path: Path) -> "Markers":
    """Read a file whose ending is in `MARKER_READERS`."""
    return _load(MARKER_READERS[path.suffix.lower()])(path)


def find_writer(path: str | PathLike[str], **options: Any) -> Callable[["Result", Path], None]:
    """Return the writer for a file's ending, set up with those of the options that are not None."""
    path = Path(path)
    if path.suffix.lower() not in WRITERS:
        raise InvalidInput(f"cannot write {path}: its name must end in one of {', '.join(WRITERS)}")
    return _with_options(_load(WRITERS[path.suffix.lower()]), path, options)


def check_output(path: Path, recording: Path, **options: Any) -> None:
    """Refuse, before long work, a name that has no writer or that would replace an input."""
    find_writer(path, **options)
    if path.resolve() == recording.resolve():
        raise InvalidInput(f"cannot write {path}: that would replace an input")


def write_result(result: "Result", path: str | PathLike[str], **options: Any) -> None:
    """Write a result in the format that the ending of `path` names."""
    if not result.mass_known and Path(path).suffix.lower() in (".db3", ".mcap", ".mot"):
        raise InvalidInput(f"cannot write {path}: its forces are in N, so give the mass, such as --mass 70")
    if result.source:
        check_output(Path(path), result.source, **options)
    find_writer(path, **options)(result, Path(path))


def _with_options(function: Callable[..., Any], path: Path, options: Mapping[str, Any]) -> Any:
    given = {name: value for name, value in options.items() if value is not None}
    if strange := [name for name in given if name not in signature(function).parameters]:
        raise InvalidInput(f"the option {strange[0]!r} does not apply to {path.suffix} files")
    return partial(function, **given)


def _load(name: str) -> Any:
    return resolve_name(name if name.startswith("kinodyn.") else f"{__name__}.{name}")
