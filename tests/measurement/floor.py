"""Postures on the floor, with forces that are given by hand."""

import numpy as np

import kinodyn
from kinodyn.contact.forces import SITES, ContactForces
from kinodyn.contact.sites.geometry import FIRST_SPHERES, sphere_centres
from kinodyn.synthetic.posing import KeyPose, blend, pose

TIME = np.arange(301) / 100.0
FEET = ("left_foot", "right_foot")
HANDS = ("left_hand", "right_hand")
SHINS = ("left_shin", "right_shin")


def held(body, key_pose):
    return pose(body.skeleton, TIME, blend([(0.0, key_pose), (TIME[-1], key_pose)], TIME))


def pair(x, apart, z):
    return np.array([[x, apart, z], [x, -apart, z]])


def pressing(motion, weight, shares):
    """Return the forces of sites that press on the floor under their second sphere, or a shin under its knee."""
    forces = ContactForces.unknown(TIME, SITES)
    forces.force[:] = 0.0
    forces.moment[:] = 0.0
    centres = sphere_centres(motion.skeleton, motion.positions, motion.rotations())
    for name, share in shares.items():
        site = SITES.index(name)
        forces.force[:, site, 2] = share * weight
        forces.cop[:, site] = centres[:, FIRST_SPHERES[site] + (name not in SHINS)] * [1.0, 1.0, 0.0]
    forces.in_contact[:] = forces.force[..., 2] > 0.0
    return kinodyn.Result(motion, kinodyn.Body.from_skeleton(motion.skeleton, 70.0), forces, {"mass": 70.0})


def on_all_fours(body):
    """On hands and knees, with the feet in the air."""
    key_pose = KeyPose(
        pelvis=np.array([0.0, 0.0, 0.48]),
        ankles=pair(-0.38, 0.09, 0.26),
        wrists=pair(0.55, 0.2, 0.02),
        pitch=np.array([1.5, 1.5]),
        heel_lift=np.array([2.6, 2.6]),
        fingers=pair(1.0, 0.0, 0.0),
        knuckles=pair(0.0, 0.0, 1.0),
    )
    shares = {"left_hand": 0.2, "right_hand": 0.22, "left_shin": 0.33, "right_shin": 0.25}
    return pressing(held(body, key_pose), body.weight, shares)
