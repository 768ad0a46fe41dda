"""How often training sees each example, so that no person, laboratory or activity prevails."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from kinodyn.training.examples import Example, Origin

SHARES = {Origin.MEASURED: 0.77, Origin.SIMULATED: 0.15, Origin.UNMEASURED: 0.08}
"""Of the clips, where there are examples of every origin."""

_WORTH_OF_TIME = 0.25  # a person counts with this power of their seconds at an activity
_WORTH_OF_PEOPLE = 0.5  # a laboratory counts with this power of what its people do


def odds_of(examples: Sequence[Example]) -> np.ndarray:
    """Return each example's probability of being drawn, shape (examples,)."""
    odds = np.array([example.seconds for example in examples])
    odds = _discounted(odds, [(each.activity, each.person) for each in examples], _WORTH_OF_TIME)
    odds = _discounted(odds, [(each.activity, each.laboratory) for each in examples], _WORTH_OF_PEOPLE)
    odds = _discounted(odds, [each.origin for each in examples], power=0.0)
    odds *= [SHARES[example.origin] for example in examples]
    return odds / odds.sum()


def _discounted(odds: np.ndarray, groups: Sequence[object], power: float) -> np.ndarray:
    """Scale each group's odds, so that their sum becomes a power of what it was."""
    totals: Counter[object] = Counter()
    for group, own in zip(groups, odds, strict=True):
        totals[group] += own
    return odds * np.array([totals[group] for group in groups]) ** (power - 1.0)
