"""The measured contact forces of a trial, whatever measured them."""

import warnings
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from kinodyn.body.body import MASS_RANGE, Body
from kinodyn.body.carried import with_loads
from kinodyn.contact.forces import SITES, ContactForces
from kinodyn.contact.scene import Scene
from kinodyn.contact.sites.geometry import site_centres
from kinodyn.contact.sites.table import FEET
from kinodyn.errors import InvalidInput, KinodynWarning
from kinodyn.formats import is_bag
from kinodyn.formats.force_table import read_force_table
from kinodyn.formats.plates import Plates
from kinodyn.measurement.mismatch import TOLERANCE, Comparison
from kinodyn.measurement.plates.assignment import assign_plates
from kinodyn.measurement.plates.files import is_force_table
from kinodyn.measurement.plates.floor_work import unmeasured_support
from kinodyn.measurement.plates.forces import CONTACT_THRESHOLD, low_pass, read_plates, sample, site_forces
from kinodyn.measurement.reconcile import at_contacts
from kinodyn.measurement.rig import parse_rig, read_rig
from kinodyn.measurement.sensors import SensorChannel, sensor_touching, sensor_wrenches
from kinodyn.measurement.trials import Trial
from kinodyn.motion.motion import Motion
from kinodyn.motion.resampling import neighbours
from kinodyn.sensing.pipeline import estimate_contacts

_TOO_LIGHT = 0.95  # of the given weight; where plates carry less, the mass may be why frames are left out
_REGAINED = 1.5  # times the measured frames; a mass that measures so many more is the likelier one
_NOTEWORTHY = 0.3  # s for which a plate is shared, above which the user is told
_HOLE = 0.15  # s between the rows of a table, beyond which nothing is interpolated


@dataclass(frozen=True, eq=False)
class Measurement:
    """What was measured at each frame of a motion.

    Attributes:
        forces: For each of `SITES`; NaN where not measured.
        channels: Worn and held sensors, with the clock offsets and biases that were found.
        plate_feet: The foot on each plate, as a trial table has it.
        is_mass_in_doubt: Whether the user has been warned that the plates carry less than the given mass.
    """

    forces: ContactForces
    channels: list[SensorChannel] = field(default_factory=list)
    plate_feet: str = ""
    is_mass_in_doubt: bool = False


def measure(
    trial: Trial, motion: Motion, body: Body, scene: Scene | None = None, *, correct: bool | None = None
) -> Measurement:
    """Read a trial's forces: a bag's sensors, force plates, or a CSV table.

    Args:
        trial: Names the force file, and says how it lines up with the motion.
        motion: The trial's poses.
        body: The person, without what they carry.
        scene: What they touch and carry.
        correct: Whether to reconcile the wrenches with the motion. By default only sensors in a bag
            are, since plates are more accurate than a body model.
    """
    at = _on_force_clock(trial, motion)
    weight = with_loads(body, scene.loads if scene else ()).weight
    if is_bag(trial.forces):
        found = _from_sensors(trial, motion, body, scene, weight, reconcile=correct is not False)
    elif trial.rig:
        raise InvalidInput(f"a rig describes the sensors of a bag, which {trial.forces} is not; leave it out")
    else:
        if is_force_table(trial.forces):
            found = _from_table(trial, at, weight)
        else:
            found = _from_plates(trial, replace(motion, time=at), body, weight)
        found = replace(found, forces=replace(found.forces, time=motion.time))
    if trial.measured_s is not None:
        inside = [(at >= low - 1e-9) & (at <= high + 1e-9) for low, high in trial.measured_s]
        found.forces.forget(~np.any(inside, axis=0))
    if not found.is_mass_in_doubt:
        _check_belonging(trial, motion, body, found.forces, weight)
    if correct and not found.channels:
        found = replace(found, forces=_reconciled(found.forces, motion, body, scene, weight))
    return found


def _on_force_clock(trial: Trial, motion: Motion) -> np.ndarray:
    """Return the time of each frame on the force file's clock. That of a C3D starts at zero."""
    if trial.first_frame_s is not None:
        first = trial.first_frame_s
    elif trial.forces.suffix.lower() == ".c3d":
        first = motion.time_cut_off
    else:
        first = motion.time[0]
    return motion.time - motion.time[0] + first


def _reconciled(forces: ContactForces, motion: Motion, body: Body, scene: Scene | None, weight: float) -> ContactForces:
    """Return the physical wrenches that are nearest to those of plates or of a table."""
    estimate = estimate_contacts(motion, body, scene=scene, contact_override=forces.in_contact)
    centres = _site_centres(motion)
    lever = np.where(np.isfinite(forces.cop), forces.cop, centres) - estimate.com[:, None]
    moment_about_com = np.nan_to_num(forces.moment) + np.cross(lever, forces.force)
    wrenches = np.concatenate([forces.force, moment_about_com], axis=2)
    touching = np.where(np.isfinite(wrenches).all(axis=2), forces.in_contact, np.nan)
    return at_contacts(wrenches, touching, centres, estimate, weight, reconcile=True)


def _check_belonging(trial: Trial, motion: Motion, body: Body, forces: ContactForces, weight: float) -> None:
    """Refuse forces that miss the motion altogether, and warn of those that are far from what it requires."""
    if np.isnan(forces.force[motion.valid]).all():
        raise InvalidInput(
            f"{trial.forces} measures no frame of {_motion_of(trial)}; check that they are one trial, on one clock"
        )
    only_feet_measured = np.isnan(forces.in_contact[:, 2:]).all(axis=1)
    is_whole = only_feet_measured & ~unmeasured_support(motion, forces)
    comparison = Comparison.of(motion, body, np.where(is_whole, forces.force[:, :2, 2].sum(axis=1), np.nan), weight)
    gap = comparison.typical_gap()
    if gap > TOLERANCE:
        problem = f"the forces of {trial.forces.name} are typically {gap:.2f} body weights off"
        message = f"{problem} what {_motion_of(trial)} calls for: {comparison.cause()}"
        warnings.warn(message, KinodynWarning, stacklevel=2)


def _motion_of(trial: Trial) -> str:
    """Name the motion in a message that has named the force file."""
    return "the motion" if trial.motion == trial.forces else trial.motion.name


def _site_centres(motion: Motion) -> np.ndarray:
    return site_centres(motion.skeleton, motion.positions, motion.rotations())


def _from_sensors(
    trial: Trial, motion: Motion, body: Body, scene: Scene | None, weight: float, *, reconcile: bool
) -> Measurement:
    from kinodyn.formats.bag.recording import read_session, read_wrenches

    session = read_session(trial.forces)
    if not (trial.rig or (session and session.rig)):
        raise InvalidInput(f"{trial.forces} does not describe its force sensors; give a rig file")
    rig = read_rig(trial.rig) if trial.rig else parse_rig(session.rig if session else "")
    channels = [SensorChannel(sensor, *read_wrenches(trial.forces, sensor.topic)) for sensor in rig.sensors]
    silent = [channel.sensor.topic for channel in channels if len(np.unique(channel.stamps)) < 2]
    if silent:
        raise InvalidInput(f"{trial.forces} has only one reading on {silent[0]}")
    wrenches = sensor_wrenches(channels, motion, estimate_contacts(motion, body, scene=scene), rig.smoothing)
    touching = sensor_touching(channels, wrenches)
    estimate = estimate_contacts(motion, body, scene=scene, contact_override=touching)
    forces = at_contacts(wrenches, touching, _site_centres(motion), estimate, weight, reconcile=reconcile)
    return Measurement(forces, channels)


def _from_table(trial: Trial, at: np.ndarray, weight: float) -> Measurement:
    table = read_force_table(trial.forces)
    forces = ContactForces.unknown(at, SITES)
    if np.isnan(table.force).all() or len(table) < 2:
        raise InvalidInput(f"{trial.forces} has no forces; it needs columns such as left_foot_force_z, in N")
    for name in ("force", "cop", "moment"):
        getattr(forces, name)[:] = sample(table.time, getattr(table, name), at)
    before, after, _ = neighbours(table.time, at)
    forces.forget(table.time[after] - table.time[before] > _HOLE)
    touching = np.linalg.norm(np.nan_to_num(forces.force), axis=2) > CONTACT_THRESHOLD * weight
    forces.in_contact[:] = np.where(np.isnan(forces.force).all(axis=2), np.nan, touching)
    return Measurement(forces)


def _from_plates(trial: Trial, motion: Motion, body: Body, weight: float) -> Measurement:
    plates = read_plates(trial.forces, trial.up_axis or motion.up_axis)
    for note in plates.notes:
        warnings.warn(note, KinodynWarning, stacklevel=2)
    count = plates.force.shape[1]
    letters = trial.plate_feet
    if letters is not None and len(letters) != count:
        raise InvalidInput(f"{trial.name}: plate_feet needs one of L, R and - for each of {count} plates")
    if letters is None or trial.measured_s is None:
        found = assign_plates(plates, motion, body)
    if letters is None:
        shares = found.shares
        _warn_of_shared_plates(trial, shares, motion.rate)
    else:
        shares = np.zeros((len(motion), count, len(SITES)))
        shares[..., FEET] = [[letter == "l", letter == "r"] for letter in letters]
    forces = site_forces(plates, shares, motion.time, body.weight)
    plate_feet = (letters or found.plate_feet).upper()
    if trial.measured_s is not None:
        return Measurement(forces, plate_feet=plate_feet)
    forces.forget(~found.measured)
    comparison = _compare_plates(trial, plates, motion, body, weight)
    doubt = _doubt_of_mass(comparison, plates, motion, body, found.measured)
    too_little = f"the plates of {trial.forces.name} read too little for {_motion_of(trial)}"
    if found.measured.any():
        if doubt:
            warnings.warn(f"{too_little}, so frames were left empty: {doubt}", KinodynWarning, stacklevel=2)
        return Measurement(forces, plate_feet=plate_feet, is_mass_in_doubt=bool(doubt))
    if doubt:
        raise InvalidInput(f"{too_little}: {doubt}")
    raise InvalidInput(
        f"{trial.forces} measures no frame of {_motion_of(trial)}: in none does every loaded foot stand on a "
        "plate of its own. If one should, check that they are one trial, on one clock and in the same axes"
    )


def _compare_plates(trial: Trial, plates: Plates, motion: Motion, body: Body, weight: float) -> Comparison:
    """Compare the sum of all plates with the motion, or refuse plates that do not run during it."""
    total = low_pass(plates.time, np.nan_to_num(plates.force[..., 2]).sum(axis=1))
    comparison = Comparison.of(motion, body, sample(plates.time, total, motion.time), weight)
    if not comparison.overlaps:
        raise InvalidInput(
            f"{trial.forces} measures no frame of {_motion_of(trial)}: its plates run from {plates.time[0]:.2f} to "
            f"{plates.time[-1]:.2f} s and the motion from {motion.time[0]:.2f} to {motion.time[-1]:.2f} s; "
            "check that they are one trial, on one clock"
        )
    return comparison


def _doubt_of_mass(comparison: Comparison, plates: Plates, motion: Motion, body: Body, measured: np.ndarray) -> str:
    """Name the smaller mass at which the plates would measure far more frames, if there is one."""
    scale = comparison.weight_carried()
    if scale is None or scale > _TOO_LIGHT:
        return ""
    lighter = Body.from_skeleton(body.skeleton, max(scale * body.mass, MASS_RANGE[0]), sex=body.sex)
    if assign_plates(plates, motion, lighter).measured.sum() <= _REGAINED * measured.sum():
        return ""
    return f"{comparison.blame_mass(scale)}, and that they carry the whole person"


def _warn_of_shared_plates(trial: Trial, shares: np.ndarray, rate: float) -> None:
    for plate in range(shares.shape[1]):
        of_plate = shares[:, plate]
        for is_affected, consequence in (
            (
                (of_plate > 0.0) & (of_plate < 1.0),
                "their sum is measured, and split by the centre of pressure",
            ),
            (np.isnan(of_plate), "their forces are unknown while it cannot tell them apart"),
        ):
            sites = ", ".join(compress(SITES, is_affected.sum(axis=0) > _NOTEWORTHY * rate))
            if sites:
                message = f"plate {plate + 1} of {trial.forces.name} is shared by {sites}: {consequence}"
                warnings.warn(message, KinodynWarning, stacklevel=2)
