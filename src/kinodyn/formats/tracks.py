"""The dictionaries of video-based estimators, which nest one person's arrays among others.

GVHMR keeps SMPL-X parameters under `smpl_params_global`, beside the camera's under `smpl_params_incam`. WHAM
keeps a dictionary for each tracked person, with SMPL's `pose_world` and `trans_world` beside the camera's `pose`
and `trans`. Both have Y up. In an .npz, a slash or a dot in a name stands for the nesting.
"""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from kinodyn.errors import UnusableMotion
from kinodyn.formats.arrays import require_no_pickle
from kinodyn.formats.limits import Malformed
from kinodyn.motion.animation.people import choose_person

MAX_DEPTH = 8

_GVHMR_WORLD = ("smpl_params_global", "pred_smpl_params_global")
_GVHMR_CAMERA = ("smpl_params_incam", "pred_smpl_params_incam")

# WHAM's demo and its Python interface name the same arrays differently. The values are AMASS's names.
_WHAM_WORLD = {
    "pose_world": "poses",
    "trans_world": "trans",
    "poses_root_world": "root_orient",
    "poses_body": "pose_body",
}
_WHAM_CAMERA = ("pose", "poses", "trans", "poses_root_cam")

_NESTING = re.compile(r"[/.]")


class Track(NamedTuple):
    """One person's arrays, by the names that AMASS or the smplx package gives them.

    Attributes:
        arrays: With whatever stood beside the person, such as the frame rate.
        model_kind: That of the estimator's body model, if the names show the estimator.
        is_one_of_several: Whether the person was chosen here.
    """

    arrays: dict[str, Any]
    model_kind: str | None = None
    is_one_of_several: bool = False


def find_track(clip: Mapping[Any, Any], person: str | None, motion_names: tuple[str, ...]) -> Track:
    """Pick a person's motion in the world from a clip.

    Args:
        clip: Arrays, or further dictionaries, by name.
        person: A track's id or name, where the clip has several.
        motion_names: Those of the arrays that hold a motion in a plain clip.

    Raises:
        UnusableMotion: No person is chosen among several, or the motion is in a camera's frame only.
    """
    arrays = _nested(clip)
    if not arrays.keys() & {*motion_names, "pose_world", "poses_root_world"}:
        require_no_pickle(arrays)
    telling = {*motion_names, *_GVHMR_WORLD, *_GVHMR_CAMERA, *_WHAM_WORLD, "pose"}
    people = [name for name, value in arrays.items() if isinstance(value, Mapping) and telling & value.keys()]
    has_tracks = bool(people) and not telling & arrays.keys()
    if has_tracks:
        arrays |= arrays[people[choose_person(people, person)]]

    for name in _GVHMR_WORLD:
        if isinstance(arrays.get(name), Mapping):
            return Track(arrays | arrays[name], "smplx", has_tracks)
    if "trans_world" in arrays:
        world = {new: arrays[old] for old, new in _WHAM_WORLD.items() if old in arrays}
        others = {name: value for name, value in arrays.items() if name not in _WHAM_CAMERA}
        return Track(others | world, "smpl", has_tracks)
    if "pose_world" in arrays:
        raise Malformed("it has `pose_world` but no `trans_world`; save both")
    if arrays.keys() & {*_GVHMR_CAMERA, "pose", "poses_root_cam"} and not arrays.keys() & set(motion_names):
        raise UnusableMotion(
            "the clip has its poses in a camera's frame only, which may move and tilt; give those in the world: "
            "GVHMR's smpl_params_global, or WHAM's pose_world and trans_world"
        )
    return Track(arrays, is_one_of_several=has_tracks)


def _nested(clip: Mapping[Any, Any], depth: int = 0) -> dict[str, Any]:
    """Copy a clip with text for names, and with a dictionary for the part of a name before a slash or a dot."""
    arrays: dict[str, Any] = {}
    groups: dict[str, dict[str, Any]] = {}
    for name, value in clip.items():
        first, *rest = _NESTING.split(str(name), maxsplit=1)
        if rest:
            groups.setdefault(first, {})[rest[0]] = value
        else:
            arrays[first] = value
    arrays = groups | arrays
    return {
        name: _nested(value, depth + 1) if isinstance(value, Mapping) and depth < MAX_DEPTH else value
        for name, value in arrays.items()
    }
