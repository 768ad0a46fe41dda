"""The unit of an animation, from the size of its armature."""

from typing import NamedTuple

from kinodyn.body.skeleton import Skeleton
from kinodyn.errors import UnusableMotion
from kinodyn.motion.animation.armature import NOT_A_PERSON, Armature
from kinodyn.motion.inferred import Inferred


class _Unit(NamedTuple):
    """A unit in m, and the heights in m between which an armature is taken to be in it."""

    metres: float
    shortest: float
    tallest: float


_METRE = _Unit(1.0, shortest=0.95, tallest=2.4)
_CENTIMETRE = _Unit(0.01, shortest=0.95, tallest=2.4)
_MILLIMETRE = _Unit(0.001, shortest=0.95, tallest=2.4)
_INCH = _Unit(0.0254, shortest=1.4, tallest=2.1)  # rare, so it takes a likelier height
_CMU_UNIT = _Unit(0.0254 / 0.45, shortest=1.2, tallest=2.2)  # that database stores inches times 0.45
_CMU_JOINTS = ("lhipjoint", "lowerback")

_ASSUMED_HEIGHT = 1.7  # m
_HEIGHT_TOLERANCE = 0.1  # of the given height, within which a known unit is preferred to it
_CMU_HEIGHT_TOLERANCE = 0.2  # CMU's trunks are short
_SMALLEST_LENGTH = 1e-9  # in any unit
_LARGEST_LENGTH = 1e9


def find_unit(armature: Armature, skeleton: Skeleton, height: float | None) -> Inferred[float]:
    """Return the metres per unit of an armature.

    Args:
        armature: The animation's skeleton, whose joint names may tell where it comes from.
        skeleton: The segments bound to it, in its unit.
        height: The person's, in m, or None. It sets the scale unless a known unit gives about that height.

    Raises:
        UnusableMotion: The skeleton has no size, or is shorter than its legs.
    """
    if not _SMALLEST_LENGTH < skeleton.leg_length < skeleton.height < _LARGEST_LENGTH:
        raise UnusableMotion(NOT_A_PERSON)
    units = [_METRE, _CENTIMETRE, _MILLIMETRE, _INCH]
    tolerance = _HEIGHT_TOLERANCE
    if any(name.lower() in _CMU_JOINTS for name in armature.names):
        units.append(_CMU_UNIT)
        tolerance = _CMU_HEIGHT_TOLERANCE
    if height is None:
        return _guess_unit(units, skeleton.height)

    for unit in units:
        if abs(unit.metres * skeleton.height / height - 1.0) < tolerance:
            return Inferred(unit.metres)
    return Inferred(height / skeleton.height)


def _guess_unit(units: list[_Unit], height_in_file: float) -> Inferred[float]:
    for unit in units:
        height = unit.metres * height_in_file
        if unit.shortest < height < unit.tallest:
            if unit is not _INCH:
                return Inferred(unit.metres)
            note = f"the unit is taken as inches, for a height of {height:.2f} m; give the height if not"
            return Inferred(unit.metres, (note,))
    note = f"the skeleton is in no known unit, so it is scaled to {_ASSUMED_HEIGHT} m; give the height"
    return Inferred(_ASSUMED_HEIGHT / height_in_file, (note,))
