"""The walking cases of Bataineh et al.: the training grid of Table 1, and the test cases of Table 2."""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

import numpy as np

_M_PER_CM = 0.01
_UPRIGHT_ANKLE = 35.0  # degrees; the paper's ankle angle has another zero than ours, which it does not state


class _Links(NamedTuple):
    """Link 1 to Link 4, in cm."""

    spine_to_hip: float
    hip_to_knee: float
    knee_to_ankle: float
    ankle_to_ball: float


class _Limits(NamedTuple):
    """The ranges of Joint 1 to Joint 3, in degrees."""

    hip_lower: float
    hip_upper: float
    knee_lower: float
    knee_upper: float
    ankle_lower: float
    ankle_upper: float


class _Row(NamedTuple):
    """A case in the paper's units: m/s, N, cm and degrees."""

    velocity: float
    backpack_weight: float
    links: _Links
    limits: _Limits


_VELOCITIES = (0.8, 1.6)
_BACKPACK_WEIGHTS = (0, 175, 315)
_LINKS = (
    _Links(7.8, 43.5, 39.5, 11.3),
    _Links(8.8, 44.5, 42.4, 11.7),
    _Links(9.8, 45.6, 45.4, 12.1),
)
_LIMITS = (
    _Limits(-123.3, 8.7, 5, 149.7, 7.3, 71.6),
    _Limits(-105, 5, 10, 130, 15, 60),
    _Limits(-90, 2, 20, 110, 20, 50),
)
_TABLE_1 = [_Row(*values) for values in product(_VELOCITIES, _BACKPACK_WEIGHTS, _LINKS, _LIMITS)]
_TABLE_2 = [
    _Row(1.4, 220, _Links(9, 44, 41.4, 12), _Limits(-98.6, 2.2, 8, 146, 12, 57)),
    _Row(0.9, 63, _Links(8, 43, 45, 11.3), _Limits(-111, 6.5, 16, 127.2, 7, 70)),
]


def _as_parameters(row: _Row) -> dict[str, float]:
    return {
        "speed": row.velocity,
        "backpack_weight": row.backpack_weight,
        **{link: _M_PER_CM * length for link, length in row.links._asdict().items()},
        "hip_flexion_limit": -row.limits.hip_lower,
        "hip_extension_limit": row.limits.hip_upper,
        "knee_straight_limit": row.limits.knee_lower,
        "knee_flexion_limit": row.limits.knee_upper,
        "ankle_dorsiflexion_limit": _UPRIGHT_ANKLE - row.limits.ankle_lower,
        "ankle_plantarflexion_limit": row.limits.ankle_upper - _UPRIGHT_ANKLE,
    }


def _as_columns(rows: Iterable[_Row]) -> dict[str, np.ndarray]:
    cases = [_as_parameters(row) for row in rows]
    return {name: np.array([case[name] for case in cases], dtype=float) for name in cases[0]}


TRAINING_GRID = _as_columns(_TABLE_1)
TEST_CASES = _as_columns(_TABLE_2)
