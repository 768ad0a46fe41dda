import numpy as np
import pinocchio as pin
import pytest

from kinodyn import Body, Skeleton
from kinodyn.body.carried import Load, with_loads
from kinodyn.body.segments import INDEX

BODY = Body.from_skeleton(Skeleton.from_height(1.75), 70.0)
PALM = 0.45 * 0.108 * 1.75


def inertia(body, segment):
    return pin.Inertia(body.masses[segment], body.coms[segment], body.inertias[segment])


@pytest.mark.parametrize(
    ("at", "offset", "places"),
    [
        ("back", None, {"t8": (-0.2, 0.0, 0.0)}),
        ("back", (-0.3, 0.1, 0.0), {"t8": (-0.3, 0.1, 0.0)}),
        ("left_hand", None, {"left_hand": (0.0, PALM, 0.0)}),
        ("left_hand", (0.1, 0.2, 0.0), {"left_hand": (0.1, 0.2, 0.0)}),
        ("hands", None, {"left_hand": (0.0, PALM, 0.0), "right_hand": (0.0, -PALM, 0.0)}),
        ("hands", (0.1, 0.2, 0.0), {"left_hand": (0.1, -0.2, 0.0), "right_hand": (0.1, 0.2, 0.0)}),
    ],
)
def test_a_load_adds_point_masses_as_pinocchio_does(at, offset, places):
    laden = with_loads(BODY, [Load(mass=10.0, at=at, offset=offset)])
    assert laden.mass == pytest.approx(80.0)
    for name, place in places.items():
        point_mass = pin.Inertia(10.0 / len(places), np.array(place), np.zeros((3, 3)))
        expected = inertia(BODY, INDEX[name]) + point_mass
        np.testing.assert_allclose(inertia(laden, INDEX[name]).matrix(), expected.matrix(), atol=1e-12)
