"""An estimate that has passed the check stage."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from kinodyn.body.body import Body
from kinodyn.body.carried import with_loads
from kinodyn.contact.forces import ContactForces, Flag
from kinodyn.contact.scene import Scene
from kinodyn.dynamics.held.objects import held_loads
from kinodyn.motion.faults.fault import Fault, merged
from kinodyn.motion.faults.recording import checked, live_faults
from kinodyn.motion.motion import Motion
from kinodyn.sensing.pipeline import estimate_contacts
from kinodyn.sensing.whole_recording.flight import check_flight
from kinodyn.sensing.whole_recording.tilt import check_tilt
from kinodyn.sensing.whole_recording.weight import check_mean_force

_LATEST_FINDING = 0.07  # s by which a live stream may notice a fault after it has happened


def checked_estimate(
    motion: Motion, body: Body, *, scene: Scene | None = None, live: bool = False, **options: Any
) -> tuple[Motion, ContactForces]:
    """Repair a motion's poses, estimate its forces, and check the two as a whole.

    Args:
        motion: As it was read. It is left untouched.
        body: The person, without what they carry.
        scene: One that says where or when something is binds the motion to its axes or its clock.
        live: Play the motion as a live stream, which repairs its poses by itself.
        options: The other keywords of `estimate_contacts`.

    Returns:
        The motion that the forces belong to, with its `faults` and `notes`, and those forces.
    """
    scene = scene or Scene()
    keeps_clock = any(load.held for load in scene.loads)
    keeps_axes = bool(scene.surfaces)

    estimate = partial(estimate_contacts, body=body, scene=scene, live=live, **options)
    as_read = motion
    motion, forces = _repair_and_estimate(as_read, estimate, live)
    verdicts = []
    for check, may_correct in ((check_tilt, not keeps_axes), (check_flight, not keeps_clock)):
        verdict = check(motion, forces, may_correct=may_correct)
        if verdict.correction:
            as_read = verdict.correction(as_read)
            motion, forces = _repair_and_estimate(as_read, estimate, live)
        verdicts.append(verdict)
    weight = with_loads(body, scene.loads).weight + held_loads(scene.loads, motion, live=live).weight(motion.time)
    verdicts.append(check_mean_force(motion, forces, weight))

    doubts = [Fault(motion.time[0], motion.time[-1], each.doubt, repaired=False) for each in verdicts if each.doubt]
    if doubts:
        forces.flags[:] |= Flag.SUSPECT
    notes = (*motion.notes, *(verdict.note for verdict in verdicts if verdict.note))
    return replace(motion, faults=merged([*motion.faults, *doubts], motion.time), notes=notes), forces


def _repair_and_estimate(
    motion: Motion, estimate: Callable[[Motion], ContactForces], live: bool
) -> tuple[Motion, ContactForces]:
    if live:
        forces = estimate(motion)
        faults = (_as_flagged(fault, forces) for fault in (*motion.faults, *live_faults(motion)))
        return replace(motion, faults=merged(faults, motion.time)), forces
    motion = checked(motion)
    return motion, estimate(motion)


def _as_flagged(fault: Fault, forces: ContactForces) -> Fault:
    """Give a fault the span that a live stream flagged for it, which starts later and may end later."""
    frames = fault._replace(end=fault.end + _LATEST_FINDING).frames(forces.time)
    flag = Flag.FILLED if fault.repaired else Flag.SUSPECT
    flagged = forces.time[frames][np.flatnonzero(forces.flags[frames] & flag)]
    return fault._replace(start=flagged[0], end=flagged[-1]) if len(flagged) else fault
