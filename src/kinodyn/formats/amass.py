"""SMPL parameters as AMASS and the smplx package name them, and the user's own body model."""

import math
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.errors import InvalidInput
from kinodyn.formats import limits
from kinodyn.formats.arrays import LONE_ARRAY, PICKLE_ENDINGS, entry, first_name, numbers, open_arrays, shape_of
from kinodyn.formats.limits import Malformed
from kinodyn.motion.animation.smpl import JOINT_NAMES, SmplParameters

POSE_KEYS = ("poses", "pose_body", "body_pose")
"""A clip that has one of these arrays holds SMPL parameters."""

_TRANSLATION_KEYS = ("trans", "transl")

_BODY_JOINTS = len(JOINT_NAMES)  # every kind of model starts with these
_SMPL_JOINTS = 24
_KIND_BY_JOINT_COUNT = {_SMPL_JOINTS: "smpl", 52: "smplh", 55: "smplx"}

_MOST_BETAS = 300  # SMPL-X's further directions are the face's expressions
_LARGEST_ANGLE = 20.0  # rad; a clip with larger ones is in degrees
_ORTHOGONAL = 0.01  # allows for half precision
_FOLDER_LEVELS = 3
_PATHS_IN_A_MESSAGE = 5


class _Poses(NamedTuple):
    """A clip's rotation vectors, shape (n, j, 3), and the kind of model that they are for, if the clip tells."""

    rotation_vectors: np.ndarray
    kind: str | None


class _BodyModel(NamedTuple):
    """The joints of a body model at rest.

    Attributes:
        mean_joints: Those of the mean body, in m, shape (j, 3).
        joints_per_beta: How each shape parameter moves them, in m, shape (j, 3, betas).
    """

    mean_joints: np.ndarray
    joints_per_beta: np.ndarray


def read_parameters(
    arrays: Mapping[str, Any], body_model: Path | None, *, usual_kind: str | None = None
) -> SmplParameters:
    """Read a clip's poses, and shape the body model as its `betas` say.

    Args:
        arrays: The clip's arrays by name.
        body_model: The model's .npz, or a folder in which the clip's kind and gender find one.
        usual_kind: That of the model behind an estimator's parameters. Another will do, with its mean body.

    Raises:
        InvalidInput: There is no body model, or it is of another kind than the clip.
        Malformed: An array is absent or has the wrong shape.
    """
    if body_model is None:
        raise InvalidInput(
            "SMPL parameters need their body model, which kinodyn may not ship; give its .npz file or "
            "its folder with --body-model"
        )
    shape = shape_of(arrays, first_name(arrays, *_TRANSLATION_KEYS))
    is_a_batch_of_one = len(shape) == 3 and shape[0] == 1
    frames = shape[is_a_batch_of_one] if shape else 0
    if not frames or shape[-1] != 3 or math.prod(shape) != 3 * frames:
        raise Malformed(f"its translations have shape {shape}; they must be frames by 3")
    limits.check_size(frames)
    translations = numbers(arrays, *_TRANSLATION_KEYS).reshape(frames, 3)
    poses = _read_poses(arrays, frames)

    kind = usual_kind or poses.kind
    path = Path(body_model)
    if path.is_dir():
        path = _find_in_folder(path, kind, gender=_word(arrays, "gender") or "neutral")
    model = _read_model(path, path.stat().st_mtime_ns if path.exists() else 0)
    model_kind = _KIND_BY_JOINT_COUNT[len(model.mean_joints)]
    betas = _read_betas(arrays)
    notes = []
    if kind in _KIND_BY_JOINT_COUNT.values() and kind != model_kind:
        mismatch = f"the parameters are for {kind}, but {path} is a {model_kind} model"
        if usual_kind is None:
            raise InvalidInput(mismatch)
        betas = np.zeros(0)
        notes.append(f"{mismatch}, so its mean body stands in for the person's shape")

    shared = min(len(betas), model.joints_per_beta.shape[2])
    rest_joints = model.mean_joints + model.joints_per_beta[..., :shared] @ betas[:shared]
    rotation_vectors = poses.rotation_vectors[:, :_BODY_JOINTS]
    return SmplParameters(rest_joints[:_BODY_JOINTS], translations, rotation_vectors, tuple(notes))


def _read_poses(arrays: Mapping[str, Any], frames: int) -> _Poses:
    """Read all joints from one array, or the root and the rest from two."""
    if "poses" in arrays:
        poses = _rotation_vectors(arrays, ("poses",), frames, joint_counts=(_BODY_JOINTS, *_KIND_BY_JOINT_COUNT))
        return _Poses(poses, _KIND_BY_JOINT_COUNT.get(poses.shape[1]))

    root = _rotation_vectors(arrays, ("root_orient", "global_orient"), frames, joint_counts=(1,))
    body = _rotation_vectors(arrays, POSE_KEYS, frames, joint_counts=(_BODY_JOINTS - 1, _SMPL_JOINTS - 1))
    poses = np.concatenate([root, body], axis=1)
    kind = "smpl" if poses.shape[1] == _SMPL_JOINTS else _word(arrays, "surface_model_type")
    return _Poses(poses, kind)


def _rotation_vectors(
    arrays: Mapping[str, Any], names: tuple[str, ...], frames: int, joint_counts: tuple[int, ...]
) -> np.ndarray:
    """Return the first of these arrays in shape (frames, j, 3), where j must be one of `joint_counts`.

    It may hold rotation vectors or matrices, and have further axes of length 1.
    """
    name = first_name(arrays, *names)
    shape = shape_of(arrays, name)
    vector_shapes = [(frames, *layout) for count in joint_counts for layout in ((3 * count,), (count, 3))]
    matrix_shapes = [(frames, count, 3, 3) for count in joint_counts]
    if _squeezed(shape) in map(_squeezed, matrix_shapes):
        return _from_matrices(numbers(arrays, name).reshape(frames, -1, 3, 3))
    if _squeezed(shape) not in map(_squeezed, vector_shapes):
        widths = " or ".join(str(3 * count) for count in joint_counts)
        raise Malformed(f"its `{name}` has shape {shape}; rotation vectors are {frames} frames by {widths}")
    values = numbers(arrays, name)
    if (np.abs(values) > _LARGEST_ANGLE).any():
        raise Malformed("its rotation vectors are too long to be in radians")
    return values.reshape(frames, -1, 3)


def _squeezed(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(length for length in shape if length != 1)


def _from_matrices(matrices: np.ndarray) -> np.ndarray:
    """Convert shape (n, j, 3, 3) to rotation vectors, with NaN for whatever is no rotation."""
    with np.errstate(all="ignore"):
        is_orthogonal = np.abs(matrices @ matrices.mT - np.eye(3)).max(axis=(2, 3)) < _ORTHOGONAL
        is_a_rotation = is_orthogonal & (np.linalg.det(matrices) > 0.0)
    if not is_a_rotation.any():
        raise Malformed("its matrices are no rotations")
    vectors = np.full(matrices.shape[:-1], np.nan)
    vectors[is_a_rotation] = Rotation.from_matrix(matrices[is_a_rotation]).as_rotvec()
    return vectors


def _read_betas(arrays: Mapping[str, Any]) -> np.ndarray:
    """Return the shape parameters, averaged if each frame has its own. A clip without any has the mean body."""
    if "betas" not in arrays:
        return np.zeros(0)
    betas = np.atleast_2d(numbers(arrays, "betas").squeeze())
    if betas.ndim != 2 or not len(betas) or not np.isfinite(betas).all():
        raise Malformed("its `betas` must be one row of finite numbers, or one row per frame")
    return betas.mean(axis=0)


def _word(arrays: Mapping[str, Any], name: str) -> str | None:
    """Return an array that holds one string, in lower case, or None if there is no such array."""
    if name not in arrays or math.prod(shape_of(arrays, name)) != 1:
        return None
    return str(entry(arrays, name).astype(str).item()).strip().lower()


def _find_in_folder(folder: Path, kind: str | None, gender: str) -> Path:
    """Pick a model by the words of its path, as the makers lay them out: smplx/SMPLX_MALE.npz, smplh/male/model.npz."""

    def words(path: Path) -> list[str]:
        names = [folder.name, *path.relative_to(folder).with_suffix("").parts]
        return "_".join(names).lower().split("_")

    paths = []
    for level in range(_FOLDER_LEVELS):
        paths += sorted(folder.glob("*/" * level + "*.npz"))
    of_gender = [path for path in paths if gender in words(path)]
    of_kind = [path for path in of_gender if kind in words(path)]
    candidates = of_kind or of_gender
    if len(candidates) != 1:
        found = ", ".join(str(path) for path in candidates[:_PATHS_IN_A_MESSAGE]) or "none"
        raise InvalidInput(f"{folder} must hold one {gender} body model as .npz, and has {found}; give the file")
    return candidates[0]


@lru_cache(maxsize=6)  # a cohort shares a few models, each of 100 MB
def _read_model(path: Path, _modified: int) -> _BodyModel:
    """Reduce a model's mesh to its joints. The time of its last change only serves to renew the cache."""
    if path.suffix.lower() in PICKLE_ENDINGS:
        raise InvalidInput(f"{path} is a pickle, which is never loaded; give a body model as .npz, as SMPL-X's comes")
    with open_arrays(path) as model:
        if LONE_ARRAY in model:
            raise Malformed("a body model is an .npz with v_template, shapedirs and J_regressor")
        vertices_to_joints = numbers(model, "J_regressor")
        mean_vertices = numbers(model, "v_template")
        vertices_per_beta = numbers(model, "shapedirs")
        is_a_known_kind = vertices_to_joints.ndim == 2 and len(vertices_to_joints) in _KIND_BY_JOINT_COUNT
        mesh_shape = (vertices_to_joints.shape[1], 3) if is_a_known_kind else None
        if mean_vertices.shape != mesh_shape or vertices_per_beta.shape[:-1] != mesh_shape:
            raise Malformed("its arrays do not have the shapes of an SMPL, SMPL-H or SMPL-X model")
    return _BodyModel(
        mean_joints=vertices_to_joints @ mean_vertices,
        joints_per_beta=np.tensordot(vertices_to_joints, vertices_per_beta[..., :_MOST_BETAS], axes=1),
    )
