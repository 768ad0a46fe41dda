"""YAML files that people write by hand, such as scenes and rigs, and their refusals."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from kinodyn.errors import InvalidInput, UnreadableFile

_MAX_BYTES = 2**20


class Entry(BaseModel):
    """A part of a settings file: unknown keys and numbers that are not finite are refused."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, populate_by_name=True, coerce_numbers_to_str=True
    )

    def to_yaml(self) -> str:
        """Return YAML text that reads back as the same settings."""
        return yaml.safe_dump(self.model_dump(mode="json", by_alias=True, exclude_none=True), sort_keys=False)


Settings = TypeVar("Settings", bound=Entry)


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, which YAML would silently overwrite."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        keys = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in keys[:index]:
                raise yaml.MarkedYAMLError(problem=f"`{key.value}` is given twice", problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def read_settings(path: Path) -> str:
    """Return the text of a small file."""
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise UnreadableFile(f"{path} is over {_MAX_BYTES >> 20} MiB, too large for a settings file")
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise UnreadableFile(f"cannot read {path} as UTF-8 text: {error}") from error


def parse_settings(model: type[Settings], text: str, source: str) -> Settings:
    """Check YAML text against a model. A refusal names the source, the entry and the key."""
    try:
        data = yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{source}, line {mark.line + 1}" if mark else source
        raise InvalidInput(f"{where}: not valid YAML: {getattr(error, 'problem', error)}") from None
    if not isinstance(data, dict):
        raise InvalidInput(f"{source} must hold keys among {', '.join(model.model_fields)}")
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # A list whose entries all fail is also reported as too short, which would only mislead.
        faults = [fault for fault in error.errors() if fault["type"] != "too_short"] or error.errors()
        described = dict.fromkeys(_describe(fault, data) for fault in faults[:5])
        raise InvalidInput(f"{source}: {'; '.join(described)}") from None


def _describe(fault: Mapping[str, Any], data: dict) -> str:
    path, entry, holder = list(fault["loc"]), "", data
    if len(path) > 1 and isinstance(path[1], int) and isinstance(data[path[0]], list):
        holder = data[path[0]][path[1]] if isinstance(data[path[0]][path[1]], dict) else {}
        name = f" {holder['name']!r}" if "name" in holder else ""
        entry = f"{path[0].removesuffix('s')} {path[1] + 1}{name}: "
        path = path[3:] if "kind" in holder else path[2:]  # pydantic puts the kind in the path
    if fault["type"] == "union_tag_not_found":
        return f"{entry}`kind` is missing"
    if fault["type"] == "union_tag_invalid":
        return f"{entry}`kind` is {fault['ctx']['tag']!r}; it must be one of {fault['ctx']['expected_tags']}"
    reason = fault["msg"].removeprefix("Value error, ")
    if not path:
        return entry + reason
    key = f"{entry}`{path[0]}`"
    if fault["type"] == "extra_forbidden":
        return f"{key} is not a known key"
    if fault["type"] == "missing":
        return f"{key} is missing" if len(path) == 1 else f"{key} has too few numbers"
    value = holder.get(path[0])
    flat = not isinstance(value, list | dict) or all(isinstance(each, int | float | str) for each in value)
    return f"{key} is {repr(value)[:80] if flat else 'nested'}: {reason}"
