import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX
from kinodyn.contact.forces import SITES, Flag
from kinodyn.contact.plausibility import faults, plausibility
from kinodyn.contact.sites.table import ALL_SITES

LEFT_FOOT = [INDEX["left_foot"], INDEX["left_toe"]]


def found(clip):
    return {name for name, frames in faults(clip.motion, clip.forces, clip.weight).items() if frames.any()}


def score(clip):
    return plausibility(clip.motion, clip.forces, clip.weight)


def test_standing_still_is_wholly_plausible(clip):
    clip.press("left_foot")
    assert score(clip) == 1.0


@pytest.mark.parametrize(("component", "tolerated", "too_much"), [(0, 0.08, 0.12), (4, 0.07, 0.1)])
def test_an_unexplained_force_or_moment_is_unbalanced(clip, component, tolerated, too_much):
    clip.forces.residual[:, component] = tolerated * clip.weight
    assert not found(clip)
    clip.forces.residual[:, component] = too_much * clip.weight
    assert found(clip) == {"unbalanced"}
    assert score(clip) == 0.0


@pytest.mark.parametrize(("body_weights", "expected"), [(1.0, {"sliding"}), (0.2, set())])
def test_a_moving_foot_slides_only_under_weight(make_clip, body_weights, expected):
    clip = make_clip(("seat", "right_foot"))
    clip.press("right_foot", force=body_weights * clip.weight)
    clip.motion.positions[..., 0] += clip.motion.time[:, None]
    assert found(clip) == expected


@pytest.mark.parametrize("site", SITES)
def test_any_site_slides_when_it_moves_under_weight(make_clip, site):
    clip = make_clip(SITES)
    clip.press(site)
    clip.motion.positions[..., 0] += clip.motion.time[:, None]
    assert found(clip) == {"sliding"}


@pytest.mark.parametrize(("spin", "expected"), [(1.0, set()), (-1.0, {"sliding"})])
def test_a_site_that_rolls_does_not_slide(make_clip, spin, expected):
    clip = make_clip(("head",))
    clip.press("head")
    skeleton = clip.motion.skeleton
    (skull,) = ALL_SITES[SITES.index("head")].spheres
    travel = 0.8 * clip.motion.time
    angle = spin * travel / (skull.radius * skeleton.height)
    head_to_world = Rotation.from_rotvec(np.outer(angle, [0.0, 1.0, 0.0]))
    clip.motion.positions[..., 0] += travel[:, None]
    clip.motion.orientations[:, INDEX["head"]] = head_to_world.as_quat()
    clip.motion.positions[:, INDEX["head"]] -= head_to_world.apply(skull.centre(skeleton))
    assert found(clip) == expected


def test_a_foot_that_a_treadmill_carries_does_not_slide(clip):
    clip.press("left_foot")
    clip.motion.positions[:, LEFT_FOOT, 0] -= clip.motion.time[:, None]
    assert not found(clip)


def test_a_single_pop_is_jitter_in_the_frames_around_it(clip):
    clip.motion.positions[100] += 0.01
    assert found(clip) == {"jittery"}
    assert score(clip) == pytest.approx(1.0 - 11 / 200)


def test_frames_with_unknown_forces_are_not_judged(clip):
    clip.forces.residual[:, 2] = clip.weight
    clip.forces.force[100:] = np.nan
    assert score(clip) == 0.0
    clip.forces.force[2:] = np.nan
    assert np.isnan(score(clip))
    assert not found(clip)


def test_a_clip_without_feet_is_scored(make_clip):
    clip = make_clip(("left_shin",))
    clip.press("left_shin")
    assert score(clip) == 1.0


def test_a_foot_that_pivots_on_its_heel_does_not_slide(clip):
    clip.press("left_foot")
    heel = clip.motion.positions[0, INDEX["left_foot"]] + clip.motion.skeleton.heel
    foot_to_world = Rotation.from_rotvec(np.outer(6.0 * clip.motion.time, [0.0, 0.0, 1.0]))
    for segment in LEFT_FOOT:
        clip.motion.orientations[:, segment] = foot_to_world.as_quat()
        clip.motion.positions[:, segment] = heel + foot_to_world.apply(clip.motion.positions[0, segment] - heel)
    assert not found(clip)


def test_a_residual_that_lasts_one_frame_is_forgiven(clip):
    clip.forces.residual[100, 2] = clip.weight
    assert not found(clip)


def test_frames_flagged_as_missing_are_not_judged(clip):
    clip.forces.residual[100:, 2] = clip.weight
    clip.forces.flags[100:] = Flag.MISSING
    assert score(clip) == 1.0
