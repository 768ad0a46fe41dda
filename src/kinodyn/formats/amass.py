"""SMPL parameters as AMASS stores them, and the user's own body model."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from kinodyn.errors import InvalidInput
from kinodyn.formats.arrays import entry, numbers, open_arrays
from kinodyn.formats.limits import Malformed
from kinodyn.motion.animation.smpl import JOINT_NAMES, SmplParameters

POSE_KEYS = ("poses", "pose_body", "body_pose")
"""A clip that has one of these arrays holds SMPL parameters."""

_BODY_JOINTS = len(JOINT_NAMES)  # every kind of model starts with these
_SMPL_JOINTS = 24
_KIND_BY_JOINT_COUNT = {_SMPL_JOINTS: "smpl", 52: "smplh", 55: "smplx"}

_MOST_BETAS = 300  # SMPL-X's further directions are the face's expressions
_LARGEST_ANGLE = 20.0  # rad; a clip with larger ones is in degrees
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


def read_parameters(arrays: Mapping[str, Any], body_model: Path | None) -> SmplParameters:
    """Read a clip's poses, and shape the body model as its `betas` say.

    Args:
        arrays: The clip's arrays by name.
        body_model: The model's .npz, or a folder in which the clip's kind and gender find one.

    Raises:
        InvalidInput: There is no body model, or it is of another kind than the clip.
        Malformed: An array is absent or has the wrong shape.
    """
    if body_model is None:
        raise InvalidInput(
            "SMPL parameters need their body model, which kinodyn may not ship; give its .npz file or "
            "its folder with --body-model"
        )
    translations = numbers(arrays, "trans", "transl")
    if translations.ndim != 2 or translations.shape[1] != 3 or not len(translations):
        raise Malformed(f"its translations have shape {translations.shape}; they must be frames by 3")
    poses = _read_poses(arrays, frames=len(translations))
    model = _load_model(Path(body_model), poses.kind, gender=_word(arrays, "gender") or "neutral")

    betas = _read_betas(arrays)
    shared = min(len(betas), model.joints_per_beta.shape[2])
    rest_joints = model.mean_joints + model.joints_per_beta[..., :shared] @ betas[:shared]
    return SmplParameters(rest_joints[:_BODY_JOINTS], translations, poses.rotation_vectors[:, :_BODY_JOINTS])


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
    """Return the first of these arrays in shape (frames, j, 3), where j must be one of `joint_counts`."""
    values = numbers(arrays, *names)
    flat_shapes = [(frames, 3 * count) for count in joint_counts]
    nested_shapes = [(frames, count, 3) for count in joint_counts]
    if values.shape not in flat_shapes and values.shape not in nested_shapes:
        name = next(name for name in names if name in arrays)
        widths = " or ".join(str(width) for _, width in flat_shapes)
        raise Malformed(f"its `{name}` has shape {values.shape}; rotation vectors are {frames} frames by {widths}")
    if (np.abs(values) > _LARGEST_ANGLE).any():
        raise Malformed("its rotation vectors are too long to be in radians")
    return values.reshape(frames, -1, 3)


def _read_betas(arrays: Mapping[str, Any]) -> np.ndarray:
    """Return the shape parameters, averaged if each frame has its own. A clip without any has the mean body."""
    if "betas" not in arrays:
        return np.zeros(0)
    betas = np.atleast_2d(numbers(arrays, "betas"))
    if betas.ndim != 2 or not len(betas) or not np.isfinite(betas).all():
        raise Malformed("its `betas` must be one row of finite numbers, or one row per frame")
    return betas.mean(axis=0)


def _word(arrays: Mapping[str, Any], name: str) -> str | None:
    """Return an array that holds one string, in lower case, or None if there is no such array."""
    value = entry(arrays, name)
    if value is None or value.size != 1:
        return None
    return str(value.astype(str).item()).strip().lower()


def _load_model(given: Path, kind: str | None, gender: str) -> _BodyModel:
    path = _find_in_folder(given, kind, gender) if given.is_dir() else given
    modified = path.stat().st_mtime_ns if path.exists() else 0
    model = _read_model(path, modified)
    model_kind = _KIND_BY_JOINT_COUNT[len(model.mean_joints)]
    if kind in _KIND_BY_JOINT_COUNT.values() and kind != model_kind:
        raise InvalidInput(f"the parameters are for {kind}, but {path} is a {model_kind} model")
    return model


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
    with open_arrays(path) as model:
        if isinstance(model, np.ndarray):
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
