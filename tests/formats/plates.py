"""Force plates with a known wrench, and what each format stores of them."""

import numpy as np
from scipy.spatial.transform import Rotation

from tests.formats.exports import cells, joined

CORNER_NAMES = ("PosX_PosY", "NegX_PosY", "NegX_NegY", "PosX_NegY")
SAMPLES = 60
SENSOR = np.array([0.004, -0.002, 0.04])  # m from the centre of the top, with Z down
KISTLER_SPACING = (0.21, 0.35)  # m
CALIBRATION = np.eye(6) * 50.0 + np.arange(36).reshape(6, 6) / 10.0


class Plate:
    """A plate with Z down that is turned about the vertical, and reads what it bears from a person's foot."""

    def __init__(self, force, cop, free_moment, heading=0.4):
        self.force, self.cop, self.free_moment = force, cop, free_moment
        self.centre = np.array([*cop.mean(axis=0)[:2], 0.0])
        self.axes = Rotation.from_euler("xz", [np.pi, heading]).as_matrix()
        corners = np.array([[1, 1, 0], [-1, 1, 0], [-1, -1, 0], [1, -1, 0]]) * [1.5, 1.0, 0.0]
        self.corners = self.centre + corners @ self.axes.T

    def reaction(self, about=(0.0, 0.0, 0.0)):
        """Return the force, its moment about a point and the centre of pressure, in the plate's frame."""
        force, cop = self.force @ self.axes, (self.cop - self.centre) @ self.axes
        return force, np.cross(cop - about, force) + np.outer(self.free_moment, self.axes[2]), cop

    def action(self, *, local):
        force, moment, cop = self.reaction(about=(0.2, -0.3, 0.02))
        if local:
            return np.hstack([-force, -moment, cop])
        return np.hstack([-force @ self.axes.T, -moment @ self.axes.T, self.cop])

    def corner_lines(self, prefix, scale):
        return [
            [f"{prefix}{name}_{axis}", f"{scale * value:.7f}"]
            for name, corner in zip(CORNER_NAMES, self.corners, strict=True)
            for axis, value in zip("XYZ", corner, strict=True)
        ]


def qualisys_plate_text(plate, *, rate=1000, first=1, local=True, clock=2, column_names=True):
    lines = [
        ["NO_OF_SAMPLES", len(plate.force)],
        ["FREQUENCY", rate],
        ["FIRST_SAMPLE", first],
        ["DESCRIPTION", f"Force data in {'local (force plate)' if local else 'world (lab)'} coordinates"],
        ["DATA_INCLUDED", "Force"],
        *([key.upper(), value] for key, value in plate.corner_lines("FORCE_PLATE_CORNER_", 1e3)),
    ]
    if column_names:
        vectors = [f"{name}_{axis}" for name in ("Force", "Moment", "COP") for axis in "XYZ"]
        lines.append(["SAMPLE", "TIME"][:clock] + vectors)
    for number, row in enumerate(plate.action(local=local) * np.repeat([1.0, 1.0, 1e3], 3), first):
        lines.append([*[number, f"{(number - 1) / rate:.5f}"][:clock], *cells(row), ""])
    return joined(lines, "\t")


def motive_plate_text(plate, *, per_frame=1, first=0, lost=slice(0)):
    readings = plate.action(local=True)
    readings[lost] = 0.0
    lines = [
        ["Format Version", "1.0", ""],
        ["Capture Frame Rate", f"{100 * per_frame:.2f}", ""],
        ["Export Frame Rate", "100.00", ""],
        ["Total Exported Frames", len(readings), ""],
        ["Coordinate Space", "Local", ""],
        ["Mocap Rate", "100.00", ""],
        ["Mocap Rate Multiple", f"{per_frame:.2f}", ""],
        [],
        *plate.corner_lines("", 1.0),
        [],
        ["MocapFrame, MocapTime, DeviceFrame, Fx, Fy, Fz, Mx, My, Mz, Cx, Cy, Cz"],
    ]
    for number, row in enumerate(readings, first * per_frame):
        lines.append([number // per_frame, f"{number // per_frame / 100:.6f}", number, *cells(row)])
    return joined(lines, ",")


def random_plate(seed=0):
    rng = np.random.default_rng(seed)
    force = rng.uniform([-90.0, -90.0, 300.0], [90.0, 90.0, 900.0], (SAMPLES, 3))
    cop = rng.uniform([1.9, -3.2, 0.0], [2.3, -2.8, 0.0], (SAMPLES, 3))
    return Plate(force, cop, rng.uniform(-5.0, 5.0, SAMPLES), heading=rng.uniform(-3.0, 3.0))


def channels_of(plate, kind):
    """Return what a plate of a C3D type stores, with lengths in mm, and its ORIGIN."""
    if kind == 1:
        force, _, cop = plate.reaction()
        return np.column_stack([force, 1e3 * cop[:, :2], -1e3 * plate.free_moment]), np.zeros(3)
    if kind == 3:
        force, moment, _ = plate.reaction(about=SENSOR * [0, 0, 1])
        a, b = KISTLER_SPACING
        # Where each of the eight channels acts, and along which axis.
        places = [(0, b), (0, -b), (a, 0), (-a, 0), (a, b), (-a, b), (-a, -b), (a, -b)]
        directions = np.eye(3)[[0, 0, 1, 1, 2, 2, 2, 2]]
        to_wrench = np.hstack([directions, np.cross([(*place, 0) for place in places], directions)])
        return np.hstack([force, moment]) @ np.linalg.pinv(to_wrench), 1e3 * np.array([a, b, -SENSOR[2]])
    force, moment, _ = plate.reaction(about=SENSOR)
    wrench = np.hstack([force, 1e3 * moment])
    return (wrench if kind == 2 else wrench @ np.linalg.pinv(calibration_of(kind))), -1e3 * SENSOR


def calibration_of(kind):
    return np.vstack([CALIBRATION, np.ones((2, 6))]) if kind == 5 else CALIBRATION


def plate_parameters(plate, kind):
    readings, origin = channels_of(plate, kind)
    count = readings.shape[1]
    return readings, {
        "POINT:UNITS": ["mm"],
        "POINT:LABELS": ["LASI"],
        "ANALOG:SCALE": np.ones(count),
        "ANALOG:OFFSET": np.zeros(count, dtype=int),
        "FORCE_PLATFORM:USED": [1],
        "FORCE_PLATFORM:TYPE": [kind],
        "FORCE_PLATFORM:CORNERS": [1e3 * plate.corners],
        "FORCE_PLATFORM:ORIGIN": [origin],
        "FORCE_PLATFORM:CHANNEL": [np.arange(count) + 1],
        "FORCE_PLATFORM:CAL_MATRIX": [calibration_of(kind)],
    }
