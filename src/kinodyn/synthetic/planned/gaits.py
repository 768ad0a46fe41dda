"""Random plans in which the feet take turns: limps, stairs, side steps, cuts and bounds.

The numbers are the ranges from which each is drawn, in m, s and rad.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kinodyn.body.body import GRAVITY
from kinodyn.motion.axes import turned
from kinodyn.synthetic.planned.plan import LONG_AGO, OUTWARDS, Plan, Step

_COM_HEIGHT = 0.85  # m
_BALL_AHEAD = 0.07  # m, from the middle of a stance's pressure
_TOE_OUT = 0.1  # rad
_TRAVEL_TIME = 4.6  # s
_SHORTEST_HANDOVER = 0.06  # s; with less double support, the body bounces as in running
_LAST_STANCE = 0.55  # s


class Footfall(NamedTuple):
    """One foot's turn to carry the body.

    Attributes:
        style: Its step, without the times and the place.
        duration: From its landing to the other foot's, in s.
        overlap: How long it stays down after that, in s; negative for a flight.
        velocity: Of the body as it leaves this foot, along the world's X and Y, in m/s.
        width: Between the feet's tracks, in m.
        rise: From the foothold before, in m.
        ahead: How far it lands beyond its place in an even gait, in m.
    """

    style: Step
    duration: float
    overlap: float
    velocity: ArrayLike
    width: float
    rise: float = 0.0
    ahead: float = 0.0


def travel(footfalls: list[Footfall]) -> Plan:
    """Place each foot where it changes the body's velocity as wanted. The body starts and ends at rest."""
    at_rest = {"velocity": (0.0, 0.0), "rise": 0.0, "overlap": 0.12}
    footfalls = [footfalls[1]._replace(**at_rest), *footfalls]  # type: ignore[arg-type]
    for _ in range(2):
        style = footfalls[-2].style._replace(yaw=footfalls[-1].style.yaw, dip=0.0, skew=0.0, load=1.0)
        footfalls.append(footfalls[-2]._replace(style=style, **at_rest))  # type: ignore[arg-type]

    steps: list[Step] = []
    land = -footfalls[0].duration
    middle = land
    level = 0.0
    com = np.zeros(2)
    for at, footfall in enumerate(footfalls):
        before = footfalls[max(at - 1, 0)]
        stance = footfall.duration + footfall.overlap
        com = com + np.multiply(before.velocity, land + 0.5 * stance - middle)
        middle = land + 0.5 * stance
        level += footfall.rise
        # A foot brakes by standing ahead of the body, which also stops short of the corner in its path.
        lead_time = _COM_HEIGHT / (GRAVITY * footfall.duration) - stance / 6.0
        braking = max(lead_time, 0.0) * np.subtract(before.velocity, footfall.velocity)
        outwards = OUTWARDS[footfall.style.foot]
        aside = turned([_BALL_AHEAD + footfall.ahead, 0.5 * outwards * footfall.width], footfall.style.yaw)
        step = footfall.style._replace(
            place=np.append(com + braking + aside, level), yaw=footfall.style.yaw + outwards * _TOE_OUT
        )
        if at < 2:
            steps.append(step._replace(land=LONG_AGO, dip=0.0, skew=0.0, load=1.0))
        else:
            own = footfalls[at - 2]
            loading = before.overlap if before.overlap > _SHORTEST_HANDOVER else step.loading * stance
            unloading = own.overlap if own.overlap > _SHORTEST_HANDOVER else 0.6 * (own.duration + own.overlap)
            lift = land - before.duration + own.overlap
            steps.append(step._replace(lift=lift, land=land, loading=loading, unloading=unloading))
        land += footfall.duration
    return Plan(steps, duration=steps[-1].land + _LAST_STANCE)


def limping(rng: np.random.Generator, weak: int | None = None) -> Plan:
    """Walk with less time and weight on the `weak` foot, which is drawn unless given."""
    weak = int(rng.integers(2)) if weak is None else weak
    severity = rng.uniform(0.15, 1.0)
    speed = rng.uniform(0.35, 1.2)
    duration = rng.uniform(0.5, 0.62) + 0.2 * (1.2 - speed)
    sound = _walking(rng, speed, duration)
    hurried = severity * rng.uniform(0.05, 0.25)
    spared = severity * rng.uniform(0.0, 0.14)
    lingering = severity * rng.uniform(-0.2, 0.5)
    toes = rng.choice([0.0, 0.0, rng.uniform(0.15, 0.45)])
    weak_style = sound.style._replace(
        load=1.0 - spared,
        dip=sound.style.dip * (1.0 - severity),
        strike=rng.choice([sound.style.strike, 0.0]) if toes == 0.0 else toes,
        heel=toes,
        push_off=sound.style.push_off * (1.0 - 0.6 * severity),
        detour=(0.0, OUTWARDS[weak] * severity * rng.uniform(0.0, 0.1)),
    )
    uneven = severity * rng.uniform(-0.07, 0.07)
    sides = {
        weak: sound._replace(
            style=weak_style, duration=duration * (1.0 - hurried), overlap=sound.overlap * (1.0 - 0.5 * lingering)
        ),
        1 - weak: sound._replace(
            style=sound.style._replace(load=1.0 + 0.6 * spared, skew=severity * rng.uniform(0.0, 0.12)),
            duration=duration * (1.0 + hurried),
            overlap=sound.overlap * (1.0 + lingering),
            ahead=uneven,
        ),
    }
    plan = travel(_repeated(rng, sides[0], sides[1]))
    plan.arm_swing = rng.uniform(0.0, 0.5)
    plan.hold(0.0, crouch=rng.choice([0.0, 0.0, rng.uniform(0.02, 0.12)]), bow=rng.uniform(0.0, 0.25))
    plan.hold(0.0, left_share=0.5 - OUTWARDS[weak] * severity * rng.uniform(0.0, 0.12))
    lurch = -OUTWARDS[weak] * severity * rng.uniform(0.0, 0.22)
    for step in plan.steps[2:]:
        plan.hold(step.land + 0.5 * duration, tilt=lurch * (1.0 if step.foot == weak else -0.2))
    return plan


def shuffling(rng: np.random.Generator) -> Plan:
    """Walk slowly and bent, with flat feet that barely leave the floor, and long double supports."""
    duration = rng.uniform(0.45, 0.9)
    footfall = _walking(rng, rng.uniform(0.1, 0.4) / duration, duration)
    style = footfall.style._replace(
        clearance=rng.uniform(0.008, 0.03), strike=rng.uniform(-0.1, 0.05), push_off=rng.uniform(0.1, 0.4)
    )
    footfall = footfall._replace(style=style, overlap=duration * rng.uniform(0.3, 0.5))
    plan = travel(_repeated(rng, footfall, footfall, turn=rng.choice([0.0, rng.uniform(-0.3, 0.3)])))
    plan.arm_swing = rng.uniform(0.0, 0.3)
    plan.hold(0.0, crouch=rng.uniform(0.0, 0.1), bow=rng.uniform(0.05, 0.45), elbow=rng.uniform(0.3, 1.2))
    return plan


def stairs(rng: np.random.Generator) -> Plan:
    """Go up with the higher peak of force at the push-off, or down, toes first, with the higher one at the landing."""
    duration = rng.uniform(0.48, 0.8)
    footfall = _walking(rng, rng.uniform(0.25, 0.33) / duration, duration)
    rise = rng.uniform(0.11, 0.19) * rng.choice([-1.0, 1.0])
    vigour = (0.6 / duration) * abs(rise) / 0.17
    if rise > 0.0:
        style = footfall.style._replace(
            strike=rng.uniform(0.0, 0.15),
            heel=rng.uniform(0.0, 0.12),
            clearance=rng.uniform(0.05, 0.09),
            skew=vigour * rng.uniform(-0.1, 0.0),
        )
    else:
        style = footfall.style._replace(strike=rng.uniform(0.25, 0.5), skew=vigour * rng.uniform(0.1, 0.28))
    style = style._replace(dip=vigour * rng.uniform(0.12, 0.24), push_off=rng.uniform(0.5, 0.8))
    footfall = footfall._replace(style=style, rise=rise, overlap=duration * rng.uniform(0.18, 0.3))
    plan = travel(_repeated(rng, footfall, footfall))
    plan.hold(0.0, bow=rng.uniform(0.1, 0.3) if rise > 0.0 else rng.uniform(0.0, 0.1))
    return plan


def stepping(rng: np.random.Generator) -> Plan:
    """Take short steps forwards, backwards or on the spot, while turning."""
    duration = rng.uniform(0.5, 0.9)
    footfall = _walking(rng, rng.uniform(-0.35, 0.5) / duration, duration)
    footfall = footfall._replace(width=rng.uniform(0.18, 0.32))
    return travel(_repeated(rng, footfall, footfall, turn=rng.uniform(-0.5, 0.5)))


def side_stepping(rng: np.random.Generator) -> Plan:
    """Go sideways and back without crossing the feet, at a walk or in an athlete's low, quick shuffle."""
    is_quick = rng.random() < 0.65
    duration = rng.uniform(0.24, 0.33) if is_quick else rng.uniform(0.45, 0.75)
    speed = rng.uniform(0.5, 1.3) if is_quick else rng.uniform(0.12, 0.3) / duration
    overlap = rng.uniform(-0.05, 0.05) if is_quick else duration * rng.uniform(0.25, 0.45)
    width = speed * duration + rng.uniform(0.12, 0.22)
    style = Step(0, strike=rng.uniform(0.05, 0.3), heel=is_quick * rng.uniform(0.0, 0.2), loading=0.4)
    footfall = Footfall(style._replace(clearance=rng.uniform(0.02, 0.06)), duration, overlap, (0.0, 0.0), width)
    footfalls = _repeated(rng, footfall, footfall)
    period = rng.uniform(2.6, 4.5) * rng.choice([-1.0, 1.0])
    for at, each in enumerate(footfalls):
        sideways = speed * np.clip(1.3 * np.sin(2.0 * np.pi * (at + 0.5) * duration / period), -1.0, 1.0)
        footfalls[at] = each._replace(velocity=(0.0, sideways * min((len(footfalls) - at) / 2.0, 1.0)))
    plan = travel(footfalls)
    if is_quick:
        _hold_ready(plan, rng, crouch=rng.uniform(0.02, 0.14))
    return plan


def cutting(rng: np.random.Generator) -> Plan:
    """Speed up, brake into a wide plant, leave it at 45 to 180 degrees to the way in, and stop."""
    speed = rng.uniform(1.6, 3.2)
    angle = rng.uniform(0.25, 1.0) * np.pi
    plant = int(rng.integers(2))
    angle *= -OUTWARDS[plant]
    cornering = min(speed, rng.uniform(0.7, 1.2) / abs(np.sin(0.5 * angle)))
    speed = min(speed, cornering + 1.3)  # from which two steps can brake
    speeds = [0.3 * speed, 0.6 * speed, 0.85 * speed, speed, 0.5 * (speed + cornering), cornering]
    speeds += [cornering, 0.5 * (speed + cornering), 0.85 * speed, 0.6 * speed, 0.3 * speed]
    cut = 6
    duration = rng.uniform(0.27, 0.33)
    style = Step(0, strike=rng.uniform(-0.2, 0.25), push_off=rng.uniform(0.6, 0.9), loading=rng.uniform(0.2, 0.45))
    footfalls = []
    for at, pace in enumerate(speeds):
        facing = angle * np.clip((at - cut + 1.3) / (1.0 + abs(angle)), 0.0, 1.0)
        own = style._replace(foot=(plant + at - cut) % 2, yaw=facing, clearance=0.03 + 0.04 * pace)
        velocity = turned([pace, 0.0], angle * (at >= cut))
        flight = 0.035 * pace + rng.uniform(-0.01, 0.01)
        footfalls.append(Footfall(own, duration, -flight, velocity, rng.uniform(0.08, 0.18)))
    footfalls[cut] = footfalls[cut]._replace(duration=duration + 0.025 * abs(angle), overlap=rng.uniform(-0.06, -0.01))
    footfalls[cut - 1] = footfalls[cut - 1]._replace(overlap=rng.uniform(-0.05, 0.015 * abs(angle)))
    plan = travel(footfalls)
    _hold_ready(plan, rng, crouch=rng.uniform(0.02, 0.08))
    return plan


def bounding(rng: np.random.Generator) -> Plan:
    """Leap from foot to foot: from side to side as a skater does, or to and fro."""
    duration = rng.uniform(0.5, 0.85)
    flight = rng.uniform(0.08, 0.24)
    direction = rng.choice([0.0, rng.uniform(-1.2, 1.2)])
    speed = rng.uniform(0.5, 1.4)
    drift = rng.uniform(0.0, 0.6)
    style = Step(0, strike=rng.uniform(0.1, 0.4), push_off=0.6, clearance=rng.uniform(0.08, 0.22), loading=0.2)
    footfall = Footfall(style, duration, -flight, (0.0, 0.0), rng.uniform(0.1, 0.2))
    footfalls = [
        each._replace(velocity=turned([drift, -OUTWARDS[each.style.foot] * speed], direction))
        for each in _repeated(rng, footfall, footfall)[:-1]
    ]
    plan = travel(footfalls)
    _hold_ready(plan, rng, crouch=rng.uniform(0.04, 0.15))
    return plan


def _walking(rng: np.random.Generator, speed: float, duration: float) -> Footfall:
    """Draw an even walk along X, whose roll and dip grow with the speed, in m/s."""
    style = Step(
        foot=0,
        push_off=0.25 + max(speed, 0.0) * rng.uniform(0.45, 0.7),
        clearance=rng.uniform(0.02, 0.06),
        strike=-speed * rng.uniform(0.15, 0.3),
        dip=speed**2 * rng.uniform(0.08, 0.15),
    )
    overlap = duration * (rng.uniform(0.32, 0.42) - 0.11 * abs(speed))
    return Footfall(style, duration, overlap, (speed, 0.0), rng.uniform(0.1, 0.24))


def _repeated(rng: np.random.Generator, left: Footfall, right: Footfall, turn: float = 0.0) -> list[Footfall]:
    """Let the feet take turns, no two steps quite alike, each one `turn` rad further to the left."""
    first = int(rng.integers(2))
    footfalls = []
    for at in range(round(2.0 * _TRAVEL_TIME / (left.duration + right.duration)) - 1):
        foot = (first + at) % 2
        footfall = (left, right)[foot]
        timing, handover, pace = 1.0 + rng.normal(size=3) * (0.025, 0.08, 0.04)
        footfalls.append(
            footfall._replace(
                style=footfall.style._replace(foot=foot, yaw=turn * at),
                duration=timing * footfall.duration,
                overlap=handover * footfall.overlap,
                velocity=pace * turned(footfall.velocity, turn * (at + 0.5)),
            )
        )
    return footfalls


def _hold_ready(plan: Plan, rng: np.random.Generator, crouch: float) -> None:
    """Hold the body as an athlete does: low and bowed, with bent elbows."""
    plan.arm_swing = rng.uniform(0.5, 1.0)
    plan.hold(0.0, crouch=crouch, bow=rng.uniform(0.1, 0.5), elbow=rng.uniform(0.9, 1.6), spread=rng.uniform(0.15, 0.5))
