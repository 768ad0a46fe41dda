"""The markers of a C3D file.

The bytes are decoded here, and tested against ezc3d, because that library takes its caller's process
down on a damaged file and always loads the analog channels. These are stepped over: an estimate
never sees a force plate.
"""

import re
from pathlib import Path

import numpy as np

from kinodyn.errors import UnusableMotion
from kinodyn.formats import limits
from kinodyn.formats.c3d.layout import BLOCK, Layout
from kinodyn.formats.limits import Malformed
from kinodyn.motion.markers.checks import require_legs
from kinodyn.motion.markers.landmarks import identify
from kinodyn.motion.markers.markers import Markers

_MODEL_OUTPUTS = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS", "USERMOS")
_OUTPUT_LABEL = re.compile(r"(?i)(angles?|forces?|moments?|powers?|grf)$|cent(re|er)_?of_?mass|force_?plate")
_BYTES_AT_ONCE = 1 << 23
_LARGEST_WORD = 0xFFFF


def read_c3d(path: Path) -> Markers:
    """Read markers in the file's own axes and unit, without the model outputs stored among them.

    Time starts at 0.
    """
    path = Path(path)
    with limits.reading(path):
        layout = Layout.read(path)
        names = _marker_names(layout)
        # Some Xsens exports have no POINT:RATE, so the header's comes first.
        rates = [rate for rate in (layout.real(11), *layout.numbers("POINT:RATE")) if rate > 0.0]
        rate = limits.check_rate(float(f"{rates[0]:.7g}") if rates else 0.0)
        points = _read_points(path, layout, list(names))
    unit = limits.METRES.get("".join(layout.strings("POINT:UNITS")[:1]).lower())
    return Markers(np.arange(len(points)) / rate, tuple(names.values()), points, unit)


def _marker_names(layout: Layout) -> dict[int, str]:
    groups = {*_MODEL_OUTPUTS, *layout.strings("POINT:TYPE_GROUPS")[::2]} - {"MODELED_MARKERS"}
    outputs = {label for group in groups for label in layout.strings(f"POINT:{group}")}
    labels = enumerate(layout.strings("POINT:LABELS")[: layout.word(2)])
    names = {at: name for at, name in labels if name and not (name in outputs or _OUTPUT_LABEL.search(name))}
    if not names:
        raise Malformed("it holds no labelled marker")
    modelled = set(layout.strings("POINT:MODELED_MARKERS"))
    captured = {at: name for at, name in names.items() if name not in modelled}
    return captured if modelled and _show_the_legs(list(captured.values())) else names


def _show_the_legs(labels: list[str]) -> bool:
    """Tell whether these markers are enough, without those that the lab's software derived."""
    try:
        require_legs(list(identify(labels).values()), labels, labels)
    except UnusableMotion:
        return False
    return True


def _count_frames(layout: Layout, room: int) -> int:
    """Return the number of frames, which outgrows the header's 16 bits after some minutes."""
    counted = layout.word(5) - layout.word(4) + 1
    longer = [*layout.numbers("POINT:LONG_FRAMES"), *layout.numbers("POINT:FRAMES")]
    first, last = (layout.numbers(f"TRIAL:ACTUAL_{end}_FIELD") for end in ("START", "END"))
    if len(first) == len(last) == 2:
        longer.append(last[0] - first[0] + (_LARGEST_WORD + 1) * (last[1] - first[1]) + 1)
    if layout.word(5) == _LARGEST_WORD:
        return int(max(longer)) if max(longer, default=0) > _LARGEST_WORD else max(counted, room)
    wrapped = [int(count) for count in longer if (count - counted) % (_LARGEST_WORD + 1) == 0]
    return max([counted, *wrapped])


def _read_points(path: Path, layout: Layout, columns: list[int]) -> np.ndarray:
    scale = next(iter(layout.numbers("POINT:SCALE")), layout.real(7))
    if not 0.0 < abs(scale) < 1e6 or layout.word(9) < 2:
        raise Malformed("its header is damaged: it gives no scale, or no start of the data")
    size = 4 if scale < 0.0 else 2
    used, start = 4 * size * layout.word(2), (layout.word(9) - 1) * BLOCK
    stride = used + size * layout.word(3)
    room = max(path.stat().st_size - start, 0) // stride
    frames = _count_frames(layout, room)
    limits.check_size(frames, len(columns))
    if frames < 1:
        raise Malformed("it has no frames")
    if frames > room:
        raise Malformed(f"it is cut off after frame {room} of {frames}")
    points, step = np.empty((frames, len(columns), 3)), max(_BYTES_AT_ONCE // stride, 1)
    with path.open("rb") as file:
        file.seek(start)
        for block in np.split(points, range(step, frames, step)):
            rows = np.frombuffer(file.read(len(block) * stride), np.uint8).reshape(len(block), stride)
            raw = rows[:, :used].reshape(len(block), -1, 4 * size)[:, columns].tobytes()
            values = layout.encoding.floats(raw) if scale < 0 else scale * layout.encoding.integers(raw, "i2")
            values = values.reshape(len(block), -1, 4)
            block[:] = np.where(values[..., 3:] < 0.0, np.nan, values[..., :3])  # a negative residual: unseen
            limits.blank_unseen(block)
    return points
