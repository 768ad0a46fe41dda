"""What was found out about a recording while it was read, in words for the user."""

import math
from collections.abc import Sequence

from kinodyn.motion.motion import Motion

_UNITS = {"mm": 1e-3, "cm": 1e-2, "dm": 0.1, "m": 1.0, "in": 0.0254, "ft": 0.3048}
_MOST_LABELS_SHOWN = 12


def describe_reading(motion: Motion) -> list[str]:
    """Say in a few lines with which unit and axis a file was read, and which of its markers were not used."""
    lines = [
        f"unit: {unit_name(motion.unit)}; height: {motion.skeleton.height:.2f} m",
        f"up axis: {motion.up_axis}, {motion.up_axis_grounds}",
    ]
    if motion.unknown_labels:
        lines.append(f"labels not recognised: {_first_few(motion.unknown_labels)}")
    if motion.dropped_markers:
        lines.append(f"markers dropped: {_first_few(motion.dropped_markers)}")
    return lines


def unit_name(metres: float) -> str:
    """Name a unit of length, such as "mm". One without a name is given in m."""
    for name, length in _UNITS.items():
        if math.isclose(metres, length, rel_tol=1e-6):
            return name
    return f"{metres:.4g} m"


def _first_few(labels: Sequence[str]) -> str:
    # A label comes from the file, and must neither break the line nor steer the terminal.
    named = ", ".join(label if label.isprintable() else repr(label) for label in labels[:_MOST_LABELS_SHOWN])
    rest = len(labels) - _MOST_LABELS_SHOWN
    return f"{named} and {rest} more" if rest > 0 else named
