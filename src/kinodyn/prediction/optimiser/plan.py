"""One case of a task, laid out as B-splines whose free control points are the unknowns of Eq. 1."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pinocchio as pin
from scipy import sparse
from scipy.interpolate import BSpline
from scipy.linalg import block_diag

from kinodyn.body import hinges
from kinodyn.prediction.person import Person
from kinodyn.prediction.schedule import Box, Phase

WRENCH_REFLECT = np.array([1.0, -1.0, 1.0, -1.0, 1.0, -1.0])


@dataclass(frozen=True, eq=False)
class Style:
    """The cost. Weights are per coordinate, shape (55,), and apply to means over time.

    Attributes:
        seed: Maps times, shape (n,), to configurations, shape (n, 55).
        posture: On the squared distance from the seed, in rad or body heights.
        acceleration: On the same for accelerations, with time in units of sqrt(height / g).
        jerk: On the squared third derivative itself, in the same units. It keeps forces smooth.
        effort: On the squared normalised torque.
        guides: For parts of the outline, a map from times to where their middle should roughly be,
            shape (n, 3). They lead a limb around the right side of an obstacle.
    """

    seed: Callable[[np.ndarray], np.ndarray]
    posture: np.ndarray
    acceleration: np.ndarray
    jerk: np.ndarray
    effort: np.ndarray
    guides: tuple[tuple[str, Callable[[np.ndarray], np.ndarray]], ...] = ()


@dataclass(frozen=True, eq=False)
class Plan:
    """A person, a contact schedule and a style.

    The splines are cubic, with knots at the contact switches. They describe a *state*: the 55
    coordinates, then for each contact a wrench that shifts load between it and the others. Symmetry
    and the conditions at both ends are built into the map from the unknowns to the control points.

    Attributes:
        advance: For a gait, the step length in m: the phases are one step, and the next is its
            mirror image that far ahead. None for a motion from rest to rest.
        symmetric: The left side mirrors the right at every instant.
        nodes: At how many instants of each piece the optimiser holds the constraints.
    """

    person: Person
    phases: tuple[Phase, ...]
    style: Callable[[], Style]
    boxes: tuple[Box, ...] = ()
    advance: float | None = None
    symmetric: bool = False
    nodes: int = 3

    @cached_property
    def model(self) -> pin.Model:
        return hinges.build_model(self.person.loaded)

    @cached_property
    def contacts(self) -> tuple[str, ...]:
        """Both sides of every limb that touches: left, then right."""
        limbs = sorted({hinges.unsided(stance.contact) for phase in self.phases for stance in phase.stances})
        return tuple(f"{side}_{limb}" for limb in limbs for side in ("left", "right"))

    @cached_property
    def switches(self) -> np.ndarray:
        """When each phase starts, and the last ends."""
        return np.cumsum([0.0, *(phase.duration for phase in self.phases)])

    @property
    def duration(self) -> float:
        return float(self.switches[-1])

    def phase_at(self, time: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.switches[1:-1], time, side="right")

    @cached_property
    def breaks(self) -> np.ndarray:
        """The ends of the spline's pieces."""
        return np.cumsum([0.0, *(p.duration / p.intervals for p in self.phases for _ in range(p.intervals))])

    @cached_property
    def knots(self) -> np.ndarray:
        if self.advance is None:
            return np.pad(self.breaks, 3, mode="edge")
        return np.r_[self.breaks[-4:-1] - self.duration, self.breaks, self.breaks[1:4] + self.duration]

    def basis(self, time: np.ndarray, orders: int = 3) -> np.ndarray:
        """Return every basis function and its derivatives, shape (n, orders, control points)."""
        splines = BSpline.construct_fast(self.knots, np.eye(len(self.knots) - 4), 3)
        return np.stack([splines(time, order) for order in range(orders)], axis=1)

    @cached_property
    def channels(self) -> np.ndarray:
        """Maps the dimensionless splines, one per column, to the state."""
        height, weight, count = self.person.height, self.person.body.weight, len(self.contacts)
        coordinates, shifts = np.eye(hinges.SIZE), np.eye(6 * count)
        if self.symmetric:
            right = ~np.char.startswith(hinges.COORDINATES, "left_")
            coordinates = np.sign(coordinates + hinges.REFLECT)[:, right & (np.diag(hinges.REFLECT) >= 0.0)]
            shifts = np.kron(np.eye(count // 2), np.vstack([np.diag(WRENCH_REFLECT), np.eye(6)]))
        else:
            shifts = shifts[:, 6:]  # shifting the same load to every contact would change nothing
        scales = np.r_[[height] * 3, np.ones(hinges.SIZE - 3), np.tile(np.repeat([1.0, 0.1], 3), count) * weight]
        return scales[:, None] * block_diag(coordinates, shifts)

    @cached_property
    def _sources(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each control point and channel: which unknown it copies, times what, plus what."""
        count, width = len(self.knots) - 4, self.channels.shape[1]
        posed = int(self.channels[: hinges.SIZE].any(axis=0).sum())
        source = np.arange(count * width).reshape(count, width)
        factor, offset = np.ones((count, width)), np.zeros((count, width))
        if self.advance is None:
            source[:2, :posed], source[-2:, :posed] = source[2, :posed], source[-3, :posed]
        else:
            source[-3:, :posed] = source[:3, np.abs(hinges.REFLECT).argmax(axis=0)]
            factor[-3:, :posed] = hinges.REFLECT.sum(axis=0)
            offset[-3:, 0] = self.advance / self.person.height
        shared = [len(phase.stances) > 1 for phase in self.phases for _ in range(phase.intervals)]
        factor[np.convolve(shared, np.ones(4)) == 0.0, posed:] = 0.0
        used = np.zeros(source.size, dtype=bool)
        used[source[factor != 0.0]] = True
        return (np.cumsum(used) - 1)[source], factor, offset

    @cached_property
    def expansion(self) -> sparse.csr_array:
        """The derivative of the flattened `control_points` by the unknowns."""
        source, factor, _ = self._sources
        return sparse.csr_array((factor.ravel(), (np.arange(source.size), source.ravel())))

    @cached_property
    def pieces(self) -> list[tuple[tuple, sparse.csr_array]]:
        """For each piece: the block of a Hessian that its unknowns span, and `expansion.T` within it."""
        source, factor, _ = self._sources
        pieces: list[tuple[tuple, sparse.csr_array]] = []
        for first in range(len(self.breaks) - 1):
            sources, factors = source[first : first + 4].ravel(), factor[first : first + 4].ravel()
            points = np.flatnonzero(factors)
            points = points[np.argsort(sources[points], kind="stable")]
            used, starts = np.unique(sources[points], return_index=True)
            gather = sparse.csr_array(
                (factors[points], points, np.append(starts, len(points))), (len(used), len(factors))
            )
            run = slice(used[0], used[-1] + 1)
            pieces.append(((run, run) if run.stop - run.start == len(used) else (used[:, None], used), gather))
        return pieces

    @cached_property
    def drift(self) -> np.ndarray:
        """The unknowns of a pelvis that only advances steadily. What is left of a solution blends well with others."""
        source = self._sources[0]
        drift = np.zeros(source.max() + 1)
        if self.advance is not None:
            middles = np.convolve(self.knots[1:-1], np.ones(3) / 3.0, mode="valid")[:-3]
            drift[source[:-3, 0]] = self.advance / self.person.height * (middles / self.duration - 0.5)
        return drift

    def control_points(self, unknowns: np.ndarray) -> np.ndarray:
        """Return the splines' control points, one column per channel."""
        source, factor, offset = self._sources
        return factor * unknowns[source] + offset

    def states(self, unknowns: np.ndarray, basis: np.ndarray) -> np.ndarray:
        """Return the state and its first two derivatives, shape (n, 3, 55 + 6 contacts)."""
        points = self.control_points(unknowns) @ self.channels.T
        return (basis.reshape(-1, len(points)) @ points).reshape(len(basis), 3, -1)
