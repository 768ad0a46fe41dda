"""A scene's loads in one recording, among them those that have markers of their own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from kinodyn.body.carried import HAND_OVER, Load
from kinodyn.body.segments import INDEX
from kinodyn.dynamics.held.centre import bridged, centre_of
from kinodyn.dynamics.held.loads import HeldLoads, Hold, ObjectPath, bearing_points
from kinodyn.dynamics.held.pickups import Sightings, held_spans
from kinodyn.errors import InvalidInput
from kinodyn.motion.gaps import runs
from kinodyn.motion.motion import Motion
from kinodyn.motion.poses import pose_arrays

_CHEST = INDEX["t8"]
_ANKLES = [INDEX["left_foot"], INDEX["right_foot"]]
_NOTEWORTHY_GAP = 0.5  # s


def held_loads(loads: Sequence[Load], motion: Motion, *, live: bool = False) -> HeldLoads:
    """Find when and where each load is carried. With `live`, markers tell that by earlier frames alone.

    Raises:
        InvalidInput: A load has markers that the motion does not show.
    """
    held = HeldLoads.of(load for load in loads if not load.markers)
    by_markers = [_follow_object(load, motion, live=live) for load in loads if load.markers]
    return replace(held, holds=(*held.holds, *by_markers))


def doubts(held: HeldLoads, motion: Motion) -> Iterator[str]:
    """Say what the user should check about the loads, a sentence each."""
    time = motion.time.astype(float)
    for hold in held.holds:
        name = f"the load of {hold.load.mass:g} kg"
        is_borne = hold.share(time) > 0.0
        if not hold.load.markers:
            if not is_borne.any():
                yield f"{name} is never carried: its spans miss the recording, {time[0]:.2f} to {time[-1]:.2f} s"
            continue
        if not is_borne.any():
            yield f"{name} is never carried: its markers do not leave their rest with the person; check `at`"
        is_unseen = np.isnan(_points(hold.load, motion)).any(axis=2).all(axis=1)
        for gap in runs(is_unseen):
            borders_on_carrying = is_borne[max(gap.start - 1, 0) : time.searchsorted(time[gap][-1] + HAND_OVER)].any()
            if borders_on_carrying and np.ptp(time[gap]) > _NOTEWORTHY_GAP:
                span = f"{time[gap][0]:.2f} to {time[gap][-1]:.2f} s"
                yield f"no marker of {name} is seen from {span}, so it is not known when it was carried in that time"
                break


def _follow_object(load: Load, motion: Motion, *, live: bool) -> Hold:
    posed = motion.valid
    time = motion.time[posed].astype(float)
    centre = centre_of(time, _points(load, motion)[posed])
    is_seen = np.isfinite(centre.place[:, 0])
    if not is_seen.any():
        raise InvalidInput(f"no frame shows the person together with any of {', '.join(load.markers or ())}")

    positions, orientations = pose_arrays(motion)
    _, points = bearing_points(load, motion.skeleton, positions, orientations)
    grip = points[posed].mean(axis=1)
    ankle_height = positions[:, _ANKLES, 2][posed].min(axis=1)
    sightings = Sightings(time, centre.place, centre.travel, grip, positions[posed, _CHEST], ankle_height)
    hold = Hold(load, held_spans(Sightings(*(each[is_seen] for each in sightings)), live=live))

    # A hand-over that has begun counts, since the object's path must be smooth wherever it weighs anything.
    is_held = (hold.share(time) > 0.0) | (hold.share(time + HAND_OVER / 2.0) > 0.0)
    return replace(hold, path=ObjectPath(time, bridged(time, centre.place, grip, is_held)))


def _points(load: Load, motion: Motion) -> np.ndarray:
    """Return the paths of a load's m markers, shape (n, m, 3)."""
    labels = load.markers or ()
    if not set(labels) <= set(motion.object_markers):
        raise InvalidInput(
            f"a load of the scene follows the markers {', '.join(labels)}, which this motion does not have; "
            "estimate from the marker file that holds them, or give the load `held` spans instead"
        )
    return np.stack([motion.object_markers[label] for label in labels], axis=1)
