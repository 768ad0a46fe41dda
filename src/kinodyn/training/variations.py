"""Other motions made from a measured one, with the forces that mechanics then demands.

A few minutes of level, straight gait by adults must stand for children, slopes, stairs and turns. Each
change here moves the body and the true wrenches together, so that Newton's law holds as well as before.
"""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import polynomial
from scipy.ndimage import gaussian_filter1d

from kinodyn.body.body import GRAVITY
from kinodyn.motion.axes import turned
from kinodyn.sensing.signals import BALL, BENDS, CHEST, COM, FOOT_LEFTWARD, HEEL, KNEE, PELVIS, PELVIS_LEFTWARD, SPIN
from kinodyn.synthetic.capture_errors import smooth_noise
from kinodyn.training.examples import COP, FORCE, FREE_MOMENT

TRUNK = [COM, PELVIS, CHEST]
POINTS = [*TRUNK, *HEEL, *BALL, *KNEE]
_DIRECTIONS = [PELVIS_LEFTWARD, *FOOT_LEFTWARD]

_TRAVELLING = 0.3  # m/s
_FLIGHT_FORCE = 0.1  # body weights on both feet, under which the person is in the air
_PLANTED_FORCE = 0.6  # body weights; a foot that presses so hard moves with the ground or the belt

# One draw picks the path: under the first bound a walk takes stairs, under the second a bend, and
# whatever else travels takes a slope under the third.
_STAIRS_BOUND = 0.15
_BEND_BOUND = 0.4
_SLOPE_BOUND = 0.5

# The chances of the other variations.
_TOES_FIRST_CHANCE = 0.1
_TOES_FIRST_CHANCE_ON_STAIRS = 0.7
_SHIFT_CHANCE = 0.3
_PUSH_CHANCE = 0.7
_REVERSAL_CHANCE = 0.07

# Their sizes.
_STAIR_STEP_SCALES = (0.45, 0.8)
_STAIR_SLOPES = (-0.65, 0.6)
_SLOPE_STD = 0.06
_LOG_STRETCH_STDS = (0.1, 0.22, 0.05)  # forwards, sideways and in time
_TIGHTEST_CURVATURE = 1.2  # 1/m
_LARGEST_CENTRIPETAL = 1.6  # m/s^2
_HEEL_LIFTS = (0.3, 2.0)  # times the height that the toes had
_PUSH = (0.03, 0.035, 0.07)  # of the vertical force, along each axis
_FLYING_PUSH = (0.08, 0.05, 0.07)  # the same in a clip with a flight
_PUSH_TIMES = (0.03, 0.08)  # s for which a push lasts
_LONGEST_LIFT = 0.12  # s; an upward push that lasted longer would carry the body off its feet
_STEADY_PUSH = 0.7  # against the part that comes and goes
_SHIFT = 0.5  # at most, of the product of the feet's shares
_SHIFT_TIMES = (0.04, 0.15)  # s
_TOES_UP_SOFTNESS = 0.004  # m
_COM_HEIGHT = 1.15  # leg lengths


@dataclass
class Clip:
    """A second or two of an example, which the variations change in place."""

    time: np.ndarray
    signals: np.ndarray
    wrenches: np.ndarray
    size: float

    @property
    def step(self) -> float:
        """The time from one frame to the next, in s."""
        return float(self.time[-1] - self.time[0]) / (len(self.time) - 1)

    @property
    def velocity(self) -> np.ndarray:
        """The mean velocity of the centre of mass, in m/s."""
        return (self.signals[-1, COM] - self.signals[0, COM]) / (self.time[-1] - self.time[0])


def vary(clip: Clip, rng: np.random.Generator) -> None:
    """Apply a random choice of the variations to a clip with forces."""
    _leave_the_treadmill(clip)
    speed = clip.velocity[0]
    travels = speed > _TRAVELLING
    flies = bool((clip.wrenches[..., 2].sum(axis=1) < _FLIGHT_FORCE).any())
    walks = travels and not flies
    path = rng.random()
    on_stairs = walks and path < _STAIRS_BOUND
    if on_stairs:
        _stretch(clip, forward=rng.uniform(*_STAIR_STEP_SCALES), sideways=1.0, slower=1.0)
        _tilt(clip, rng.uniform(*_STAIR_SLOPES))
    else:
        _stretch(clip, *np.exp(rng.normal(0.0, _LOG_STRETCH_STDS)))
        if walks and path < _BEND_BOUND:
            _bend(clip, rng.uniform(-1.0, 1.0) * min(_TIGHTEST_CURVATURE, _LARGEST_CENTRIPETAL / speed**2))
        elif travels and path < _SLOPE_BOUND:
            _tilt(clip, rng.normal(0.0, _SLOPE_STD))
    if travels and rng.random() < (_TOES_FIRST_CHANCE_ON_STAIRS if on_stairs else _TOES_FIRST_CHANCE):
        _land_on_the_toes(clip, rng.uniform(*_HEEL_LIFTS))
    if rng.random() < _SHIFT_CHANCE:
        _shift_the_weight(clip, rng)
    if rng.random() < _PUSH_CHANCE:
        _push(clip, rng, rng.random() * np.array(_FLYING_PUSH if flies else _PUSH))
    if rng.random() < _REVERSAL_CHANCE:
        _reverse(clip)


def _reverse(clip: Clip) -> None:
    """Play the clip backwards, which takes the same forces."""
    clip.time = -clip.time[::-1]
    clip.signals = clip.signals[::-1]
    clip.wrenches = clip.wrenches[::-1]


def _leave_the_treadmill(clip: Clip) -> None:
    """Make planted feet stand still, and the person start at the origin and face X."""
    moves = np.diff(clip.signals[:, BALL, :2], axis=0)[clip.wrenches[1:, :, 2] > _PLANTED_FORCE]
    shift = np.zeros((len(clip.time), 1, 3))
    shift[..., :2] = -clip.signals[0, COM, :2]
    if len(moves):
        shift[:, 0, :2] -= np.outer(clip.time - clip.time[0], np.median(moves, axis=0) / clip.step)
    clip.signals[:, POINTS] += shift
    clip.wrenches[..., COP] += shift
    leftward = clip.signals[:, PELVIS_LEFTWARD].mean(axis=0)
    yaw = np.arctan2(leftward[0], leftward[1])
    clip.signals[:, :BENDS] = turned(clip.signals[:, :BENDS], yaw)
    for columns in (FORCE, COP):
        clip.wrenches[..., columns] = turned(clip.wrenches[..., columns], yaw)


def _move_feet(clip: Clip, shifts: np.ndarray) -> None:
    clip.signals[:, HEEL] += shifts
    clip.signals[:, BALL] += shifts
    clip.wrenches[..., COP] += shifts


def _stretch(clip: Clip, forward: float, sideways: float, slower: float) -> None:
    """Lengthen, widen and slow the steps. Heights grow with time squared, which keeps gravity as it is."""
    scale = np.array([forward, sideways, slower**2])
    _move_feet(clip, (scale - 1.0) * 0.5 * (clip.signals[:, HEEL] + clip.signals[:, BALL]))
    clip.signals[:, [*TRUNK, *KNEE]] *= scale
    clip.signals[:, SPIN] *= scale.prod() / scale
    clip.wrenches[..., FORCE] *= scale / slower**2
    clip.time = slower * clip.time
    clip.size = clip.size * slower**2


def _tilt(clip: Clip, slope: float) -> None:
    """Raise the path as it advances. The feet stay level, as on stairs."""
    _move_feet(clip, slope * clip.signals[:, BALL, :1] * [0.0, 0.0, 1.0])
    clip.signals[:, TRUNK, 2] += slope * clip.signals[:, COM, :1]
    clip.signals[:, KNEE, 2] += 0.5 * slope * (clip.signals[:, BALL, 0] + clip.signals[:, COM, :1])
    clip.wrenches[..., 2] += slope * clip.wrenches[..., 0]


def _land_on_the_toes(clip: Clip, lift: float) -> None:
    """Wherever the toes point up, lower the ball to where the heel was, and lift the heel instead."""
    ball_above_heel = clip.signals[:, BALL, 2] - clip.signals[:, HEEL, 2]
    toes_up = _TOES_UP_SOFTNESS * np.logaddexp(0.0, ball_above_heel / _TOES_UP_SOFTNESS - 1.0)
    clip.signals[:, BALL, 2] -= toes_up
    clip.signals[:, HEEL, 2] += lift * toes_up
    clip.wrenches[..., COP.start :] = np.nan


def _bend(clip: Clip, curvature: float) -> None:
    """Wrap the path around a circle, and lean into it."""
    signals = clip.signals
    wrenches = clip.wrenches
    lean = curvature * clip.velocity[0] ** 2 / GRAVITY
    along = signals[:, COM, 0].copy()
    speed = np.gradient(along, clip.step)[:, None]
    signals[:, [*TRUNK, *KNEE], 1] += lean * (signals[:, [*TRUNK, *KNEE], 2] - signals[:, BALL, 2].min())
    inward = curvature * signals[:, COM, 1:2]
    wrenches[..., 0] *= 1.0 - inward
    shares = wrenches[..., 2] / np.maximum(wrenches[..., 2].sum(axis=1, keepdims=True), 0.1)
    # The centripetal and the Coriolis force.
    inward_speed = np.gradient(signals[:, COM, 1:2], clip.step, axis=0)
    wrenches[..., 1] += shares * curvature * (1.0 - inward) * speed**2 / GRAVITY
    wrenches[..., 0] -= shares * 2.0 * curvature * speed * inward_speed / GRAVITY
    wrenches[..., FORCE] = turned(wrenches[..., FORCE], curvature * along[:, None])
    wrenches[..., FREE_MOMENT] = np.nan
    signals[:, _DIRECTIONS] = turned(signals[:, _DIRECTIONS], curvature * signals[:, [PELVIS, *BALL], 0])
    spins = turned(np.diff(signals[:, SPIN], axis=0, prepend=signals[:1, SPIN]), curvature * along)
    signals[:, SPIN] = np.cumsum(spins, axis=0)

    def wrapped(points: np.ndarray) -> np.ndarray:
        return turned(points * [0.0, 1.0, 1.0] - [0.0, 1.0 / curvature, 0.0], curvature * points[..., 0])

    signals[:, POINTS] = wrapped(signals[:, POINTS])
    wrenches[..., COP] = wrapped(wrenches[..., COP])


def _push(clip: Clip, rng: np.random.Generator, strength: np.ndarray) -> None:
    """Change each foot's force by a smooth, random share of its vertical force, and let the body follow."""
    frames = len(clip.time)
    change = smooth_noise(rng, frames, rng.uniform(*_PUSH_TIMES) / clip.step, 3)
    change[:, 2] -= gaussian_filter1d(change[:, 2], _LONGEST_LIFT / clip.step)
    lean = _STEADY_PUSH * rng.standard_normal(3) * [1.0, 1.0, 0.0] * strength
    change = change * strength + lean
    vertical = clip.wrenches[..., 2:3]
    unmeasured = np.isnan(vertical.sum(axis=1)) * change
    _add_forces(clip, vertical * change[:, None], unmeasured, lean)


def _shift_the_weight(clip: Clip, rng: np.random.Generator) -> None:
    """While both feet bear, let one take some of the other's load. Each still pushes along its own line."""
    force = clip.wrenches[..., FORCE]
    load = np.nan_to_num(force[..., 2]).clip(min=0.0)
    others_share = load[:, ::-1] / np.maximum(load.sum(axis=1, keepdims=True), _FLIGHT_FORCE)
    favour = rng.standard_normal() + smooth_noise(rng, len(load), rng.uniform(*_SHIFT_TIMES) / clip.step, 1)
    gains = np.tanh(_SHIFT * rng.random() * favour) * others_share * [1.0, -1.0]
    _add_forces(clip, gains[..., None] * force, unmeasured=np.zeros(3), lean=np.zeros(3))


def _add_forces(clip: Clip, added: np.ndarray, unmeasured: np.ndarray, lean: np.ndarray) -> None:
    """Add to the feet's forces, and change the momentum and the angular momentum to suit.

    Args:
        clip: It is changed.
        added: To each foot's force, in body weights, shape (n, 2, 3).
        unmeasured: What is added in all where that is NaN. It broadcasts to shape (n, 3).
        lean: The steady part of the added force, into which the body leans, shape (3,).
    """
    moment_before = _moment_about_com(clip)
    clip.wrenches[..., FORCE] += added
    shift = _integrated_twice(clip, np.nan_to_num(added.sum(axis=1)) + unmeasured)
    progress = np.linspace(-1.0, 1.0, len(shift))
    # The steps follow the trend; the rest is the trunk's sway over them.
    trend = polynomial.polyval(progress, polynomial.polyfit(progress, shift, 2)).T
    shift += _COM_HEIGHT * clip.size * lean
    clip.signals[:, TRUNK] += shift[:, None]
    clip.signals[:, KNEE] += 0.5 * (shift + trend)[:, None]
    _move_feet(clip, trend[:, None])
    clip.signals[:, SPIN] += _integrated_twice(clip, np.nan_to_num(_moment_about_com(clip) - moment_before))


def _moment_about_com(clip: Clip) -> np.ndarray:
    """Return that of the feet's forces, in body weights times m. The ball stands in for an unknown pressure."""
    cop = clip.wrenches[..., COP]
    levers = np.where(np.isnan(cop), clip.signals[:, BALL], cop) - clip.signals[:, COM, None]
    return np.cross(levers, clip.wrenches[..., FORCE]).sum(axis=1)


def _integrated_twice(clip: Clip, in_body_weights: np.ndarray) -> np.ndarray:
    """Turn a force into the travel that it causes, or a moment into the spin."""
    acceleration = GRAVITY * in_body_weights
    return np.cumsum(np.cumsum(acceleration, axis=0) - acceleration, axis=0) * clip.step**2


def resize(clip: Clip, factor: float) -> None:
    """Scale the person at the same Froude number, which leaves forces in body weights as they are."""
    clip.time = clip.time * factor**0.5
    clip.size = clip.size * factor
    clip.signals[:, POINTS] *= factor
    clip.signals[:, SPIN] *= factor**2
    clip.wrenches[..., COP.start :] *= factor
