"""YAML files that people write by hand, such as scenes and rigs, and their refusals."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from kinodyn.errors import InvalidInput, UnreadableFile

_MAX_MEBIBYTES = 1
_MAX_FAULTS_SHOWN = 5
_MAX_CHARACTERS_SHOWN = 80  # of a refused value
_FARTHEST = 500.0  # m; a file typed in millimetres goes past it

Coordinate = Annotated[float, Field(ge=-_FARTHEST, le=_FARTHEST)]
Length = Annotated[float, Field(gt=0.0, le=_FARTHEST)]
Vector = tuple[Coordinate, Coordinate, Coordinate]


class Entry(BaseModel):
    """A part of a settings file. Unknown keys and numbers that are not finite are refused."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        populate_by_name=True,
        coerce_numbers_to_str=True,
    )

    def to_yaml(self) -> str:
        """Return YAML text that reads back as the same settings."""
        values = self.model_dump(mode="json", by_alias=True, exclude_none=True)
        return yaml.safe_dump(values, sort_keys=False)


Settings = TypeVar("Settings", bound=Entry)


def read_settings(path: Path) -> str:
    """Return the text of a settings file.

    Raises:
        UnreadableFile: If the file is absent, too large or not UTF-8.
    """
    try:
        if path.stat().st_size > _MAX_MEBIBYTES * 2**20:
            raise UnreadableFile(f"{path} is over {_MAX_MEBIBYTES} MiB, too large for a settings file")
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise UnreadableFile(f"cannot read {path} as UTF-8 text: {error}") from error


def parse_settings(model: type[Settings], text: str, source: str) -> Settings:
    """Check YAML text against a model.

    Args:
        model: What the text must describe.
        text: The YAML.
        source: What a refusal calls the text, such as the path of its file.

    Raises:
        InvalidInput: Its message names the source, the entry and the key.
    """
    document = _load_yaml(text, source)
    if not isinstance(document, dict):
        raise InvalidInput(f"{source} must hold keys among {', '.join(model.model_fields)}")
    try:
        return model.model_validate(document)
    except ValidationError as error:
        raise InvalidInput(f"{source}: {_describe_faults(error, document)}") from None


class _Loader(yaml.SafeLoader):
    """A loader that refuses a repeated key, which YAML would silently overwrite."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        earlier_keys = []
        for key, _ in node.value:
            if key.value in earlier_keys:
                raise yaml.MarkedYAMLError(problem=f"`{key.value}` is given twice", problem_mark=key.start_mark)
            earlier_keys.append(key.value)
        return super().construct_mapping(node, deep)


def _load_yaml(text: str, source: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{source}, line {mark.line + 1}" if mark else source
        problem = getattr(error, "problem", error)
        raise InvalidInput(f"{where}: not valid YAML: {problem}") from None


class _Place(NamedTuple):
    """Where in a document a fault lies.

    Attributes:
        prefix: Names the entry of a list, such as "surface 2 'table': ". It is empty at the top level.
        entry: The keys and values of that entry, or of the whole document.
        path: The key at fault, then any index within its value. It is empty if the entry as a whole is.
    """

    prefix: str
    entry: dict
    path: tuple[Any, ...]


def _describe_faults(error: ValidationError, document: dict) -> str:
    """Put the first few of pydantic's findings in the words of the file."""
    # A list whose entries all fail is also reported as too short, which would only mislead.
    faults = [fault for fault in error.errors() if fault["type"] != "too_short"] or error.errors()
    descriptions = []
    for fault in faults[:_MAX_FAULTS_SHOWN]:
        place = _locate(fault["loc"], document)
        description = place.prefix + _describe_fault(fault, place)
        if description not in descriptions:
            descriptions.append(description)
    return "; ".join(descriptions)


def _locate(path: tuple[Any, ...], document: dict) -> _Place:
    """Follow pydantic's path into the entry of a list, if it leads to one."""
    in_list = len(path) > 1 and isinstance(path[1], int) and isinstance(document[path[0]], list)
    if not in_list or path[1] >= len(document[path[0]]):  # past the end of a vector that is too short
        return _Place("", document, path)

    list_name, index = path[:2]
    entry = document[list_name][index]
    if not isinstance(entry, dict):
        entry = {}
    label = f"{list_name.removesuffix('s')} {index + 1}"
    if "name" in entry:
        label += f" {entry['name']!r}"
    path_in_entry = path[2:]
    if "kind" in entry:
        path_in_entry = path_in_entry[1:]  # pydantic puts the kind before the key
    return _Place(f"{label}: ", entry, path_in_entry)


def _describe_fault(fault: Mapping[str, Any], place: _Place) -> str:
    if fault["type"] == "union_tag_not_found":
        return "`kind` is missing"
    if fault["type"] == "union_tag_invalid":
        context = fault["ctx"]
        return f"`kind` is {context['tag']!r}; it must be one of {context['expected_tags']}"
    reason = fault["msg"].removeprefix("Value error, ")
    if not place.path:
        return reason

    key = place.path[0]
    if fault["type"] == "extra_forbidden":
        return f"`{key}` is not a known key"
    if fault["type"] == "missing":
        return f"`{key}` is missing" if len(place.path) == 1 else f"`{key}` has too few numbers"
    return f"`{key}` is {_quote(place.entry.get(key))}: {reason}"


def _quote(value: object) -> str:
    """Show a refused value. A nested one is not spelled out, since YAML's aliases can make it enormous."""
    if isinstance(value, list | dict) and not all(isinstance(item, int | float | str) for item in value):
        return "nested"
    return repr(value)[:_MAX_CHARACTERS_SHOWN]
