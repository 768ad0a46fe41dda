"""A C3D file's header and parameters: what its frames hold, and where."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from kinodyn.formats.limits import Malformed, not_this_format

BLOCK = 512
_INTEL, _DEC, _MIPS = 84, 85, 86
_LONGEST_PARAMETERS = 1 << 20


@dataclass(frozen=True)
class Encoding:
    """How the processor that wrote the file stores numbers."""

    processor: int

    def integers(self, raw: bytes | np.ndarray, kind: str = "u2") -> np.ndarray:
        return np.frombuffer(raw, (">" if self.processor == _MIPS else "<") + kind)

    def floats(self, raw: bytes | np.ndarray) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            if self.processor == _DEC:  # IEEE with its halves swapped, and an exponent larger by two
                halves = np.frombuffer(raw, "<u2").reshape(-1, 2)[:, ::-1].copy()
                return halves.view("<f4").ravel().astype(float) / 4.0
            return self.integers(raw, "f4").astype(float)


@dataclass(frozen=True)
class Layout:
    """The first blocks of a file. Parameters go by "GROUP:NAME", and hold strings or numbers."""

    encoding: Encoding
    header: bytes
    parameters: dict[str, list]

    @classmethod
    def read(cls, path: Path) -> Self:
        with path.open("rb") as file:
            header = file.read(BLOCK)
            if len(header) < BLOCK or header[0] < 2 or header[1] != 0x50:
                raise not_this_format(path, "C3D", "it does not start with that format's header")
            file.seek((header[0] - 1) * BLOCK)
            section = file.read(_LONGEST_PARAMETERS)
        if len(section) < BLOCK or section[3] not in (_INTEL, _DEC, _MIPS):
            raise not_this_format(path, "C3D", "its parameters are not where the header says")
        encoding = Encoding(section[3])
        blocks = int(encoding.integers(header)[8]) - header[0]
        try:
            parameters = _parameters(section[: blocks * BLOCK] if blocks > 0 else section, encoding)
        except (IndexError, ValueError) as error:
            raise Malformed("it is cut off or damaged within its parameters") from error
        return cls(encoding, header, parameters)

    def word(self, number: int) -> int:
        """Return a 16-bit word of the header, counted from 1 as the specification does."""
        return int(self.encoding.integers(self.header)[number - 1])

    def real(self, number: int) -> float:
        """Return the float that starts at a word of the header."""
        return float(self.encoding.floats(self.header[2 * number - 2 : 2 * number + 2])[0])

    def numbers(self, name: str) -> list[float]:
        """Return a parameter's finite numbers; none if it is absent."""
        values = self.parameters.get(name, [])
        return [value for value in values if not isinstance(value, str) and math.isfinite(value)]

    def strings(self, name: str) -> list[str]:
        """Return a parameter's strings. Past 255 they go on in NAME2, NAME3 and so on."""
        values, part = list(self.parameters.get(name, [])), 2
        while f"{name}{part}" in self.parameters:
            values += self.parameters[f"{name}{part}"]
            part += 1
        return [value for value in values if isinstance(value, str)]


def _parameters(section: bytes, encoding: Encoding) -> dict[str, list]:
    groups, records, at = {}, [], 4
    while at + 2 <= len(section):
        length, group = np.frombuffer(section, np.int8, 2, at).tolist()
        if not group:
            break
        link = at + 2 + abs(length)
        name = section[at + 2 : link].decode("latin-1").strip().upper()
        step = int(encoding.integers(section[link : link + 2])[0])
        if group < 0:
            groups[-group] = name
        else:
            records.append((group, name, section[link + 2 : link + step if step else None]))
        if not step:
            break
        at = link + step
    return {
        f"{groups[group]}:{name}": _values(record, encoding)
        for group, name, record in records
        if groups.get(group) in ("POINT", "TRIAL")
    }


def _values(record: bytes, encoding: Encoding) -> list:
    kind, rank = int.from_bytes(record[:1], signed=True), record[1]
    shape = list(record[2 : 2 + rank])
    size = abs(kind) * math.prod(shape)
    raw = record[2 + rank : 2 + rank + size]
    if len(raw) < size or kind not in (-1, 1, 2, 4):
        raise ValueError
    if kind == -1:
        width = max(shape[0], 1) if shape else 1
        texts = (raw[at : at + width].decode(errors="replace") for at in range(0, size, width))
        return [text.strip(" \0") for text in texts]
    return (encoding.floats(raw) if kind == 4 else encoding.integers(raw, f"u{kind}")).tolist()
