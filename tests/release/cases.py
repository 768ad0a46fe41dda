"""The cases on which two versions of kinodyn are compared: every method, mode and kind of scene.

A case is named `<situation>.<method>.<mode>`.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

import kinodyn
from kinodyn import Body, Motion, Scene, Skeleton
from kinodyn.synthetic.capture_errors import as_inertial, as_video
from kinodyn.synthetic.gait import walk
from kinodyn.synthetic.multi_contact.scripts import SCRIPTS, standing
from kinodyn.synthetic.posing import KeyPose, blend, pose
from tests.release.runs import MASS, Case

PAPER_METHODS = ("min-l2", "wbn-d", "wbn-f")
MODES = {"whole-file": False, "live": True}

RATE = 50.0  # Hz
SHORT_EXCERPT = 0.16  # s; the paper's methods cost milliseconds a frame
REAL_EXCERPT = 0.3  # s
LONG_EXCERPT = 1.5  # s
SCRIPT_DURATION = 3.4  # s, in which a script reaches out and loads its contacts
DOUBLE_SUPPORT_TIME = 0.92  # s, when a stroll's weight passes from foot to foot
RAMP_SLOPE = 0.2  # rad

BODY = Body.from_skeleton(Skeleton.from_height(1.75), MASS)

# Files under the folder of reference data. A scene of the same name is used if there is one.
REAL_RECORDINGS = {
    "walk": "recordings/rajagopal2016/rajagopal_walk/walk.trc",
    "child": "recordings/biomechzoo/zoo_HC002D/HC002D06.c3d",
    "run": "recordings/hamner2013/stanford_run19/Run_3.trc",
    "jump": "recordings/opencap2023/opencap_s5/DJ1.trc",
    "stairs": "recordings/pycgm/pycgm_a/Movement_trial.c3d",
    "pull-up": "recordings/laas_parkour/pu02_PKLT.trc",
    "vault": "recordings/laas_parkour/sv03_PKMT.trc",
    "xsens-kick": "formats/samples/kick_v3.mvnx",
    "xsens-walk": "formats/samples/rushed_walk.bvh",
    "lying-down": "cases/floor/crouch_to_lie.bvh",
    "pick-up": "cases/floor/pick_up_from_floor.trc",
}


class Situation(NamedTuple):
    """A motion among its surroundings.

    Attributes:
        telling_time: When what sets the situation apart is under way, in s. Excerpts lie around it.
    """

    motion: Motion
    telling_time: float
    scene: Scene | None = None
    contacts: np.ndarray | None = None

    def excerpt(self, duration: float) -> "Situation":
        """Keep `duration` seconds around the telling time."""
        kept = np.abs(self.motion.time - self.telling_time) < duration / 2.0 + 1e-6
        contacts = None if self.contacts is None else self.contacts[kept]
        return self._replace(motion=self.motion[kept], contacts=contacts)

    def cases(self, name: str, method: str = "default", **options: str) -> dict[str, Case]:
        """Return the situation's case for each mode."""
        return {
            f"{name}.{method}.{mode}": Case(
                self.motion, self.scene, self.contacts, {"method": method, "live": live, **options}
            )
            for mode, live in MODES.items()
        }


@cache
def compact_cases() -> dict[str, Case]:
    """Return the cases whose forces the repository keeps: every method, mode and kind of scene."""
    cases = {}
    for name, situation in _kinds_of_scene().items():
        cases |= situation.cases(name)
        for method in PAPER_METHODS:
            cases |= situation.excerpt(SHORT_EXCERPT).cases(name, method)
    for name, situation in _kinds_of_capture().items():
        cases |= situation.cases(name)
    return cases


def all_cases(reference_data: Path) -> dict[str, Case]:
    """Return the compact cases and the slower ones, with real recordings if `reference_data` holds them."""
    cases = dict(compact_cases())
    scenes = _kinds_of_scene()
    for method in PAPER_METHODS:
        for name, situation in scenes.items():
            cases |= situation.excerpt(LONG_EXCERPT).cases(f"{name}-longer", method)
        for name in ("rate-240", "long-gap", "nan-frames"):
            cases |= _kinds_of_capture()[name].excerpt(0.8).cases(name, method)
    for name in ("floor", "table", "ramp", "bar"):
        cases |= scenes[name].excerpt(SHORT_EXCERPT).cases(f"{name}-cvxpy", solver="cvxpy")
    for name in ("wall", "table", "seat"):
        there_and_back = _scripted(name, duration=None)
        suit = as_inertial(there_and_back.motion, np.random.default_rng(1))
        cases |= there_and_back._replace(motion=suit).cases(f"{name}-inertial")
    cases |= Situation(_stroll(steps=60, rate=60.0), 30.0).cases("over-30-s")
    cases |= _long_lean().cases("table-over-30-s")
    for name, file in REAL_RECORDINGS.items():
        if (reference_data / file).is_file():
            cases |= _real_cases(f"real-{name}", reference_data / file)
    return cases


@cache
def _kinds_of_scene() -> dict[str, Situation]:
    stroll = Situation(_stroll(), DOUBLE_SUPPORT_TIME)
    wall = _scripted("wall")
    table = _scripted("table")
    ice = {"name": "ice", "kind": "box", "center": (0.0, 0.0, -0.5), "size": (20.0, 20.0, 1.0), "friction": 0.05}
    touched_wall = {"name": "wall", "kind": "plane", "touched_by": "right_hand"}
    loads = [{"mass": 10.0, "at": "hands"}, {"mass": 8.0, "at": "back"}]
    drifted = replace(table.motion, positions=table.motion.positions + np.array([-0.15, 0.0, 0.1]))
    return {
        "floor": stroll,
        "wall": wall,
        "table": table,
        "seat": _scripted("seat"),
        "bar": _scripted("bar", duration=2.0)._replace(telling_time=1.4),
        "plank": _scripted("plank", duration=2.0)._replace(telling_time=1.4),
        "ramp": _ramp(),
        "slippery-box": stroll._replace(scene=Scene(surfaces=[ice])),
        "stairs": stroll._replace(motion=_stroll(step_length=0.3, rise=0.17, turn=0.0)),
        "touched-plane": wall._replace(scene=Scene(surfaces=[touched_wall])),
        "drifted-table": table._replace(motion=drifted),
        "carried-load": stroll._replace(scene=Scene(loads=loads)),
        "assumed-hands": table._replace(scene=None),
        "assumed-seat": _scripted("seat")._replace(scene=None),
        "kneeling": _going_into(_kneeling())._replace(telling_time=1.5),
        "lean-on-nothing": _going_into(standing(BODY.skeleton, lean=0.4, bow=0.4))._replace(telling_time=1.5),
        "feet-given": stroll._replace(contacts=_feet_given(stroll.motion.time)),
        "hands-given": table._replace(contacts=_hands_given(table.motion.time)),
    }


@cache
def _kinds_of_capture() -> dict[str, Situation]:
    rng = np.random.default_rng(0)
    steady = _stroll(rate=100.0)
    dense = _stroll(rate=500.0)
    uneven_frames = np.cumsum(rng.integers(3, 12, size=len(dense)))
    motions = {f"rate-{rate}": _stroll(rate=float(rate)) for rate in (30, 60, 120, 240)}
    motions["uneven-stamps"] = dense[uneven_frames[uneven_frames < len(dense)]]
    motions["short-gap"] = steady[np.r_[:100, 108 : len(steady)]]
    motions["long-gap"] = steady[np.r_[:100, 130 : len(steady)]]
    motions["nan-frames"] = _without_poses(steady, np.r_[:3, 90, 110:115, 150:180])
    motions["filled-frames"] = replace(steady, filled=np.abs(steady.time - 1.1) < 0.035)
    motions["inertial"] = as_inertial(steady, rng)
    motions["video"] = as_video(steady, rng)
    return {name: Situation(motion, telling_time=1.1) for name, motion in motions.items()}


def _stroll(**changes: float) -> Motion:
    settings = {"steps": 2, "turn": 0.15, "pause": 0.4, "rate": RATE} | changes
    motion, _ = walk(BODY, **settings)
    return motion


def _through(keys: list[tuple[float, KeyPose]], duration: float, rate: float = RATE) -> Motion:
    time = np.arange(round(duration * rate) + 1) / rate
    return pose(BODY.skeleton, time, blend(keys, time))


def _script(kind: str):
    both_hands = np.array([True, True])
    # Off the middle of each range, so that a hanging body is not symmetric.
    return SCRIPTS[kind](BODY.skeleton, lambda low, high: 0.4 * low + 0.6 * high, both_hands)


def _scripted(kind: str, duration: float | None = SCRIPT_DURATION) -> Situation:
    script = _script(kind)
    last_time, _ = script.keys[-1]
    return Situation(_through(script.keys, duration or last_time), telling_time=2.8, scene=script.scene)


def _long_lean() -> Situation:
    """Lean on a table after 27 s of standing, so that the hands carry load across the 30th second."""
    script = _script("table")
    keys = [(time + 27.0, key_pose) for time, key_pose in script.keys]
    return Situation(_through(keys, duration=33.0, rate=30.0), telling_time=30.0, scene=script.scene)


def _going_into(key_pose: KeyPose) -> Situation:
    upright = standing(BODY.skeleton)
    return Situation(_through([(0.0, upright), (0.3, upright), (1.3, key_pose)], duration=1.8), telling_time=1.3)


def _kneeling() -> KeyPose:
    upright = standing(BODY.skeleton)
    return replace(
        upright,
        pelvis=np.array([0.0, 0.0, 0.48]),
        ankles=upright.ankles - [0.42, 0.0, 0.0],
        wrists=upright.wrists - [0.0, 0.0, 0.4],
    )


def _ramp() -> Situation:
    step_length = 0.5  # m
    motion = _stroll(step_length=step_length, rise=step_length * np.tan(RAMP_SLOPE), turn=0.0)
    normal = (-np.sin(RAMP_SLOPE), 0.0, np.cos(RAMP_SLOPE))
    ramp = {"name": "ramp", "kind": "plane", "point": (0.0, 0.0, 0.0), "normal": normal, "friction": 0.25}
    return Situation(motion, DOUBLE_SUPPORT_TIME, scene=Scene(surfaces=[ramp]))


def _feet_given(time: np.ndarray) -> np.ndarray:
    """State that the left foot is down, then that both feet are off, and leave the rest to the motion."""
    contacts = np.full((len(time), 5), np.nan)
    contacts[time < 0.95, 0] = 1.0
    contacts[(time > 0.97) & (time < 1.15), :2] = 0.0
    return contacts


def _hands_given(time: np.ndarray) -> np.ndarray:
    """State that the left hand touches from before it lands, and that the right never does."""
    contacts = np.full((len(time), 5), np.nan)
    contacts[:, 2] = time > 1.7
    contacts[:, 3] = 0.0
    return contacts


def _without_poses(motion: Motion, frames: np.ndarray) -> Motion:
    positions = motion.positions.copy()
    orientations = motion.orientations.copy()
    positions[frames] = np.nan
    orientations[frames] = np.nan
    return replace(motion, positions=positions, orientations=orientations)


def _real_cases(name: str, file: Path) -> dict[str, Case]:
    """Return cases on the poses as read once, and one in which each version reads the file itself."""
    scene_file = file.with_suffix(".scene.yaml")
    result = kinodyn.estimate(file, MASS, scene=scene_file if scene_file.is_file() else None)
    situation = Situation(result.motion, float(np.median(result.motion.time)), result.scene)
    cases = situation.cases(name)
    cases[f"{name}-from-file.default.whole-file"] = Case(file, result.scene)
    for method in PAPER_METHODS:
        cases |= situation.excerpt(REAL_EXCERPT).cases(name, method)
    return cases
