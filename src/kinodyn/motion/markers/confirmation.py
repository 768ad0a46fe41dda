"""Calibrating a person on those markers that lie and move as their labels say, and on others that ride along."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from kinodyn.errors import UnusableMotion
from kinodyn.motion.gaps import FEWEST_FRAMES
from kinodyn.motion.markers.attachment import find_riders, is_on_skin, is_posed, is_rider, rider_landmark, with_riders
from kinodyn.motion.markers.calibration import Calibration, calibrate
from kinodyn.motion.markers.checks import listed, missing_parts, usable_frames
from kinodyn.motion.markers.landmarks import Landmark

_STRAY = 0.06  # m; a marker that misses its place by more does not follow its segment
_MOST_STRAYS = 0.25  # of the markers; beyond that the fit itself is wrong
_DISPLACED = 6.0  # standard deviations; a marker whose place is further from its landmark is not on it
_NEARLY_THE_WORST = 0.8  # of the largest displacement; lesser ones may be its doing
_FAULT = 0.10  # m from a marker's place, in one frame
_FAULT_PER_MISFIT = 10.0
_MOST_FAULTY = 0.5  # of the frames
_MOST_REJECTIONS = 6  # rounds
_MOST_GROWTH = 3  # rounds, each of which may reach one segment further along a limb


class Sample(NamedTuple):
    """Some frames of all markers that may be on the person.

    Attributes:
        points: In m, NaN where unseen, shape (k, c, 3).
        labels: Those of the c markers, for messages.
        height: A rough guess of the person's, in m.
    """

    points: np.ndarray
    labels: Sequence[str]
    height: float


class Confirmed(NamedTuple):
    """A fitted person.

    Attributes:
        landmarks: By position in the sample, in the order of the person's markers.
        person: With those markers.
        frames: Which of the sample's frames it was fitted to, as a mask.
    """

    landmarks: dict[int, Landmark]
    person: Calibration
    frames: np.ndarray


def confirm(landmarks: Mapping[int, Landmark], sample: Sample) -> Confirmed:
    """Calibrate, and do so again without the markers that contradict their landmarks.

    Raises:
        UnusableMotion: Too many do, or the rest do not show the pelvis, the legs and the feet.
    """
    kept = dict(landmarks)
    for _ in range(_MOST_REJECTIONS):
        require_enough_left(kept, landmarks, sample.labels)
        points = sample.points[:, list(kept)]
        frames = usable_frames(list(kept.values()), np.isfinite(points[..., 0]))
        person = calibrate(list(kept.values()), points[frames], sample.height)
        faulty = _faulty_frames(person)
        if faulty.any():
            frames[frames] = ~faulty
            person = calibrate(list(kept.values()), points[frames], sample.height)
        strays = _strays(person, labels=[sample.labels[marker] for marker in kept])
        displaced = person.displacements > max(_DISPLACED, _NEARLY_THE_WORST * person.displacements.max())
        if strays.any():
            kept = dict(compress(kept.items(), ~strays))
        elif displaced.any():
            kept = _freed(kept, displaced, person)
        else:
            return Confirmed(kept, person, frames)
    raise _no_person([sample.labels[marker] for marker in landmarks if marker not in kept])


def attach_riders(confirmed: Confirmed, sample: Sample, candidates: Sequence[int]) -> Confirmed:
    """Add those of some markers that ride on the person.

    A rider needs no calibration of its own, unless it is on a segment that no other marker poses.
    """
    untried = list(candidates)
    for growth in range(_MOST_GROWTH + 1):
        landmarks, person, frames = confirmed
        points = sample.points[frames]
        found = find_riders(person, known=points[:, list(landmarks)], unknown=points[:, untried])
        riders = {untried[index]: rider for index, rider in found.items()}
        pioneers = {marker: rider for marker, rider in riders.items() if not is_posed(person, rider.landmark.segment)}
        if not pioneers or growth == _MOST_GROWTH:
            break
        untried = [marker for marker in untried if marker not in pioneers]
        try:
            confirmed = confirm(landmarks | {marker: rider.landmark for marker, rider in pioneers.items()}, sample)
        except UnusableMotion:
            continue  # the person stands without them

    riders = {marker: rider for marker, rider in riders.items() if marker not in pioneers}
    landmarks = landmarks | {marker: rider.landmark for marker, rider in riders.items()}
    return Confirmed(landmarks, with_riders(person, list(riders.values())), frames)


def require_enough_left(kept: Mapping[int, Landmark], labelled: Iterable[int], labels: Sequence[str]) -> None:
    """Refuse a set that no longer shows the pelvis, the legs and the feet once some of its markers are rejected."""
    missing = missing_parts(list(kept.values()))
    if missing:
        rejected = [labels[marker] for marker in labelled if marker not in kept]
        raise UnusableMotion(
            f"some markers do not lie or move as their labels say ({listed(rejected)}), and without them there are "
            f"none for {'; '.join(missing)}. Check the labelling, or name them in a marker map"
        )


def _faulty_frames(person: Calibration) -> np.ndarray:
    """Tell the few frames, if any, in which a marker that usually fits is far off, as in a passing swap."""
    distances = np.linalg.norm(person.posed.errors, axis=2)
    faulty = (distances > np.maximum(_FAULT, _FAULT_PER_MISFIT * person.misfits)).any(axis=1)
    is_passing = faulty.mean() <= _MOST_FAULTY and np.count_nonzero(~faulty) >= FEWEST_FRAMES
    return faulty & is_passing


def _freed(landmarks: Mapping[int, Landmark], displaced: np.ndarray, person: Calibration) -> dict[int, Landmark]:
    """Let markers that follow their segment far from their landmarks ride where they are, if that is on the skin."""
    freed = {}
    for index, (marker, landmark) in enumerate(landmarks.items()):
        rider = rider_landmark(person, landmark.segment, person.model.places[index])
        if not displaced[index]:
            freed[marker] = landmark
        elif is_on_skin(rider) and not is_rider(landmark):
            freed[marker] = rider
    return freed


def _strays(person: Calibration, labels: Sequence[str]) -> np.ndarray:
    """Tell which markers do not follow their segment."""
    strays = np.isnan(person.misfits) | (person.misfits > _STRAY)
    if strays.mean() > _MOST_STRAYS:
        raise _no_person(list(compress(labels, strays)))
    return strays


def _no_person(labels: Sequence[str]) -> UnusableMotion:
    return UnusableMotion(
        f"the markers do not move like one person's ({listed(labels)} are far from where their labels belong); "
        "check the labelling, or name them in a marker map"
    )
