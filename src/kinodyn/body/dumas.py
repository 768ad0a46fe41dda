"""Segment inertias of women and men, after Dumas and Wojtusch (2018)."""

from typing import Literal, NamedTuple

import numpy as np

Sex = Literal["female", "male"]


class Proportions(NamedTuple):
    """One right or central segment in ISB axes (X forward, Y up or proximal, Z right).

    Attributes:
        mass: In % of the body's.
        com: From the proximal joint (for the thorax and abdomen, the upper one), in % of the length.
        radii: Of gyration, xx, yy, zz, xy, xz, yz, in % of the length. A negative one stands
            for an imaginary one, whose square is a negative product of inertia.
    """

    mass: float
    com: tuple[float, float, float]
    radii: tuple[float, float, float, float, float, float]

    @property
    def tensor(self) -> np.ndarray:
        """The inertia about the centre of mass for unit mass and length, shape (3, 3)."""
        radii = np.array(self.radii) / 100.0
        xx, yy, zz, xy, xz, yz = radii * np.abs(radii)
        return np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])


DUMAS: dict[Sex, dict[str, Proportions]] = {
    "female": {
        "head_neck": Proportions(6.7, (0.8, 55.9, -0.1), (30, 24, 31, -5, 1, 0)),
        "thorax": Proportions(26.3, (1.5, -54.2, 0.1), (38, 32, 34, -12, -3, 1)),
        "abdomen": Proportions(4.1, (21.9, -41.0, 0.3), (65, 78, 52, 25, -3, -5)),
        "pelvis": Proportions(14.7, (-7.2, -22.8, 0.2), (95, 105, 82, -35, -3, -2)),
        "upper_arm": Proportions(2.3, (-5.5, -50.0, -3.3), (30, 15, 30, -3, 5, 3)),
        "forearm": Proportions(1.4, (2.1, -41.1, 1.9), (27, 14, 25, 10, 3, -13)),
        "hand": Proportions(0.5, (7.7, -76.8, 4.8), (64, 43, 59, 29, 23, -28)),
        "thigh": Proportions(14.6, (-7.7, -37.7, 0.8), (31, 19, 32, -7, 2, -7)),
        "shank": Proportions(4.5, (-4.9, -40.4, 3.1), (28, 10, 28, 2, 1, 6)),
        "foot": Proportions(1.0, (38.2, -30.9, 5.5), (24, 50, 50, -15, 9, -5)),
    },
    "male": {
        "head_neck": Proportions(6.7, (2.0, 53.4, 0.1), (28, 21, 30, -7, -2, 3)),
        "thorax": Proportions(30.4, (0.0, -55.5, -0.4), (42, 33, 36, -11, 1, 3)),
        "abdomen": Proportions(2.9, (17.6, -36.1, -3.3), (54, 66, 40, 11, -6, -5)),
        "pelvis": Proportions(14.2, (-0.2, -28.2, -0.6), (102, 106, 96, -25, -12, -8)),
        "upper_arm": Proportions(2.4, (1.8, -48.2, -3.1), (29, 13, 30, 5, 3, -13)),
        "forearm": Proportions(1.7, (-1.3, -41.7, 1.1), (28, 11, 28, 8, -1, 2)),
        "hand": Proportions(0.6, (8.2, -83.9, 7.5), (61, 38, 56, 22, 15, -20)),
        "thigh": Proportions(12.3, (-4.1, -42.9, 3.3), (29, 15, 30, 7, -2, -7)),
        "shank": Proportions(4.8, (-4.8, -41.0, 0.7), (28, 10, 28, -4, -2, 4)),
        "foot": Proportions(1.2, (50.2, -19.9, 3.4), (22, 49, 48, 17, -11, 0)),
    },
}
