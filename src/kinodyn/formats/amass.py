"""SMPL parameters as AMASS stores them, and the user's own body model."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from kinodyn.errors import InvalidInput
from kinodyn.formats.arrays import entry, numbers, open_arrays
from kinodyn.formats.limits import Malformed
from kinodyn.motion.animation.smpl import PARENTS

POSE_KEYS = ("poses", "pose_body", "body_pose")

_BODY = len(PARENTS)
_KINDS = {24: "smpl", 52: "smplh", 55: "smplx"}
_SHAPES = 300  # SMPL-X's further directions are the face's expressions


def read_parameters(arrays: Mapping[str, Any], body_model: Path | None) -> tuple[np.ndarray, ...]:
    """Return the joints at rest (22, 3), the translations (n, 3) and the rotation vectors (n, 22, 3)."""
    if body_model is None:
        raise InvalidInput(
            "SMPL parameters need their body model, which kinodyn may not ship; give its .npz file or "
            "its folder with --body-model"
        )
    translations = numbers(arrays, "trans", "transl")
    if translations.ndim != 2 or translations.shape[1] != 3 or not len(translations):
        raise Malformed(f"its translations have shape {translations.shape}; they must be frames by 3")
    if "poses" in arrays:
        poses = _rotation_vectors(arrays, ("poses",), len(translations), (_BODY, *_KINDS))
        kind = _KINDS.get(poses.shape[1])
    else:
        root = _rotation_vectors(arrays, ("root_orient", "global_orient"), len(translations), (1,))
        poses = np.hstack([root, _rotation_vectors(arrays, POSE_KEYS, len(translations), (21, 23))])
        kind = "smpl" if poses.shape[1] == 24 else _word(arrays, "surface_model_type")
    path = _find_model(Path(body_model), kind, _word(arrays, "gender") or "neutral")
    template, directions = _read_model(path, path.stat().st_mtime_ns if path.exists() else 0)
    if kind in _KINDS.values() and kind != (found := _KINDS[len(template)]):
        raise InvalidInput(f"the parameters are for {kind}, but {path} is a {found} model")
    betas = np.atleast_2d(numbers(arrays, "betas")) if "betas" in arrays else np.zeros((1, 0))
    if betas.ndim != 2 or not len(betas) or not np.isfinite(betas).all():
        raise Malformed("its `betas` must be one row of finite numbers, or one row per frame")
    count = min(betas.shape[1], directions.shape[2])
    rest = template + directions[..., :count] @ betas.mean(axis=0)[:count]
    return rest[:_BODY], translations, poses[:, :_BODY]


def _rotation_vectors(
    arrays: Mapping[str, Any], names: tuple[str, ...], frames: int, joints: tuple[int, ...]
) -> np.ndarray:
    values = numbers(arrays, *names)
    if values.shape not in [shape for j in joints for shape in ((frames, 3 * j), (frames, j, 3))]:
        widths = " or ".join(str(3 * count) for count in joints)
        name = next(name for name in names if name in arrays)
        raise Malformed(f"its `{name}` has shape {values.shape}; rotation vectors are {frames} frames by {widths}")
    if np.abs(np.nan_to_num(values)).max() > 20.0:
        raise Malformed("its rotation vectors are too long to be in radians")
    return values.reshape(frames, -1, 3)


def _word(arrays: Mapping[str, Any], name: str) -> str | None:
    value = entry(arrays, name)
    return None if value is None or value.size != 1 else str(value.astype(str).item()).strip().lower()


def _find_model(given: Path, kind: str | None, gender: str) -> Path:
    """Pick from a folder, as the makers lay it out: smplx/SMPLX_MALE.npz, smplh/male/model.npz."""
    if not given.is_dir():
        return given

    def words(path: Path) -> list[str]:
        return "_".join((given.name, *path.relative_to(given).with_suffix("").parts)).lower().split("_")

    models = [path for depth in range(3) for path in sorted(given.glob("*/" * depth + "*.npz"))]
    models = [path for path in models if gender in words(path)]
    models = [path for path in models if kind in words(path)] or models
    if len(models) != 1:
        found = ", ".join(map(str, models[:5])) or "none"
        raise InvalidInput(f"{given} must hold one {gender} body model as .npz, and has {found}; give the file")
    return models[0]


@lru_cache(maxsize=6)  # a cohort shares a few models, each of 100 MB
def _read_model(path: Path, _modified: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean body's joints, shape (j, 3), and how each beta moves them, shape (j, 3, b)."""
    with open_arrays(path) as model:
        if isinstance(model, np.ndarray):
            raise Malformed("a body model is an .npz with v_template, shapedirs and J_regressor")
        regressor, vertices, shapes = (numbers(model, key) for key in ("J_regressor", "v_template", "shapedirs"))
        mesh = (regressor.shape[1], 3) if regressor.ndim == 2 and len(regressor) in _KINDS else None
        if not (vertices.shape == shapes.shape[:-1] == mesh):
            raise Malformed("its arrays do not have the shapes of an SMPL, SMPL-H or SMPL-X model")
    return regressor @ vertices, np.tensordot(regressor, shapes[..., :_SHAPES], axes=1)
