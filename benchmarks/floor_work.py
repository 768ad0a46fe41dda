"""How well clips of floor work keep the laws of mechanics. None of them has measured forces."""

import warnings

import numpy as np
from _common import recordings, table

import kinodyn
from kinodyn.contact.sites.geometry import FIRST_SPHERES, sphere_centres

MASS = 70.0  # kg
SMALL_RESIDUAL = 0.15  # body weights
HIGH = 0.25  # m
ENDINGS = (".bvh", ".npz", ".trc")
PARTS = ("foot", "hand", "shin", "forearm", "seat", "trunk")


def force_while_high(result: kinodyn.Result) -> float:
    """Return the largest mean force of a site over the frames in which all of it is `HIGH`, in N."""
    motion = result.motion
    heights = sphere_centres(motion.skeleton, motion.positions, motion.rotations())[..., 2]
    floor = np.median(motion.positions[..., 2].min(axis=1))
    is_high = np.minimum.reduceat(heights, FIRST_SPHERES[:-1], axis=1) > floor + HIGH
    totals = (is_high * np.linalg.norm(result.forces.force, axis=2)).sum(axis=0)
    return (totals / np.maximum(is_high.sum(axis=0), 1)).max()


def figures(result: kinodyn.Result) -> list[str]:
    forces = result.forces
    weight = result.body.weight
    upward = forces.force[..., 2].mean(axis=0) / weight
    is_balanced = np.linalg.norm(forces.residual[:, :3], axis=1) < SMALL_RESIDUAL * weight
    is_doubted = forces.flags & (kinodyn.Flag.UNEXPLAINED | kinodyn.Flag.ASSUMED_CONTACT) > 0
    shares = [upward[[name.endswith(part) for name in forces.names]].sum() for part in PARTS]
    return [
        f"{upward.sum():.3f}",
        f"{100.0 * is_balanced.mean():.1f}",
        f"{100.0 * is_doubted.mean():.0f}",
        f"{force_while_high(result) / weight:.3f}",
        *(f"{share:.2f}" for share in shares),
    ]


if __name__ == "__main__":
    warnings.simplefilter("ignore", kinodyn.KinodynWarning)
    clips = [path for path in sorted((recordings().parent / "cases/floor").iterdir()) if path.suffix in ENDINGS]
    header = ["clip", "mean vertical", "balanced, %", "flagged, %", "high sites", *PARTS]
    for mode, live in (("whole file", False), ("live", True)):
        rows = [[clip.name, *figures(kinodyn.estimate(clip, MASS, live=live))] for clip in clips]
        table(f"Floor work in body weights, {mode}", header, rows)
