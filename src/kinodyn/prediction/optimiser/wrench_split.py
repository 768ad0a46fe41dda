"""How the contacts split the wrench that a motion requires.

Each contact takes its nominal share of the required wrench, and the state's shifts then move force
between the contacts without changing the sum. So the pelvis is balanced at every instant of contact,
and not only at the optimiser's nodes.

With shares s_i that sum to one, anchors a_i and their centre c = sum(s_i a_i), contact i applies
s_i w_i about a_i, where

    w_i = (required - sum of s_j shift_j, each acting at a_j) about c  +  shift_i
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kinodyn.body import hinges
from kinodyn.prediction.optimiser.plan import Plan
from kinodyn.prediction.schedule import Instants
from kinodyn.prediction.spatial import WRENCH_SIZE, origin_to_point, point_to_origin

# One site during one episode. It is zero throughout unless the site touches.
_SITE_RECORD = np.dtype(
    [
        ("touching", bool),
        ("segment", int),
        ("start_share", float),
        ("end_share", float),
        ("anchor", float, (3,)),
        ("rotation_area_to_world", float, (3, 3)),
        ("half_length", float),
        ("half_width", float),
    ],
    align=True,
)


@dataclass(frozen=True, eq=False)
class WrenchSplit:
    """The schedule's k sites at n instants, with the linear maps that give their wrenches.

    A *unit wrench* is w_i above: a contact's wrench about its anchor, divided by its share. It stays
    finite while a contact fades in or out.

    Attributes:
        touching: Shape (n, k).
        share: Shape (n, k).
        anchor: The centre of each contact's pressure area, in m, shape (n, k, 3).
        rotation_area_to_world: Of that area, shape (n, k, 3, 3).
        half_length: Of that area, in m, shape (n, k).
        half_width: Of that area, in m, shape (n, k).
        movers: Marks the coordinates between each contact and the world, shape (n, k, 55).
        to_unit_wrenches: From the required wrench about the origin, followed by the shifts, shape
            (n, k, 6, 6 + 6 k).
        unit_wrench_to_origin: From a unit wrench to the contact's whole wrench about the origin,
            shape (n, k, 6, 6).
    """

    touching: np.ndarray
    share: np.ndarray
    anchor: np.ndarray
    rotation_area_to_world: np.ndarray
    half_length: np.ndarray
    half_width: np.ndarray
    movers: np.ndarray
    to_unit_wrenches: np.ndarray
    unit_wrench_to_origin: np.ndarray

    @classmethod
    def at(cls, plan: Plan, instants: Instants) -> Self:
        """Read a plan's schedule at some instants."""
        sites = _sites_by_episode(plan)[instants.episode]
        share_change = sites["end_share"] - sites["start_share"]
        share = sites["start_share"] + instants.progress[:, None] * share_change
        unit_wrench_to_origin = share[..., None, None] * point_to_origin(sites["anchor"])
        centre = np.einsum("nk,nki->ni", share, sites["anchor"])
        return cls(
            touching=sites["touching"],
            share=share,
            anchor=sites["anchor"],
            rotation_area_to_world=sites["rotation_area_to_world"],
            half_length=sites["half_length"],
            half_width=sites["half_width"],
            movers=hinges.MOVERS[sites["segment"]],
            to_unit_wrenches=_to_unit_wrenches(centre, unit_wrench_to_origin),
            unit_wrench_to_origin=unit_wrench_to_origin,
        )


def _sites_by_episode(plan: Plan) -> np.ndarray:
    """Tabulate the schedule as records of shape (episodes, k)."""
    schedule = plan.schedule
    table = np.zeros((len(schedule.episodes), len(schedule.sites)), dtype=_SITE_RECORD)
    for sites, episode in zip(table, schedule.episodes, strict=True):
        for contact in episode.contacts:
            area = contact.pressure_area(plan.person)
            site = sites[schedule.sites.index(contact.site)]  # a view, so it writes into the table
            site["touching"] = True
            site["segment"] = contact.segment
            site["start_share"] = contact.share.start
            site["end_share"] = contact.share.end
            site["anchor"] = area.centre
            site["rotation_area_to_world"] = area.rotation_to_world
            site["half_length"] = area.half_length
            site["half_width"] = area.half_width
    return table


def _to_unit_wrenches(centre: np.ndarray, unit_wrench_to_origin: np.ndarray) -> np.ndarray:
    """Write this module's formula for w_i as matrices."""
    count, site_count = unit_wrench_to_origin.shape[:2]
    shift_size = WRENCH_SIZE * site_count
    origin_to_centre = origin_to_point(centre)
    shifts_to_origin = unit_wrench_to_origin.swapaxes(1, 2).reshape(count, WRENCH_SIZE, shift_size)
    common_part = np.concatenate([origin_to_centre, -origin_to_centre @ shifts_to_origin], axis=2)
    own_shift = np.eye(shift_size, WRENCH_SIZE + shift_size, k=WRENCH_SIZE)
    return common_part[:, None] + own_shift.reshape(site_count, WRENCH_SIZE, -1)
