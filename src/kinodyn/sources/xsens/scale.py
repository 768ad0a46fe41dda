"""The person's scale: from MVN's type 13, which may come at any time or never, or else from a pose."""

import numpy as np

from kinodyn.body.segments import INDEX, PARENTS, SEGMENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.formats.bag.messages import skeleton_rows
from kinodyn.formats.xsens_skeleton import EXTREMITIES, complete_skeleton, offsets_in_pose
from kinodyn.sources.xsens.mxtp import SEGMENT_NAMES, BadDatagram, Points

_WANTED = {(INDEX[segment], label) for segment, label in EXTREMITIES.values()}
_SHANKS_AND_FEET = [INDEX[f"{side}_{part}"] for side in ("left", "right") for part in ("lower_leg", "foot")]
_SAME_PERSON = 0.02  # m, in each bone of the legs
_SAME_SCALE = 1e-4  # m


class Scale:
    """Keeps the skeleton of one character.

    Attributes:
        rows: As `SegmentPoses` carries it. It is a stand-in until the first pose is seen.
        source: Where it came from, for the diagnostics.
    """

    def __init__(self) -> None:
        self.rows = skeleton_rows(Skeleton.from_height(1.7))
        self.source = "none yet"
        self._offsets: np.ndarray | None = None
        self._points: dict[tuple[str, str], np.ndarray] = {}
        self._measured: np.ndarray | None = None
        self._changed = True

    def update(self, origins: dict[str, np.ndarray], points: Points) -> None:
        """Take one type 13 datagram."""
        wanted = {(SEGMENTS[at], label.lower()): points[at, label] for at, label in _WANTED & points.keys()}
        offsets = self._offsets
        if origins:
            t_pose = np.array([origins.get(name, np.full(3, np.nan)) for name in SEGMENT_NAMES])
            with np.errstate(invalid="ignore"):
                offsets = np.vstack([np.zeros(3), t_pose[1:] - t_pose[PARENTS[1:]]])
        if not (np.abs([*wanted.values(), *(() if offsets is None else offsets)]) < 1.0).all():
            raise BadDatagram("a type 13 datagram does not describe a person")
        self._offsets = offsets
        self._changed = True
        self._points |= wanted

    def restart(self) -> None:
        """Measure again at the next pose: a new stream may be another person's."""
        self._measured = None
        self._changed = True

    def see(self, positions: np.ndarray, orientations: np.ndarray) -> None:
        """Bring `rows` up to date with a valid pose at hand."""
        if not self._changed:
            return
        if self._measured is None:
            self._measured = offsets_in_pose(positions, orientations)
        offsets = self._measured
        points = {}
        self.source = "poses"
        if self._offsets is not None and np.abs(self._offsets - offsets)[_SHANKS_AND_FEET].max() < _SAME_PERSON:
            offsets = self._offsets
            points = self._points
            self.source = "MVN"
        rows = skeleton_rows(complete_skeleton(offsets, points))
        self._changed = False
        if np.abs(rows - self.rows).max() > _SAME_SCALE:
            self.rows = rows


def scale_of(skeleton: Skeleton) -> tuple[dict[str, np.ndarray], Points]:
    """Return the T-pose origins and the points by which MVN would describe a skeleton."""
    points = {(INDEX[segment], label): getattr(skeleton, name) for name, (segment, label) in EXTREMITIES.items()}
    return dict(zip(SEGMENT_NAMES, skeleton.t_pose, strict=True)), points
