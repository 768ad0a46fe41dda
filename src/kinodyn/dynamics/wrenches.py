"""Wrench algebra. A wrench is a force followed by a moment, shape (6,)."""

import numpy as np


def skew(vectors: np.ndarray) -> np.ndarray:
    """Return the cross-product matrices of vectors of shape (..., 3), shape (..., 3, 3)."""
    matrices = np.zeros((*vectors.shape, 3))
    matrices[..., [2, 0, 1], [1, 2, 0]] = vectors
    return matrices - np.swapaxes(matrices, -1, -2)


def moment_matrix(levers: np.ndarray, rotations: np.ndarray) -> np.ndarray:
    """Build the map from the wrenches of k contacts to the moments that they exert about p points.

    Args:
        levers: From each point to each contact's origin, in the world, in m, shape (p, k, 3).
        rotations: Contact to world, shape (k, 3, 3).

    Returns:
        Shape (p, 3, k, 6). It takes wrenches in their contacts' frames, and gives moments in the world.
    """
    from_force = skew(levers) @ rotations
    from_moment = np.broadcast_to(rotations, from_force.shape)
    return np.concatenate([from_force, from_moment], axis=-1).transpose(0, 2, 1, 3)


def net_wrench_matrix(levers: np.ndarray, rotations: np.ndarray) -> np.ndarray:
    """Build the map from the wrenches of k contacts to their sum at the centre of mass (Pham et al., Eq. 10).

    Args:
        levers: From the centre of mass to each contact's origin, in the world, in m, shape (k, 3).
        rotations: Contact to world, shape (k, 3, 3).

    Returns:
        Shape (6, 6 k). It takes the stacked wrenches in their contacts' frames, and gives the net force
        and the net moment about the centre of mass, in the world.
    """
    no_force_from_moment = np.zeros_like(rotations)
    to_force = np.hstack(list(np.concatenate([rotations, no_force_from_moment], axis=2)))
    to_moment = moment_matrix(levers[None], rotations).reshape(3, -1)
    return np.vstack([to_force, to_moment])
