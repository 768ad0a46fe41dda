"""RDT, the UDP protocol of ATI's Net F/T box, and the settings page that gives its units."""

import struct
from math import isfinite
from typing import NamedTuple

import numpy as np
from lxml import etree

from kinodyn.errors import InvalidInput

PORT = 49152
SETTINGS_PAGE = "/netftapi2.xml"

# Commands.
STOP = 0x00
STREAM = 0x02
BUFFERED_STREAM = 0x03
BIAS = 0x42

REQUEST = struct.Struct(">HHI")
MAGIC = 0x1234
RECORD = np.dtype([("record", ">u4"), ("sample", ">u4"), ("status", ">u4"), ("counts", ">i4", 6)])

# Bits of a record's status.
ANY_FLAG = 1 << 31
SATURATED = 1 << 17
THRESHOLD_LATCHED = 1 << 16

_POUND = 4.4482216152605  # N
_KILOGRAM = 9.80665  # N
_NEWTONS = {"n": 1.0, "kn": 1e3, "lbf": _POUND, "klbf": 1e3 * _POUND, "kgf": _KILOGRAM, "gf": _KILOGRAM / 1e3}
_NEWTON_METERS = {
    **{"nm": 1.0, "nmm": 1e-3, "knm": 1e3, "kgfcm": _KILOGRAM / 100.0},
    **{"lbfin": 0.0254 * _POUND, "lbfft": 0.3048 * _POUND},
}


class BoxSettings(NamedTuple):
    """The box's active configuration."""

    newtons_per_count: float
    newton_meters_per_count: float
    rate: float

    @property
    def scale(self) -> np.ndarray:
        """Multiplies a record's counts to give N and N m."""
        return np.repeat(self[:2], 3)


def request(command: int) -> bytes:
    """Build a command; a stream goes on until it is stopped."""
    return REQUEST.pack(MAGIC, command, 0)


def is_records(data: bytes) -> bool:
    """Tell whether a datagram is one or more whole records."""
    return len(data) > 0 and len(data) % RECORD.itemsize == 0


def healthy(status: np.ndarray) -> np.ndarray:
    """Tell which records hold a true reading. A latched threshold is only a notice."""
    return (status == 0) | (status == ANY_FLAG | THRESHOLD_LATCHED)


def parse_settings(page: bytes) -> BoxSettings:
    """Read the units and the rate from the settings page."""
    try:
        root = etree.fromstring(page, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError:
        raise InvalidInput(f"{SETTINGS_PAGE} is not XML; is this a Net F/T box?") from None

    def text(tag: str) -> str:
        return (root.findtext(f".//{tag}") or "").strip()

    def number(tag: str) -> float:
        try:
            value = float(text(tag))
        except ValueError:
            value = 0.0
        if not (isfinite(value) and value > 0.0):
            raise InvalidInput(f"{tag} in {SETTINGS_PAGE} is {text(tag)!r}; it must be a positive number")
        return value

    def unit(tag: str, table: dict[str, float]) -> float:
        name = "".join(filter(str.isalpha, text(tag).lower()))
        if name not in table:
            raise InvalidInput(f"the box's unit {text(tag)!r} is unknown; set N and Nm on its web page")
        return table[name]

    if text("comrdte").lower() == "disabled":
        raise InvalidInput("RDT is disabled; enable it on the box's Communications page")
    return BoxSettings(
        unit("scfgfu", _NEWTONS) / number("cfgcpf"),
        unit("scfgtu", _NEWTON_METERS) / number("cfgcpt"),
        number("comrdtrate"),
    )
