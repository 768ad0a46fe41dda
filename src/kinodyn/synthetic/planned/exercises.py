"""Random plans that stay near one spot: weight shifts, squats, balancing, lunges, throws, kicks and jumps.

The numbers are the ranges from which each is drawn, in m, s and rad.
"""

import numpy as np

from kinodyn.body.body import GRAVITY
from kinodyn.motion.axes import turned
from kinodyn.synthetic.planned.plan import ARMS, LEFT, OUTWARDS, RIGHT, Plan, Step

_BUSY_TIME = 3.6  # s after which no further repetition starts


def standing(rng: np.random.Generator) -> Plan:
    """Stand, and slowly shift anything up to all of the weight from foot to foot."""
    plan = _stance(rng, width=rng.uniform(0.12, 0.45), stagger=rng.normal(0.0, 0.1))
    plan.hold(0.0, elbow=rng.uniform(0.1, 1.6))
    while plan.duration < _BUSY_TIME + 1.0:
        share = np.clip(rng.uniform(-0.1, 1.1), 0.005, 0.995)
        plan.hold(plan.duration, left_share=share, tilt=rng.normal(0.0, 0.06), twist=rng.normal(0.0, 0.2))
        plan.duration += rng.uniform(0.8, 1.8)
    return plan


def squatting(rng: np.random.Generator) -> Plan:
    """Squat and sway in a wide or a split stance, with the weight uneven."""
    is_split = rng.random() < 0.45
    width = rng.uniform(0.15, 0.35) if is_split else rng.uniform(0.3, 0.95)
    plan = _stance(rng, width, stagger=is_split * rng.uniform(0.3, 0.8) * rng.choice([-1.0, 1.0]))
    is_down = bool(rng.integers(2))
    while plan.duration < _BUSY_TIME + 1.0:
        depth = rng.uniform(0.08, 0.25 if is_split else 0.4) if is_down else rng.uniform(0.0, 0.05)
        arms = depth * rng.uniform(0.0, 4.0)
        plan.hold(plan.duration, crouch=depth, bow=depth * rng.uniform(0.8, 2.5), left_arm=arms, right_arm=arms)
        plan.hold(plan.duration, left_share=rng.uniform(0.15, 0.85), twist=rng.normal(0.0, 0.2))
        plan.duration += rng.uniform(0.65, 1.3)
        is_down = not is_down
    return plan


def hovering(rng: np.random.Generator) -> Plan:
    """Stand on one leg with the other foot 1 to 10 cm up, still or circling."""
    return _on_one_leg(rng, clearance=0.01 * 10.0 ** rng.random())


def balancing(rng: np.random.Generator) -> Plan:
    """Stand on one leg with the other foot well up."""
    return _on_one_leg(rng, clearance=rng.uniform(0.1, 0.4))


def toe_touching(rng: np.random.Generator) -> Plan:
    """Stand on one leg, and rest the other lightly on its toes here and there."""
    plan = _stance(rng, width=rng.uniform(0.14, 0.28))
    home = plan.steps[rng.integers(2)]
    plan.hold(0.0, left_share=0.5 - OUTWARDS[home.foot] * rng.uniform(0.38, 0.48))
    plan.duration = 0.4
    while plan.duration < _BUSY_TIME:
        place = np.add(home.place, [rng.uniform(-0.3, 0.25), OUTWARDS[home.foot] * rng.uniform(0.0, 0.2), 0.0])
        pitch = rng.uniform(0.25, 0.8)
        land = plan.duration + rng.uniform(0.4, 0.8)
        plan.steps.append(home._replace(lift=plan.duration, land=land, place=place, strike=pitch, heel=pitch))
        plan.duration = land + rng.uniform(0.8, 1.6)
    return plan


def lunging(rng: np.random.Generator) -> Plan:
    """Step far forwards, sideways or backwards, sink, and push back to standing."""
    plan = _stance(rng, width=rng.uniform(0.16, 0.28))
    plan.duration = 0.65
    while plan.duration < _BUSY_TIME:
        home = plan.steps[rng.integers(2)]
        outwards = OUTWARDS[home.foot]
        direction = rng.choice([0.0, 0.25, 0.5, 0.5, 1.0]) * np.pi
        is_backwards = direction == np.pi
        place = home.place + turned([rng.uniform(0.5, 0.9), 0.0, 0.0], outwards * direction)
        lift = plan.duration
        land = lift + rng.uniform(0.4, 0.55)
        leave = land + rng.uniform(0.7, 1.3)
        back = leave + rng.uniform(0.4, 0.55)
        strike = 0.6 if is_backwards else -0.25 * np.cos(direction)
        out = home._replace(lift=lift, land=land, place=place, strike=strike, heel=max(strike, 0.0), clearance=0.06)
        plan.steps += [
            out._replace(loading=rng.uniform(0.1, 0.25)),
            home._replace(lift=leave, land=back, push_off=0.15),
        ]

        share = rng.uniform(0.25, 0.45) if is_backwards else rng.uniform(0.55, 0.8)
        for upright in (lift, back):
            plan.hold(upright, crouch=0.0, bow=0.05, left_share=0.5)
        lowest = 0.5 * (land + leave)
        plan.hold(lowest, crouch=rng.uniform(0.08, 0.26), bow=rng.uniform(0.05, 0.6))
        for planted in (land, leave):
            plan.hold(planted, left_share=0.5 + outwards * (share - 0.5))
        plan.duration = back + rng.uniform(0.45, 0.6)
    return plan


def throwing(rng: np.random.Generator) -> Plan:
    """Throw, pitch or swing a bat along X: wind up side-on, stride, whip the trunk round, and follow through."""
    lead = int(rng.integers(2))
    rear = 1 - lead
    opening = OUTWARDS[lead]  # the sense in which the trunk turns
    vigour = rng.uniform(0.1, 1.0) ** 0.5
    side_on = -opening * rng.uniform(0.6, 1.5)
    half_width = rng.uniform(0.1, 0.2)
    starts = [
        Step(foot, place=turned([0.0, OUTWARDS[foot] * half_width, 0.0], side_on), yaw=side_on) for foot in (0, 1)
    ]
    plan = Plan(starts.copy(), arm_swing=0.0)

    lift = rng.uniform(0.8, 1.2)
    land = lift + rng.uniform(0.45, 1.0)
    release = land + rng.uniform(0.3, 0.4) - 0.12 * vigour
    stride = np.add(starts[lead].place, [0.15 + vigour * rng.uniform(0.4, 0.8), opening * rng.uniform(0.0, 0.2), 0.0])
    knee_lift = 0.04 + (land - lift - 0.45) * rng.uniform(0.0, 0.6)
    planted = Step(lead, lift, land, stride, 0.25 * side_on, clearance=knee_lift, strike=rng.uniform(-0.25, 0.1))
    plan.steps.append(planted._replace(loading=rng.uniform(0.08, 0.2), unloading=0.4))

    # The rear foot turns on its ball, and is then dragged up on its toes or swung through.
    is_dragged = rng.random() < 0.5
    leave = max(release + rng.uniform(-0.05, 0.3) - 0.15 * vigour, land + 0.08)
    arrive = leave + rng.uniform(0.45, 0.7)
    place = stride + np.array(
        [rng.uniform(-0.45, -0.2) if is_dragged else rng.uniform(-0.1, 0.3), -0.35 * opening, 0.0]
    )
    following = Step(
        rear, leave, arrive, place, unloading=leave - land + 0.1, push_off=0.9, pivot=-0.7 * side_on, strike=0.3
    )
    plan.steps.append(following._replace(clearance=0.004 if is_dragged else rng.uniform(0.05, 0.3)))
    plan.duration = max(arrive + 0.7, 3.5)

    throwing_arm, other_arm = ARMS[rear], ARMS[lead]
    is_two_handed = rng.random() < 0.3
    reach = rng.uniform(1.0, 1.4) if is_two_handed else rng.uniform(1.4, 2.6)
    for at_ease in (0.3, plan.duration):
        plan.hold(at_ease, twist=0.0, bow=0.05, tilt=0.0, crouch=0.0, spread=0.15, left_arm=0.2, right_arm=0.2)
    plan.hold(land - 0.05, twist=-opening * vigour * rng.uniform(0.5, 1.0), bow=0.0, tilt=0.15 * opening * vigour)
    plan.hold(land - 0.05, spread=rng.uniform(0.3, 1.1), elbow=1.4)
    plan.hold(land - 0.3, crouch=0.02)
    plan.hold(land + 0.12, crouch=vigour * rng.uniform(0.04, 0.15))
    plan.hold(land, **{throwing_arm: reach if is_two_handed else rng.choice([-0.9, 2.4]), other_arm: 1.1})
    plan.hold(release + 0.12, twist=opening * vigour * rng.uniform(0.6, 1.2), elbow=0.4, spread=0.3)
    plan.hold(release + 0.15, **{throwing_arm: min(reach, 1.3), other_arm: reach if is_two_handed else -0.4})
    plan.hold(release + 0.25, bow=vigour * rng.uniform(0.2, 0.9), tilt=-0.2 * opening * vigour, crouch=0.0)
    return plan


def kicking(rng: np.random.Generator) -> Plan:
    """Kick forwards or sideways, with the trunk and the arms going the other way."""
    plan = _stance(rng, width=rng.uniform(0.18, 0.35), stagger=rng.normal(0.0, 0.15))
    plan.arm_swing = rng.uniform(0.5, 1.0)
    plan.hold(0.0, elbow=rng.uniform(0.4, 1.8), spread=rng.uniform(0.2, 0.8), crouch=rng.uniform(0.01, 0.06))
    plan.duration = 0.7
    while plan.duration < _BUSY_TIME:
        home = plan.steps[rng.integers(2)]
        outwards = OUTWARDS[home.foot]
        lift = plan.duration
        land = lift + rng.uniform(0.6, 0.85)
        detour = turned([rng.uniform(0.3, 0.6), 0.0], outwards * rng.uniform(-0.2, 1.6))
        plan.steps.append(
            home._replace(lift=lift, land=land, detour=detour, clearance=rng.uniform(0.15, 0.55), strike=0.2)
        )
        plan.hold(lift - 0.1, bow=0.1, tilt=0.0, twist=0.0)
        plan.hold(
            0.5 * (lift + land), bow=-0.3 * detour[0], tilt=0.6 * detour[1], twist=outwards * rng.uniform(0.0, 0.5)
        )
        plan.hold(land + 0.1, bow=0.1, tilt=0.0, twist=0.0)
        plan.duration = land + rng.uniform(0.55, 0.8)
    return plan


def jumping(rng: np.random.Generator) -> Plan:
    """Jump on the spot or away from it, and land unevenly on two feet; or hop on one."""
    plan = _stance(rng, width=rng.uniform(0.18, 0.4))
    plan.arm_swing = 0.0
    is_hop = rng.random() < 0.4
    is_rebound = rng.random() < 0.45
    jumpers = plan.steps[:2]
    if is_hop:
        held = jumpers.pop(rng.integers(2))
    way = np.zeros(3)
    leap = turned([rng.uniform(0.0, 0.35 if is_hop or is_rebound else 0.7), 0.0, 0.0], rng.uniform(-np.pi, np.pi))
    lift = 1.2
    plan.hold(0.3, crouch=0.0, bow=0.05, left_arm=0.0, right_arm=0.0, left_share=0.5, elbow=rng.uniform(0.3, 1.4))
    while lift < _BUSY_TIME + 0.4:
        flight = rng.uniform(0.12, 0.26) if is_hop else rng.uniform(0.2, 0.35 if is_rebound else 0.48)
        contact = rng.uniform(0.28, 0.45) if is_rebound else rng.uniform(0.9, 1.4)
        land = lift + flight
        leap = -leap
        way = way + leap
        style = {"push_off": 0.7, "strike": rng.uniform(0.25, 0.5), "clearance": GRAVITY * flight**2 / 8.0}
        for home in jumpers:
            late = 0.0 if is_hop else rng.uniform(0.0, 0.03)
            step = home._replace(lift=lift, land=land + late, place=np.add(home.place, way), **style)  # type: ignore[arg-type]
            plan.steps.append(step._replace(unloading=0.13 if is_hop else 0.2, loading=rng.uniform(0.07, 0.16)))
        plan.hold(land, left_share=0.5 if is_hop else rng.uniform(0.3, 0.7))
        if not is_rebound:
            depth = flight * rng.uniform(0.3, 0.6)
            arms = rng.uniform(0.0, 1.0)
            plan.hold(lift - 0.3, crouch=depth, bow=2.5 * depth, left_arm=-0.6 * arms, right_arm=-0.6 * arms)
            plan.hold(lift + 0.5 * flight, crouch=0.0, bow=0.1, left_arm=1.5 * arms, right_arm=1.5 * arms)
            plan.hold(land + 0.25, crouch=depth, bow=2.0 * depth, left_arm=0.5 * arms, right_arm=0.5 * arms)
        lift = land + contact
        plan.duration = land + 0.9
    if is_hop:
        tucked = held._replace(lift=0.55, land=plan.duration + 0.5, place=np.add(held.place, way), strike=0.5)
        plan.steps.append(tucked._replace(clearance=rng.uniform(0.2, 0.35), detour=(-0.15, 0.0)))
    return plan


def _stance(rng: np.random.Generator, width: float, stagger: float = 0.0) -> Plan:
    """Start a plan with the feet `width` m apart, and the left one `stagger` m ahead of the right."""
    toe_out = rng.uniform(0.0, 0.2) + 0.3 * width
    half = 0.5 * np.array([stagger, width, 0.0])
    steps = [Step(foot, place=OUTWARDS[foot] * half, yaw=OUTWARDS[foot] * toe_out) for foot in (LEFT, RIGHT)]
    return Plan(steps, arm_swing=0.1)


def _on_one_leg(rng: np.random.Generator, clearance: float) -> Plan:
    plan = _stance(rng, width=rng.uniform(0.14, 0.3))
    plan.hold(0.0, spread=rng.uniform(0.1, 0.8), elbow=rng.uniform(0.2, 1.6), crouch=rng.uniform(0.0, 0.03))
    plan.duration = 0.8
    while plan.duration < _BUSY_TIME:
        home = plan.steps[rng.integers(2)]
        circle = rng.choice([0.0, rng.uniform(0.03, 0.13)])
        detour = rng.uniform(0.0, 1.0) * np.array([rng.uniform(-0.25, 0.3), rng.uniform(0.0, 0.15)])
        detour[1] = OUTWARDS[home.foot] * (detour[1] + 0.6 * circle)
        land = plan.duration + rng.uniform(1.4, 3.2)
        step = home._replace(lift=plan.duration, land=land, clearance=clearance, detour=detour, circle=circle)
        pitch = rng.choice([0.0, rng.uniform(-0.1, 0.4)])
        plan.steps.append(step._replace(strike=pitch, push_off=rng.uniform(0.0, 0.3), unloading=0.4, loading=0.35))
        plan.hold(0.5 * (plan.duration + land), tilt=OUTWARDS[home.foot] * rng.uniform(-0.03, 0.15))
        plan.duration = land + rng.uniform(0.75, 1.0)
    return plan
