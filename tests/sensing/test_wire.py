"""The stages give the same results through their messages as within one process."""

import numpy as np
import pytest

from kinodyn import SITES, InvalidInput, Scene
from kinodyn.contact.scene import Box
from kinodyn.contact.sites.frames import SiteFrames
from kinodyn.sensing import wire
from kinodyn.sensing.balance import balance
from kinodyn.sensing.describe import Describer
from kinodyn.sensing.live import live_blocks
from kinodyn.sensing.methods.table import METHODS, create_method
from kinodyn.sensing.pipeline import estimate_contacts, propose
from kinodyn.synthetic.multi_contact.simulation import simulate_multi_contact

FIELDS = ("in_contact", "force", "cop", "moment", "force_std", "surface", "friction", "com", "residual", "flags")


def descriptions(motion, body, scene, method, contact_override=None):
    describer = Describer(body, scene, joint_dynamics=method.needs_joint_dynamics)
    return [describer.describe(block) for _, block in live_blocks(motion, body, contact_override)]


def assert_same_through_the_wire(motion, body, scene, method_name="default", contact_override=None):
    method = create_method(method_name, live=True)
    expected = estimate_contacts(motion, body, method=method, scene=scene, contact_override=contact_override, live=True)
    for row, description in enumerate(descriptions(motion, body, scene, method, contact_override)):
        proposal = propose(wire.read_description(wire.write_description(description)), method)
        found = balance(wire.read_proposal(wire.write_proposal(proposal)))
        for field in FIELDS:
            np.testing.assert_allclose(getattr(found, field)[0], getattr(expected, field)[row], 0, 1e-9, err_msg=field)
    return expected


@pytest.fixture(scope="module")
def lean(body):
    motion, scene, _ = simulate_multi_contact(body, "table", rate=30.0)
    return motion[35:75], scene


@pytest.mark.parametrize("method", METHODS)
def test_a_lean_on_a_table_passes_through_the_wire(body, lean, method):
    motion, scene = lean
    forces = assert_same_through_the_wire(motion, body, scene, method)
    assert np.abs(forces.force[-1, 2:4]).max() > 10.0


def test_ice_a_missing_pose_and_an_override_pass_through_the_wire(stroll):
    motion = stroll.motion[np.arange(100, 180)]
    motion.positions[30] = np.nan
    override = np.full((len(motion), len(SITES)), np.nan)
    override[50:60, :2] = [0.0, 1.0]
    ice = Box(name="ice", center=(0.0, 0.0, -0.5), size=(20.0, 20.0, 1.0), friction=0.05)
    forces = assert_same_through_the_wire(motion, stroll.body, Scene(surfaces=(ice,)), contact_override=override)
    assert np.isnan(forces.force[30]).all()
    assert not forces.in_contact[50:60, 0].any()
    assert (forces.friction == 0.05).any()


def test_values_of_the_wrong_length_or_with_a_wild_header_are_refused(body, lean):
    motion, scene = lean
    method = create_method("default", live=True)
    description = descriptions(motion, body, scene, method)[-1]
    values = wire.write_description(description)
    damaged = [values[:0], values[:-1], np.append(values, 0.0), np.full_like(values, np.nan), -values, 1e9 * values]
    for each in damaged:
        with pytest.raises(InvalidInput, match="not those of a description"):
            wire.read_description(each)
    with pytest.raises(InvalidInput, match="not those of a proposal"):
        wire.read_proposal(values)


def test_an_envelope_comes_off_as_it_was_put_on():
    frames = SiteFrames(*np.split(np.random.default_rng(0).normal(size=(len(SITES), 10)), [3, 7], axis=1))
    values = wire.enclose(wire.Envelope(7, 1.5, -0.25, frames), np.array([8.0, 9.0]))
    envelope, rest = wire.open_envelope(values)
    assert envelope[:3] == (7, 1.5, -0.25) and rest.tolist() == [8.0, 9.0]
    np.testing.assert_array_equal(np.hstack(envelope.site_frames), np.hstack(frames))
    with pytest.raises(InvalidInput, match="too few"):
        wire.open_envelope(values[:20])
