"""A result for retargeting: one .npz at any rate, and its contact schedule as JSON."""

import json
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX, PARENTS, SEGMENTS
from kinodyn.errors import InvalidInput
from kinodyn.formats.atomic import atomic_path
from kinodyn.formats.clip import VERSION
from kinodyn.formats.limits import MAX_FRAMES, RATE_RANGE
from kinodyn.motion.animation import smpl
from kinodyn.motion.marks import frames_of
from kinodyn.motion.motion import Motion
from kinodyn.motion.resampling import neighbours, resample
from kinodyn.result import Result

_SMPL_ORDER = [INDEX[segment] for segment in smpl.SEGMENTS]
_NO_FRAME = -1


def write_npz(result: Result, path: Path, *, rate: float | None = None) -> None:
    """Write evenly spaced frames, by default at the motion's rate, and `<stem>.contacts.json` beside them."""
    arrays = clip_arrays(result, rate=rate)
    unit = "" if result.mass_known else "_bw"
    phases = [
        {key + unit * (key in ("peak_force", "impulse")): value for key, value in asdict(phase).items()}
        for phase in result.contact_phases()
    ]
    frames = frames_of(result.marks, arrays["time"])
    marks = [{**mark._asdict(), "frame": frame} for mark, frame in zip(result.marks, frames, strict=True)]
    schedule = json.dumps({"kinodyn_format": VERSION, "phases": phases, "marks": marks}, indent=1)
    with atomic_path(path) as scratch, atomic_path(path.with_suffix(".contacts.json")) as beside:
        with scratch.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)
        beside.write_text(schedule + "\n", encoding="utf-8")


def clip_arrays(result: Result, *, rate: float | None = None) -> dict[str, Any]:
    """Return what the .npz holds. None of it needs pickle, and NaN means unknown."""
    marks = result.marks
    result = _without_empty_ends(result)
    time, rate = _even_time(result.motion, rate)
    motion, forces, skeleton = resample(result.motion, time), result.forces, result.motion.skeleton
    before, after, share = neighbours(forces.time, time)
    nearest = np.where(share > 0.5, after, before)

    moments = forces.moment + np.cross(forces.cop - result.motion.positions[:, forces.segments], forces.force)
    known = np.concatenate([forces.force, moments], axis=2)
    known[forces.in_contact == 0.0] = 0.0
    wrenches = known[before] + share[:, None, None] * (known[after] - known[before])
    wrenches[forces.in_contact[nearest] == 0.0] = 0.0
    cop = forces.cop[before] + share[:, None, None] * (forces.cop[after] - forces.cop[before])
    cop = np.where(np.isnan(cop), forces.cop[nearest], cop)
    wrenches[~motion.valid] = cop[~motion.valid] = np.nan
    labels = {name: np.where(motion.valid, on[nearest], np.nan) for name, on in result.contact_labels().items()}

    def stacked(*names: str) -> np.ndarray:
        return np.column_stack([labels[name] for name in names]).astype(np.float32)

    return {
        "kinodyn_format": VERSION,
        "fps": rate,
        "time": time,
        "height": skeleton.height,
        **({"mass": result.body.mass, "wrenches": wrenches} if result.mass_known else {"wrenches_bw": wrenches}),
        "wrench_names": forces.names,
        "cop": cop,
        "contact_names": list(labels),
        "contacts": stacked(*labels),
        "flags": forces.flags[before] | forces.flags[after],
        "plausibility": result.plausibility(),
        "mark_times": np.array([mark.time for mark in marks], dtype=float),
        "mark_texts": np.array([mark.text for mark in marks], dtype=str),
        "mark_frames": np.array([_NO_FRAME if frame is None else frame for frame in frames_of(marks, time)], dtype=int),
        "segment_names": SEGMENTS,
        "parents": PARENTS,
        "positions": motion.positions,
        "orientations": motion.orientations,
        **{f"skeleton_{field.name}": getattr(skeleton, field.name) for field in fields(skeleton)},
        # As holosoma and GMR take SMPL-X joints, and as ProtoMotions takes contacts.
        "global_joint_names": smpl.JOINT_NAMES,
        "global_joint_positions": _smpl_positions(motion),
        "global_joint_orientations_wxyz": _smpl_orientations(motion),
        "foot_contacts": stacked("left_foot", "right_foot"),
        "left_foot_contacts": stacked("left_heel", "left_toe"),
        "right_foot_contacts": stacked("right_heel", "right_toe"),
    }


def _without_empty_ends(result: Result) -> Result:
    """Leave out the frames before the first pose and after the last, which a retargeter could not start from."""
    posed = np.flatnonzero(result.motion.valid)
    if len(posed) == 0 or (posed[0] == 0 and posed[-1] == len(result.motion) - 1):
        return result
    kept = slice(posed[0], posed[-1] + 1)
    return replace(result, motion=result.motion[kept], forces=result.forces[kept])


def _even_time(motion: Motion, rate: float | None) -> tuple[np.ndarray, float]:
    if len(motion) < 2:
        raise InvalidInput("a clip needs two frames or more")
    span = float(np.ptp(motion.time))
    if rate is None:
        # Counting frames over the whole span undoes the rounding of each one's time.
        rate = np.round(np.diff(motion.time) * motion.rate).sum() / span
        rate = float(round(rate) if abs(rate - round(rate)) * span < 0.05 else rate)
    elif not 1.0 <= rate <= RATE_RANGE[1]:
        raise InvalidInput(f"the output rate is {rate:g}; give it in Hz, from 1 to {RATE_RANGE[1]:g}")
    if (frames := int(span * rate + 0.05) + 1) > MAX_FRAMES:
        raise InvalidInput(f"at {rate:g} Hz the clip has {frames:,} frames, and the limit is {MAX_FRAMES:,}")
    return np.minimum(motion.time[0] + np.arange(frames) / rate, motion.time[-1]), float(rate)


def _smpl_positions(motion: Motion) -> np.ndarray:
    """SMPL's pelvis lies above the hips, about where L5/S1 does, and its first spine joint above that."""
    positions = motion.positions[:, _SMPL_ORDER]
    positions[:, 0], positions[:, 3] = motion.positions[:, INDEX["l5"]], motion.positions[:, INDEX["l3"]]
    return positions


def _smpl_orientations(motion: Motion) -> np.ndarray:
    turns, valid = np.full((len(motion), len(_SMPL_ORDER), 4), np.nan), motion.valid
    if valid.any():
        to_world = Rotation.from_quat(motion.orientations[valid][:, _SMPL_ORDER].reshape(-1, 4)) * smpl.TO_SEGMENT
        turns[valid] = to_world.as_quat(scalar_first=True).reshape(-1, len(_SMPL_ORDER), 4)
    return turns
