"""The measured contact forces of a trial, whatever measured them."""

import warnings
from dataclasses import dataclass, field, replace

import numpy as np

from kinodyn.body.body import Body
from kinodyn.body.carried import with_loads
from kinodyn.contact.forces import SITES, ContactForces
from kinodyn.contact.scene import Scene
from kinodyn.contact.sites.geometry import site_centres
from kinodyn.dynamics.momentum import required_wrench
from kinodyn.errors import InvalidInput, KinodynWarning
from kinodyn.formats import is_bag
from kinodyn.formats.force_table import read_force_table
from kinodyn.measurement.plates.assignment import assign_plates
from kinodyn.measurement.plates.forces import CONTACT_LOAD, foot_forces, read_plates, sample
from kinodyn.measurement.reconcile import at_contacts
from kinodyn.measurement.rig import parse_rig, read_rig
from kinodyn.measurement.sensors import Channel, sensor_touching, sensor_wrenches
from kinodyn.measurement.trials import Trial
from kinodyn.motion.motion import Motion
from kinodyn.motion.resampling import neighbours
from kinodyn.sensing.pipeline import estimate_contacts

_MISMATCH = 0.25  # body weights
_HOLE = 0.15  # s between the rows of a table


@dataclass(frozen=True, eq=False)
class Measurement:
    """What was measured at each frame of a motion.

    Attributes:
        forces: For each of `SITES`; NaN where not measured.
        channels: Worn and held sensors, with the clock offsets and biases that were found.
        plate_feet: The foot on each plate, as a trial table has it.
    """

    forces: ContactForces
    channels: list[Channel] = field(default_factory=list)
    plate_feet: str = ""


def measure(
    trial: Trial, motion: Motion, body: Body, scene: Scene | None = None, *, correct: bool | None = None
) -> Measurement:
    """Read a trial's forces: a bag's sensors, a C3D's or a `.mot`'s plates, or a CSV table.

    Args:
        correct: Whether to reconcile the wrenches with the motion. By default only sensors in a bag
            are, since plates are more accurate than a body model.
    """
    own_clock = trial.forces.suffix.lower() != ".c3d"
    first = motion.time[0] * own_clock if trial.first_frame_s is None else trial.first_frame_s
    at, weight = motion.time - motion.time[0] + first, with_loads(body, scene.loads if scene else ()).weight
    if is_bag(trial.forces):
        found = _from_sensors(trial, motion, body, scene, weight, correct is not False)
    elif trial.rig:
        raise InvalidInput(f"a rig describes the sensors of a bag, which {trial.forces} is not; leave it out")
    else:
        tabled = trial.forces.suffix.lower() == ".csv"
        found = _from_table(trial, at, weight) if tabled else _from_plates(trial, replace(motion, time=at), body)
        found = replace(found, forces=replace(found.forces, time=motion.time))
    if trial.measured_s is not None:
        inside = [(at >= low - 1e-9) & (at <= high + 1e-9) for low, high in trial.measured_s]
        found.forces.forget(~np.any(inside, axis=0))
    _check_belonging(trial, motion, body, found.forces, weight)
    if correct and not found.channels:
        forces = found.forces
        estimate = estimate_contacts(motion, body, scene=scene, contact_override=forces.in_contact)
        lever = np.where(np.isfinite(forces.cop), forces.cop, _points(motion)) - estimate.com[:, None]
        wrenches = np.concatenate([forces.force, np.nan_to_num(forces.moment) + np.cross(lever, forces.force)], axis=2)
        touching = np.where(np.isfinite(wrenches).all(axis=2), forces.in_contact, np.nan)
        found = replace(
            found, forces=at_contacts(wrenches, touching, _points(motion), estimate, weight, reconcile=True)
        )
    return found


def _check_belonging(trial: Trial, motion: Motion, body: Body, forces: ContactForces, weight: float) -> None:
    if np.isnan(forces.force[motion.valid]).all():
        raise InvalidInput(
            f"{trial.forces} measures no frame of {trial.motion.name}; check that they are one trial, on one clock"
        )
    required = required_wrench(motion, body, width=0.03)[1][:, 2] / body.weight
    gaps = forces.force[:, :2, 2].sum(axis=1) / weight - required
    gaps = gaps[np.isfinite(gaps) & np.isnan(forces.in_contact[:, 2:]).all(axis=1)]
    if len(gaps) and (typical := np.median(np.abs(gaps))) > _MISMATCH:
        message = f"{trial.forces.name} is typically {typical:.2f} body weights off what {trial.motion.name} calls for"
        warnings.warn(
            f"{message}; check the mass, the clocks and that they are one trial", KinodynWarning, stacklevel=2
        )


def _points(motion: Motion) -> np.ndarray:
    return site_centres(motion.skeleton, motion.positions, motion.rotations())


def _from_sensors(
    trial: Trial, motion: Motion, body: Body, scene: Scene | None, weight: float, correct: bool
) -> Measurement:
    from kinodyn.formats.bag.recording import read_session, read_wrenches

    session = read_session(trial.forces)
    if not (trial.rig or (session and session.rig)):
        raise InvalidInput(f"{trial.forces} does not describe its force sensors; give a rig file")
    rig = read_rig(trial.rig) if trial.rig else parse_rig(session.rig if session else "")
    channels = [Channel(sensor, *read_wrenches(trial.forces, sensor.topic)) for sensor in rig.sensors]
    if silent := [channel.sensor.topic for channel in channels if len(np.unique(channel.stamps)) < 2]:
        raise InvalidInput(f"{trial.forces} has only one reading on {silent[0]}")
    wrenches = sensor_wrenches(channels, motion, estimate_contacts(motion, body, scene=scene), rig.smoothing)
    touching = sensor_touching(channels, wrenches)
    estimate = estimate_contacts(motion, body, scene=scene, contact_override=touching)
    return Measurement(at_contacts(wrenches, touching, _points(motion), estimate, weight, reconcile=correct), channels)


def _from_table(trial: Trial, at: np.ndarray, weight: float) -> Measurement:
    table, forces = read_force_table(trial.forces), ContactForces.unknown(at, SITES)
    if np.isnan(table.force).all() or len(table) < 2:
        raise InvalidInput(f"{trial.forces} has no forces; it needs columns such as left_foot_force_z, in N")
    for name in ("force", "cop", "moment"):
        getattr(forces, name)[:] = sample(table.time, getattr(table, name), at)
    before, after, _ = neighbours(table.time, at)
    forces.forget(table.time[after] - table.time[before] > _HOLE)
    load = np.linalg.norm(np.nan_to_num(forces.force), axis=2)
    forces.in_contact[:] = np.where(np.isnan(forces.force).all(axis=2), np.nan, load > CONTACT_LOAD * weight)
    return Measurement(forces)


def _from_plates(trial: Trial, motion: Motion, body: Body) -> Measurement:
    plates = read_plates(trial.forces, trial.up_axis or motion.up_axis)
    count, letters = plates.force.shape[1], trial.plate_feet
    if letters is not None and len(letters) != count:
        raise InvalidInput(f"{trial.name}: plate_feet needs one of L, R and - for each of {count} plates")
    if letters is None or trial.measured_s is None:
        found = assign_plates(plates, motion, body)
    if letters is None:
        nearest = np.clip(np.searchsorted(motion.time, plates.time), 0, len(motion) - 1)
        forces = foot_forces(plates, found.owners[nearest], motion.time, body.weight)
    else:
        forces = foot_forces(plates, np.array(["lr".find(each) for each in letters]), motion.time, body.weight)
    if trial.measured_s is None:
        forces.forget(~found.measured)
    return Measurement(forces, plate_feet=(letters or found.plate_feet).upper())
