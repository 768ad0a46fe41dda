import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from kinodyn.contact.labels import contact_labels

UNDER_HEEL = -0.04
UNDER_BALL = 0.13


def ends(clip):
    labels = contact_labels(clip.motion, clip.forces)
    return labels["left_heel"][0], labels["left_toe"][0]


@pytest.mark.parametrize(
    ("toes_up_deg", "ahead", "expected"),
    [
        (0.0, UNDER_HEEL, (1.0, 1.0)),
        (0.0, UNDER_BALL, (1.0, 1.0)),
        (12.0, UNDER_HEEL, (1.0, 0.0)),
        (12.0, UNDER_BALL, (1.0, 1.0)),
        (20.0, UNDER_BALL, (1.0, 0.0)),
        (-15.0, UNDER_BALL, (0.0, 1.0)),
        (-15.0, UNDER_HEEL, (1.0, 1.0)),
        (-25.0, UNDER_HEEL, (0.0, 1.0)),
    ],
)
def test_pitch_lifts_an_end_and_pressure_holds_it_down_for_longer(clip, toes_up_deg, ahead, expected):
    clip.press("left_foot", ahead=ahead)
    clip.pitch("left_foot", toes_up_deg)
    assert ends(clip) == expected


def test_a_foot_flat_on_a_ramp_has_both_ends_down(clip):
    clip.press("left_foot")
    clip.pitch("left_foot", 25.0)
    clip.forces.surface[:, 0] = Rotation.from_euler("y", -25.0, degrees=True).as_quat()
    assert ends(clip) == (1.0, 1.0)


def test_a_foot_that_lies_on_its_instep_has_its_heel_up(clip):
    clip.press("left_foot")
    clip.pitch("left_foot", -175.0)
    assert ends(clip) == (0.0, 1.0)


def test_the_ends_of_a_free_foot_are_free_and_those_of_an_unknown_one_unknown(clip):
    assert ends(clip) == (0.0, 0.0)
    clip.forces.in_contact[0] = np.nan
    assert np.isnan(ends(clip)).all()


@pytest.mark.parametrize(
    ("names", "added"), [(("seat", "left_shin"), []), (("seat", "right_foot"), ["right_heel", "right_toe"])]
)
def test_any_set_of_contacts_is_labelled(make_clip, names, added):
    clip = make_clip(names)
    clip.press(names[1])
    labels = contact_labels(clip.motion, clip.forces)
    assert list(labels) == [*names, *added]
    assert [name for name, label in labels.items() if label.all()] == [names[1], *added]
