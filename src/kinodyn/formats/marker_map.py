"""A user's own names for markers, as a YAML file of `label: landmark` lines."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path

import yaml

from kinodyn.errors import InvalidInput
from kinodyn.settings import read_settings


def marker_map_of(given: Mapping[str, str] | str | PathLike[str] | None) -> Mapping[str, str] | None:
    """Read a marker map if it is given as a path."""
    return given if given is None or isinstance(given, Mapping) else read_marker_map(Path(given))


def read_marker_map(path: Path) -> dict[str, str]:
    """Return the landmark of each label; empty for a marker that is to be left out."""
    try:
        # This loader leaves labels such as 01 and NO as they were typed.
        pairs = yaml.load(read_settings(path), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InvalidInput(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(pairs, dict) or not all(isinstance(name, str) for name in pairs.values()):
        raise InvalidInput(f"{path} must hold one line for each marker, such as `M12: left_asis`")
    return {label: "" if name in ("~", "null") else name for label, name in pairs.items()}
