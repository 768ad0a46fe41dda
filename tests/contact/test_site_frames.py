"""A site's own frame lies where a robot's would, and its wrench is the same one."""

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn import SEGMENTS, SITES
from kinodyn.contact.sites.frames import SiteFrames, origins_in_segments
from kinodyn.formats.bag.messages import wrenches_about_origin

FEET = [0, 1]


def test_the_origins_are_on_the_sole_and_in_the_palm(stroll):
    skeleton = stroll.body.skeleton
    origins = dict(zip(SITES, origins_in_segments(skeleton), strict=True))
    ball = skeleton.offsets[SEGMENTS.index("left_toe")]
    np.testing.assert_allclose(origins["left_foot"], [(skeleton.heel[0] + ball[0]) / 2.0, 0.0, skeleton.heel[2]])
    assert origins["right_hand"][1] == -origins["left_hand"][1] < -0.03


def test_a_standing_foot_is_pushed_along_its_z_with_a_small_moment_wherever_it_is(stroll):
    last = -1
    pose = stroll.motion.positions[last], stroll.motion.orientations[last]
    frames = SiteFrames.in_pose(*pose, origins_in_segments(stroll.body.skeleton))
    in_world = wrenches_about_origin(stroll.forces)[last, FEET]
    placements, local = frames.express(FEET, in_world)
    assert np.abs(in_world[:, 3:]).max() > 200.0 and np.abs(local[:, 3:]).max() < 30.0
    np.testing.assert_allclose(placements[:, 2], 0.0, atol=0.005)
    force = Rotation.from_quat(placements[:, 3:]).apply(local[:, :3])
    moment = Rotation.from_quat(placements[:, 3:]).apply(local[:, 3:]) + np.cross(placements[:, :3], force)
    np.testing.assert_allclose(np.hstack([force, moment]), in_world, atol=1e-9)
