"""Where a C3D file's frames lie, and their points and analog channels.

The bytes are decoded here, and tested against ezc3d, because that library takes its caller's process down on a
damaged file, or fills the memory.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from kinodyn.formats import limits
from kinodyn.formats.c3d.layout import BLOCK, Layout
from kinodyn.formats.limits import Malformed

# Words of the header.
_POINT_COUNT = 2
_ANALOG_WORDS = 3
_FIRST_FRAME = 4
_LAST_FRAME = 5
_SCALE = 7
_DATA_START = 9
_SAMPLES_PER_FRAME = 10
_RATE = 11

_WORD_RANGE = 1 << 16
_LARGEST_SCALE = 1e6
_WORDS_PER_POINT = 4  # x, y, z and a residual
_MOST_PADDING = 512  # words after the last frame, which fill its block and perhaps another
_BYTES_AT_ONCE = 1 << 23


@dataclass(frozen=True)
class Frames:
    """The data of a file. Each frame holds its points, and then some samples of every analog channel.

    Attributes:
        path: The file.
        layout: Its header and parameters.
        count: Of the frames.
        scale: Of the points' integers. It is negative if numbers are stored as floats.
        analog_words: How many analog numbers a frame holds.
    """

    path: Path
    layout: Layout
    count: int
    scale: float
    analog_words: int

    @classmethod
    def locate(cls, path: Path, layout: Layout) -> Self:
        """Settle what the header and the parameters say, which they do not always agree on."""
        # Early Motion Analysis files have a stale POINT:SCALE, so the header's comes first.
        scales = [scale for scale in (layout.real(_SCALE), *layout.numbers("POINT:SCALE")) if _is_scale(scale)]
        if not scales or layout.word(_DATA_START) < 2:
            raise Malformed("its header is damaged: it gives no scale, or no start of the data")
        words = max(path.stat().st_size - _offset(layout.word(_DATA_START)), 0) // _word_size(scales[0])
        analog_words = _analog_words(layout, words)
        stride = _WORDS_PER_POINT * layout.word(_POINT_COUNT) + analog_words
        room = words // stride if stride else 0
        count = _count_frames(layout, room)
        limits.check_size(count)
        if count < 1:
            raise Malformed("it has no frames")
        if stride and count > room:
            raise Malformed(f"it is cut off after frame {room} of {count}")
        return cls(path, layout, count, scales[0], analog_words)

    @property
    def rate(self) -> float:
        """Frames per second, or 0 if the file states none."""
        # Some Xsens exports have no POINT:RATE, so the header's comes first.
        rates = [rate for rate in (self.layout.real(_RATE), *self.layout.numbers("POINT:RATE")) if rate > 0.0]
        return float(f"{rates[0]:.7g}") if rates else 0.0

    @property
    def numbers(self) -> np.ndarray:
        """The file's own number for each frame."""
        first = self.layout.word(_FIRST_FRAME)
        stated = _long_number(self.layout, "TRIAL:ACTUAL_START_FIELD")
        if stated is not None and stated >= _WORD_RANGE:
            first = stated
        return first + np.arange(self.count)

    @property
    def point_count(self) -> int:
        """How many points each frame holds."""
        return self.layout.word(_POINT_COUNT)

    @property
    def channel_count(self) -> int:
        """How many analog channels there are."""
        stated = int(self.layout.number("ANALOG:USED"))
        if stated > 0 and self.analog_words % stated == 0:
            return min(stated, self.analog_words)
        return self.analog_words // max(self.layout.word(_SAMPLES_PER_FRAME), 1)

    def points(self, columns: Sequence[int]) -> np.ndarray:
        """Return some of the points in the file's unit, NaN where unseen, shape (n, len(columns), 3)."""
        limits.check_size(self.count, len(columns))
        words = _WORDS_PER_POINT * np.array(columns)[:, None] + np.arange(_WORDS_PER_POINT)
        points = np.empty((self.count, len(columns), 3))
        for frames, values in self._blocks(words, "i2"):
            is_unseen = values[..., 3:] < 0.0  # by its residual
            points[frames] = np.where(is_unseen, np.nan, values[..., :3] * (self.scale if self.scale > 0.0 else 1.0))
            limits.blank_unseen(points[frames])
        return points

    def analog(self, channels: np.ndarray) -> np.ndarray:
        """Return some of the channels, counted from 0, in their own units, shape (samples, len(channels))."""
        samples = np.arange(self.analog_words // self.channel_count)
        limits.check_samples(self.count * len(samples), len(channels))
        words = _WORDS_PER_POINT * self.point_count + self.channel_count * samples[:, None] + channels
        is_unsigned = [text.upper() for text in self.layout.strings("ANALOG:FORMAT")] == ["UNSIGNED"]
        integer = "u2" if is_unsigned else "i2"
        readings = np.empty((self.count, len(samples), len(channels)))
        for frames, values in self._blocks(words, integer):
            readings[frames] = values
        if self.layout.numbers("ANALOG:OFFSET"):
            readings -= self._of_channels("ANALOG:OFFSET", channels, integer)
        readings *= self._of_channels("ANALOG:SCALE", channels, integer)
        readings *= self.layout.number("ANALOG:GEN_SCALE") or 1.0
        return readings.reshape(-1, len(channels))

    def _of_channels(self, name: str, channels: np.ndarray, integer: str) -> np.ndarray:
        """Return a parameter's entries for some channels, with its integers read as the samples are."""
        values = np.concatenate([self.layout.array(part).ravel() for part in self.layout.continued(name)])
        if len(values) <= channels.max():
            raise Malformed(f"its {name} is missing or damaged, so the plates' channels cannot be scaled")
        return (values if values.dtype.kind == "f" else values.astype(integer))[channels]

    def _blocks(self, words: np.ndarray, integer: str) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield runs of frames, and of each frame the numbers at these places. All others are stepped over."""
        size = _word_size(self.scale)
        stride = _WORDS_PER_POINT * self.point_count + self.analog_words
        step = max(_BYTES_AT_ONCE // (size * stride), 1)
        encoding = self.layout.encoding
        with self.path.open("rb") as file:
            file.seek(_offset(self.layout.word(_DATA_START)))
            for first in range(0, self.count, step):
                frames = min(step, self.count - first)
                stored = np.frombuffer(file.read(frames * stride * size), f"u{size}").reshape(frames, stride)
                raw = stored[:, words.ravel()].tobytes()
                values = encoding.floats(raw) if self.scale < 0.0 else encoding.integers(raw, integer)
                yield slice(first, first + frames), values.reshape(frames, *words.shape)


def _is_scale(scale: float) -> bool:
    return 0.0 < abs(scale) < _LARGEST_SCALE


def _word_size(scale: float) -> int:
    return 4 if scale < 0.0 else 2


def _offset(block: int) -> int:
    return (block - 1) * BLOCK


def _long_number(layout: Layout, name: str) -> int | None:
    """Return a number that is stored as two words, the lower first."""
    words = layout.numbers(name)
    return int(words[0] + _WORD_RANGE * words[1]) if len(words) == 2 else None


def _analog_words(layout: Layout, words: int) -> int:
    """Return how many analog numbers a frame holds, given the words of data in the file.

    MotionMonitor's header counts the channels where it should count all their samples. So where the header
    contradicts the channels and their rate, the count that fills the file is right.
    """
    stated = layout.word(_ANALOG_WORDS)
    channels = int(layout.number("ANALOG:USED"))
    rate = layout.real(_RATE)
    by_rate = round(layout.number("ANALOG:RATE") / rate) if rate >= 1.0 else 0
    implied = [channels * samples for samples in (layout.word(_SAMPLES_PER_FRAME), by_rate) if channels * samples > 0]
    if not implied or stated == implied[0]:
        return stated
    frames = _count_frames(layout, room=0)
    for candidate in sorted({stated, *implied}, reverse=True):
        padding = words - frames * (_WORDS_PER_POINT * layout.word(_POINT_COUNT) + candidate)
        if 0 <= padding <= _MOST_PADDING:
            return candidate
    if stated in implied:
        return stated
    raise Malformed(
        f"its header counts {stated} analog values in a frame and its parameters {implied[0]}, and its size "
        "suits neither; it is cut off or damaged, so export it again"
    )


def _count_frames(layout: Layout, room: int) -> int:
    """Return the number of frames, which outgrows the header's 16 bits after some minutes."""
    counted = layout.word(_LAST_FRAME) - layout.word(_FIRST_FRAME) + 1
    longer = [*layout.numbers("POINT:LONG_FRAMES"), *layout.numbers("POINT:FRAMES")]
    first = _long_number(layout, "TRIAL:ACTUAL_START_FIELD")
    last = _long_number(layout, "TRIAL:ACTUAL_END_FIELD")
    if first is not None and last is not None:
        if last >= _WORD_RANGE and layout.word(_LAST_FRAME) == _WORD_RANGE - 1:
            return last - first + 1
        longer.append(last - first + 1)
    if layout.word(_LAST_FRAME) == _WORD_RANGE - 1:
        return int(max(longer)) if max(longer, default=0) >= _WORD_RANGE else max(counted, room)
    wrapped = [int(count) for count in longer if (count - counted) % _WORD_RANGE == 0]
    return max([counted, *wrapped])
