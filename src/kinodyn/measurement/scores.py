"""How far estimated contact forces are from measured ones."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from kinodyn.contact.forces import INTERVAL, ContactForces
from kinodyn.contact.sites.table import FEET, HANDS
from kinodyn.measurement.plates.forces import COP_THRESHOLD
from kinodyn.motion.motion import Motion

_LARGEST_COP_ERROR = 0.2  # m, which is also what a missing centre of pressure costs

Figures = dict[str, float]


def score(estimate: ContactForces, truth: ContactForces, motion: Motion, weight: float) -> Figures:
    """Score one trial on the frames and contacts that were measured. An unknown estimate counts as no force.

    Args:
        estimate: One row for each frame.
        truth: The measured forces of the same frames.
        motion: The poses, which give the mean heading.
        weight: The person's, in N.

    Returns:
        `vertical`, `fore_aft` and `sideways`: each foot's RMSE along the mean heading, in % of body weight.
        `cop_mm`: the mean distance on the floor above 0.2 body weights. `contact_pct`: frames whose contact
        is right. `covered_pct`: force components of touching feet within their 90 % interval. `hands`:
        the RMS length of each hand's error, in % of body weight. `other_sites`: the same for the rest that
        were measured to touch. `both_feet` and `both_hands`: the RMSE of a pair's vertical sum, which holds even
        where the two share a plate. Each is NaN if nothing was measured for it.
    """
    leftward = np.nanmean(motion.rotations()[:, 0, :2, 1], axis=0)
    x, y = leftward / np.linalg.norm(leftward)
    world_to_heading = np.array([[0.0, 0.0, 1.0], [y, -x, 0.0], [x, y, 0.0]])  # up, forward, leftward
    errors = np.nan_to_num(estimate.force[:, : len(truth.names)]) - truth.force
    known = np.isfinite(errors).all(axis=2)
    squares = (100.0 * errors @ world_to_heading.T / weight) ** 2
    figures = {
        name: _mean([_mean(squares[known[:, foot], foot, axis]) ** 0.5 for foot in FEET])
        for axis, name in enumerate(("vertical", "fore_aft", "sideways"))
    }

    has_cop = (truth.force[:, :2, 2] > COP_THRESHOLD * weight) & np.isfinite(truth.cop[:, :2, 0])
    misses = np.linalg.norm(estimate.cop[:, :2, :2] - truth.cop[:, :2, :2], axis=2)
    figures["cop_mm"] = 1e3 * _mean(np.fmin(misses, _LARGEST_COP_ERROR)[has_cop])

    estimated_touching = estimate.in_contact[:, :2] == 1.0
    truly_touching = truth.in_contact[:, :2] == 1.0
    figures["contact_pct"] = 100.0 * _mean((estimated_touching == truly_touching)[known[:, :2]])

    covered = np.abs(errors[:, :2]) <= INTERVAL * estimate.force_std[:, :2]
    figures["covered_pct"] = 100.0 * _mean(covered[truly_touching])

    ever_touching = np.flatnonzero((truth.in_contact == 1.0).any(axis=0))
    touching_others = [site for site in ever_touching if site not in FEET + HANDS]
    for name, sites in (("hands", HANDS), ("other_sites", touching_others)):
        figures[name] = _mean([_mean(squares[known[:, site], site].sum(axis=1)) ** 0.5 for site in sites])
    for name, pair in (("both_feet", FEET), ("both_hands", HANDS)):
        figures[name] = 100.0 * _mean(errors[:, pair, 2].sum(axis=1) ** 2) ** 0.5 / weight
    return figures


def by_activity(trials: Iterable[tuple[str, str, Mapping[str, float]]]) -> dict[str, Figures]:
    """Average each (activity, person, figures) over a person's trials, then over people."""
    groups: dict[str, dict[str, list]] = defaultdict(lambda: defaultdict(list))
    for activity, person, figures in trials:
        groups[activity][person].append(figures)

    def averaged(rows: list) -> Figures:
        return {name: _mean([row[name] for row in rows]) for name in rows[0]}

    return {
        activity: averaged([averaged(rows) for rows in people.values()]) | {"people": len(people)}
        for activity, people in sorted(groups.items())
    }


def _mean(values: np.ndarray | list[float]) -> float:
    known = np.asarray(values, dtype=float)[np.isfinite(values)]
    return float(known.mean()) if known.size else np.nan
