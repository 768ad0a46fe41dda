"""Finding what carries the body, frame by frame, from its motion and the scene."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kinodyn.contact.forces import Flag
from kinodyn.contact.patch import Patch
from kinodyn.contact.rules.matching import LARGEST_DRIFT, Evidence, patch_in_scene, place_touched_plane
from kinodyn.contact.rules.posture import CALM, RESTING, STEP_HEIGHT, STILL, Posture
from kinodyn.contact.scene import Scene
from kinodyn.contact.scene.surfaces import UP, Surfaces
from kinodyn.contact.sites.geometry import SITE_SEGMENTS
from kinodyn.contact.sites.table import ALL_SITES, FEET, HANDS, SEAT

_ON_GROUND = 0.04  # m
_ALOFT = 0.08  # m; feet that are higher do not stand on the ground, whatever the capture's errors
_CARRIED = 0.4  # body weights; under it, a body whose feet are aloft is in flight
_PAST_EDGE = 0.015  # m by which the body must overhang its contacts before another is looked for
_NEAR_EDGE = 0.04  # m
_PATIENCE = 0.08  # s for which a contact must be lacking before one is assumed
_FALLING = 1.0  # m/s; a pelvis this fast is landing or leaping, not resting on something unseen
_IMPACT = 1.6  # body weights; likewise
_WANDER = 0.08  # m that a site may move on an assumed surface

Patches = dict[int, Patch]


@dataclass(frozen=True, eq=False)
class ContactSet:
    """Everything that carries the body at one instant.

    Attributes:
        patches: At most one for each site.
        multi_contact: Whether anything but feet on the ground carries it.
        flags: `ASSUMED_CONTACT`, `UNKNOWN_CONTACT` and `UNEXPLAINED`.
    """

    patches: Sequence[Patch] = ()
    multi_contact: bool = False
    flags: Flag = Flag(0)  # noqa: RUF009


class ContactFinder:
    """Follows the ground's level, the scene's drift and the contacts through one recording or stream.

    It never looks ahead. The ground is wherever the person last stood on their feet alone. Each frame
    goes to `passes`, and then to `examine` if it did not pass.
    """

    def __init__(self, scene: Scene | None = None) -> None:
        self._scene = scene or Scene()
        self._surfaces = Surfaces(self._scene)
        self._start, self.floor_friction = np.nan, self._scene.floor_friction
        self.restart()

    def restart(self) -> None:
        """Forget the person, after a break in the motion. The surfaces stay where they were found."""
        self._ground = np.nan
        self._last_balanced = np.nan
        self._patches: Patches = {}
        self._anchors: dict[int, np.ndarray] = {}

    @property
    def scene(self) -> Scene:
        """The scene, with its surfaces where they are now believed to be."""
        return self._scene.model_copy(update={"surfaces": self._surfaces.as_found()})

    def passes(self, time: float, upward_force: float, glance: Sequence[float], positions: np.ndarray) -> bool:
        """Tell whether a frame is plain gait.

        Args:
            upward_force: The upward force that the motion calls for, in body weights.
            glance: The frame's row of `survey`.
        """
        lowest, steady, curious = glance
        if self._start != self._start:
            self._start = time
        if curious or self._patches or (upward_force > _CARRIED and not lowest < self._ground + _ALOFT):
            return False
        if self._scene.surfaces and self._surfaces.are_near(positions[SITE_SEGMENTS[: SEAT + 1]], LARGEST_DRIFT + 0.2):
            return False
        self._last_balanced = time
        if steady and upward_force > _CARRIED:
            self._ground = lowest
        return True

    def examine(self, posture: Posture, steady: bool, override: np.ndarray) -> ContactSet:
        """Find a frame's contacts.

        Args:
            steady: Whether the lowest foot keeps its height.
            override: For each site, 1 if it is known to touch, 0 if known not to, else NaN.
        """
        sites = [site for site in range(SEAT + 1) if override[site] != 0.0]
        patches = {site: patch for site in sites if (patch := self._listed_patch(posture, site, Evidence.NONE))}
        lowest = min(map(posture.lowest, FEET))
        overhead = [hand for hand in HANDS if hand in sites and posture.is_overhead(hand)]
        reaching = any(hand in patches for hand in overhead) or (
            any(posture.speeds[hand] < RESTING for hand in overhead) and not posture.is_standing()
        )
        self._lower_ground(posture, steady, reaching, held=any(site not in FEET for site in patches))
        if posture.is_on_knees_or_lying(min(self._ground, lowest + _ON_GROUND)):
            self._patches = {}
            return ContactSet(flags=Flag.UNKNOWN_CONTACT)

        for site in sites:
            patch = self._unlisted_patch(posture, site, reaching)
            if patch and (site not in patches or patch.firmness > patches[site].firmness + 0.2):
                patches[site] = patch
        for site in np.flatnonzero(override[: SEAT + 1] == 1.0).tolist():
            known = patches.get(site) or self._listed_patch(posture, site, Evidence.NEEDED)
            patches[site] = replace(known or self._assume(posture, site), firmness=1.0)
        lacking = self._add_called_for(posture, [site for site in sites if site not in patches], patches, reaching)

        multi_contact = any(site not in FEET or patch.rotation[2, 2] < 0.5 for site, patch in patches.items())
        if not multi_contact and not reaching and steady and posture.wrench[2] > _CARRIED:
            self._ground = lowest
        self._patches = patches if multi_contact else {}
        flags = Flag.UNEXPLAINED if lacking and not multi_contact else Flag(0)
        if multi_contact and any(patch.assumed and override[site] != 1.0 for site, patch in patches.items()):
            flags |= Flag.ASSUMED_CONTACT
        return ContactSet([patches[site] for site in sorted(patches)], multi_contact, flags)

    def _lower_ground(self, posture: Posture, steady: bool, reaching: bool, held: bool) -> None:
        """Set the ground's level at the start, and follow it down. Only free standing raises it."""
        lowest = min(map(posture.lowest, FEET))
        if np.isnan(self._ground):
            dangling = reaching or (held and not posture.is_standing())
            above_floor = dangling and lowest > self._scene.floor + _ALOFT
            self._ground = self._scene.floor if above_floor else min(lowest, *map(posture.lowest, HANDS))
        elif steady and lowest < self._ground - _ON_GROUND * held:
            self._ground = lowest

    def _listed_patch(self, posture: Posture, site: int, evidence: Evidence) -> Patch | None:
        if self._surfaces.unplaced:
            place_touched_plane(self._surfaces, posture, site, evidence, posture.time - self._start)
        held, rise = site in self._patches, self._ground - self._scene.floor
        return patch_in_scene(self._surfaces, posture, site, evidence, held=held, rise=rise)

    def _unlisted_patch(self, posture: Posture, site: int, reaching: bool) -> Patch | None:
        """Return a site's patch on the ground, on a step that is not listed, or on what it was assumed on."""
        before, height = self._patches.get(site), posture.lowest(site) - self._ground
        resting = posture.speeds[site] < RESTING
        reach = _ALOFT if site in FEET else _ON_GROUND * (0.5 if site in HANDS and not before else 1.0)
        if height < reach and (resting or site in FEET):
            return posture.on_plane(site, self._ground * UP, UP, self._scene.floor_friction)
        if before and before.assumed:
            if not resting or np.linalg.norm(posture.points[site, 1] - self._anchors[site]) > _WANDER:
                return None
            if site in FEET and posture.lowest(1 - site) > self._ground + _ALOFT:
                self._ground = posture.lowest(site)  # the other foot has left the step below
            return self._assume(posture, site)
        if site in FEET and height < STEP_HEIGHT and not reaching and SEAT not in self._patches:
            other_stands = posture.lowest(1 - site) < self._ground + _ON_GROUND
            if other_stands and posture.speeds[site] < STILL and posture.is_flat(site):
                return self._assume(posture, site)
        return None

    def _add_called_for(self, posture: Posture, sites: list[int], patches: Patches, reaching: bool) -> bool:
        """Add the contacts that the balance calls for, and tell whether one is lacking without them."""
        other_patches = [patch for site, patch in patches.items() if site not in FEET]
        aloft = self._is_held_aloft(posture, patches, reaching or bool(other_patches))
        past, towards = (-np.inf, np.zeros(2)) if aloft else self._overhang(posture, other_patches)
        if not (aloft or past > _PAST_EDGE) or np.isnan(self._last_balanced):
            # A recording that begins out of balance has no moment of losing it to wait out.
            self._last_balanced = -np.inf if past > 2.0 * _PAST_EDGE or (aloft and reaching) else posture.time
        lacking = posture.time - self._last_balanced > _PATIENCE
        leaning = past > -_NEAR_EDGE or (np.isfinite(past) and posture.is_bent())
        propped = aloft and posture.speeds[list(HANDS)].min() < RESTING  # too brief to assume, but worth a flag
        if not (lacking or leaning):
            return bool(propped)

        free = [site for site in sites if site not in FEET and posture.could_rest_unseen(site)]
        if lacking:
            free = _likeliest(posture, free, towards, reaching or bool(other_patches))
        evidence = Evidence.NEEDED if lacking else Evidence.LEANING
        found = {site: patch for site in free if (patch := self._listed_patch(posture, site, evidence))}
        landing = posture.speeds[SEAT] > _FALLING or posture.wrench[2] > _IMPACT
        explained = aloft and (landing or any(not patch.assumed for patch in other_patches))
        if lacking and not found and not explained:
            slow = RESTING if aloft else STILL
            found = {site: self._assume(posture, site) for site in free if posture.speeds[site] < slow}
        patches.update(found)
        return lacking

    def _is_held_aloft(self, posture: Posture, patches: Patches, helped: bool) -> bool:
        """Tell whether something carries the body while neither foot nor seat does."""
        stepping = not helped and posture.speeds[:2].min() < RESTING
        return bool(posture.wrench[2] > _CARRIED and not stepping and all(site in HANDS for site in patches))

    def _overhang(self, posture: Posture, other_patches: list[Patch]) -> tuple[float, np.ndarray]:
        """Return how far, and which way, a calm body is past its contacts; -inf if it is not calm."""
        if posture.speeds[SEAT] > CALM or posture.speeds[:2].max() > RESTING:
            return -np.inf, np.zeros(2)
        beneath = [patch for patch in other_patches if patch.rotation[2, 2] > 0.5 and np.isfinite(patch.friction)]
        past, towards = posture.imbalance(beneath, self._ground)
        return (
            min(past, 0.0) if len(beneath) < len(other_patches) else past
        ), towards  # a wall or grasp holds any lean

    def _assume(self, posture: Posture, site: int) -> Patch:
        """Return a patch on something unseen: a level surface, or for a hand a grasp, as its slope is unknown."""
        if site not in self._patches or not self._patches[site].assumed:
            self._anchors[site] = posture.points[site, 1]
        if ALL_SITES[site].can_grasp:
            return Patch(site, posture.points[site, :2].mean(axis=0), np.eye(3), (0.04, 0.04), np.inf, assumed=True)
        level = posture.on_plane(site, posture.lowest(site) * UP, UP, self._scene.floor_friction)
        return replace(level, assumed=True)


def _likeliest(posture: Posture, free: list[int], towards: np.ndarray, by_hands: bool) -> list[int]:
    """Choose among free sites for a body that would fall `towards` a side, or straight down if that is zero."""
    ahead = (posture.points[:, 1] - posture.com)[:, :2] @ towards
    seated = SEAT in free and ahead[SEAT] > -0.1 and posture.speeds[SEAT] < STILL
    if seated and (towards.any() or not by_hands):
        return [SEAT]
    hands = [site for site in free if site in HANDS]
    if not towards.any():
        return [hand for hand in hands if posture.is_overhead(hand)] or hands
    return [hand for hand in hands if ahead[hand] > 0.0] or hands
