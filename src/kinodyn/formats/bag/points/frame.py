"""What every such message comes down to."""

from typing import NamedTuple

import numpy as np


class PointFrame(NamedTuple):
    """The m points that a capture system gives for one instant, in its own unit and axes.

    Attributes:
        stamp: The sender's, in ns; 0 if it gave none.
        labels: A marker's label, a joint's name, or the place in its message of a joint that has none. Another
            frame may have other labels, or the same in another order.
        points: NaN where a point was not seen, shape (m, 3).
    """

    stamp: int
    labels: tuple[str, ...]
    points: np.ndarray
