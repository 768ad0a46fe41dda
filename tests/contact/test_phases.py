import numpy as np
import pytest

from kinodyn.body.segments import INDEX
from kinodyn.contact.phases import contact_phases


def phases(clip):
    return contact_phases(clip.motion, clip.forces)


def test_a_step_has_its_times_its_forces_and_the_pose_of_its_flat_foot(clip):
    clip.press("left_foot", slice(20, 80), force=500.0)
    clip.press("left_foot", slice(40, 50), force=800.0)
    clip.pitch("left_foot", 30.0, slice(0, 25))
    clip.pitch("left_foot", -30.0, slice(40, None))
    (step,) = phases(clip)
    assert step.contact == "left_foot" and step.complete
    assert (step.start, step.end) == pytest.approx((0.195, 0.795))
    assert step.heel == pytest.approx((0.195, 0.395))
    assert step.toe == pytest.approx((0.245, 0.795))
    assert step.peak_force == 800.0
    assert step.impulse == pytest.approx((0.0, 0.0, 0.5 * 500.0 + 0.1 * 800.0))
    assert step.position == pytest.approx((0.0, 0.0875, 0.0))
    assert step.orientation == pytest.approx((0.0, 0.0, 0.0, 1.0))


def test_a_step_on_tiptoe_has_no_heel_and_is_posed_where_it_tilts_least(clip):
    clip.press("left_foot", slice(20, 80))
    clip.pitch("left_foot", -40.0)
    clip.pitch("left_foot", -30.0, 25)
    (step,) = phases(clip)
    assert step.heel is None
    assert step.orientation == pytest.approx(clip.motion.orientations[25, INDEX["left_foot"]])


def test_a_phase_cut_by_an_end_or_a_gap_is_incomplete(clip):
    for frames in (slice(0, 20), slice(40, 60), slice(80, 120), slice(180, 200)):
        clip.press("right_hand", frames)
    clip.motion.positions[100] = np.nan
    assert [phase.complete for phase in phases(clip)] == [False, True, False, False, False]


def test_contacts_other_than_feet_are_listed_by_start_and_posed_at_their_segments(make_clip):
    clip = make_clip(("left_hand", "seat"))
    clip.press("left_hand", slice(100, 120))
    clip.press("seat", slice(10, 30))
    clip.motion.positions[..., 0] += clip.motion.time[:, None]
    seat, hand = phases(clip)
    assert seat.position == pytest.approx(clip.motion.positions[20, INDEX["pelvis"]])
    assert hand.position == pytest.approx(clip.motion.positions[110, INDEX["left_hand"]])
    assert hand.heel is None and hand.toe is None
