"""How one frame's description and proposal travel between nodes: each as one array of numbers.

Every layout is written out here by field name, so the records' own order of fields does not matter.
Any change to a layout needs a new `LAYOUT`.

A description is, in this order:

| Part                | Rows                                              |
|---------------------|---------------------------------------------------|
| description header  | 1                                                 |
| centroidal state    | 1                                                 |
| features            | `step_count` times 2, in the order of `FEATURES`  |
| contact override    | `override_count`: one number for each site, or 0  |
| described frame     | 1                                                 |
| touching sites      | `contact_count`: the index of each                |
| described contact   | `contact_count`                                   |
| joint dynamics      | `joint_dynamics_count`: 1 or 0                    |

A proposal is its header, one proposed frame, and one proposed contact for each site.

In a message, an `Envelope` precedes either.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from kinodyn.contact.forces import SITES
from kinodyn.contact.sites.frames import SiteFrames
from kinodyn.errors import InvalidInput
from kinodyn.records import as_numbers, as_records, column_names
from kinodyn.sensing import features
from kinodyn.sensing.centroidal import CENTROIDAL_STATE
from kinodyn.sensing.description import DESCRIBED_CONTACT, DESCRIBED_FRAME, JOINT_DYNAMICS, Description, Steps
from kinodyn.sensing.proposal import PROPOSED_CONTACT, PROPOSED_FRAME, Proposal

LAYOUT = f"wire-6 {features.LAYOUT} {len(SITES)}-sites"
"""Names all the layouts below. A node refuses values that come with another name."""

_THE_FRAME = 0
_ENVELOPE_SCALARS = 3
_SITE_FRAME_WIDTHS = (3, 4, 3)  # of the fields of `SiteFrames`
_ENVELOPE_SIZE = _ENVELOPE_SCALARS + len(SITES) * sum(_SITE_FRAME_WIDTHS)


class Envelope(NamedTuple):
    """What the next node needs to know of a frame, whatever else the message holds.

    Attributes:
        number: Counts the frames that the first stage took, so that a gap shows one that was dropped or lost.
        time: The frame's, in s on its source's clock.
        age: When the message was sent, in s.
        site_frames: Where the sites are; NaN without a pose.
    """

    number: float
    time: float
    age: float
    site_frames: SiteFrames


class _DescriptionHeader(NamedTuple):
    time: float
    flags: float
    starts_stretch: float
    floor_friction: float
    lag: float
    step_count: float
    override_count: float
    contact_count: float
    joint_dynamics_count: float


class _ProposalHeader(NamedTuple):
    time: float
    flags: float
    exact: float


class _Reader:
    """Hands out the numbers of an array from its start."""

    def __init__(self, values: np.ndarray) -> None:
        self._rest = values

    def take(self, count: float) -> np.ndarray:
        if not 0 <= count <= len(self._rest):
            raise ValueError("there are too few")
        taken = self._rest[: int(count)]
        self._rest = self._rest[int(count) :]
        return taken

    def finish(self) -> None:
        if len(self._rest):
            raise ValueError("there are too many")


class _Layout:
    """The order in which the fields of a record travel. A field of nested records is named by its path."""

    def __init__(self, record: np.dtype, *fields: str) -> None:
        field_of_column = [re.sub(r"\[.*?\]", "", name) for name in column_names(record)]
        if sorted(fields) != sorted(set(field_of_column)):
            raise TypeError(f"the layout must name each of {sorted(set(field_of_column))} once")
        self._record = record
        self._to_wire = np.argsort([fields.index(field) for field in field_of_column], kind="stable")
        self._from_wire = np.argsort(self._to_wire)

    def write(self, records: np.ndarray) -> np.ndarray:
        return as_numbers(records).take(self._to_wire, axis=-1)

    def read(self, reader: _Reader, count: float) -> np.ndarray:
        width = len(self._to_wire)
        rows = reader.take(count * width).reshape(-1, width)
        return as_records(rows.take(self._from_wire, axis=-1), self._record)


_STATE = _Layout(
    CENTROIDAL_STATE,
    "weight",
    "held",
    "com",
    "heading",
    "sharp_force",
    "medium_force",
    "broad_force",
    "moment",
    "broad_moment",
    "pelvis_sway",
    "chest_sway",
    "agitation",
    "footprints.centre",
    "footprints.yaw",
    "footprints.half_length",
    "leg_length",
)
_DESCRIBED_FRAME = _Layout(DESCRIBED_FRAME, "whole_body", "unlike_gait", "has_patches", "heading", "required")
_DESCRIBED_CONTACT = _Layout(
    DESCRIBED_CONTACT,
    "patch.firmness",
    "patch.point",
    "patch.rotation",
    "patch.bounds",
    "patch.gap",
    "patch.surface",
    "least_effort",
    "features.least_effort_force",
    "features.from_com",
    "features.from_limb_root",
    "features.from_palm",
    "features.normal",
    "features.velocity",
    "features.pelvis_velocity",
    "features.com_acceleration",
    "features.impact",
)
_JOINT_DYNAMICS = _Layout(
    JOINT_DYNAMICS, "com", "required", "pelvis_to_world", "site_centres", "joint_centres", "free_moments"
)
_PROPOSED_FRAME = _Layout(
    PROPOSED_FRAME, "known", "weight", "com", "required", "total", "total_std", "largest_residual", "least_force"
)
_PROPOSED_CONTACT = _Layout(
    PROPOSED_CONTACT, "touching", "point", "rotation", "bounds", "wrench", "wrench_std", "force_std"
)


def enclose(envelope: Envelope, values: np.ndarray) -> np.ndarray:
    """Lay out a whole message."""
    return np.concatenate([envelope[:_ENVELOPE_SCALARS], *envelope.site_frames, values], axis=None)


def open_envelope(values: np.ndarray) -> tuple[Envelope, np.ndarray]:
    """Undo `enclose`, or raise InvalidInput."""
    with _reading(values[:_ENVELOPE_SIZE], "stage's message") as reader:
        number, time, age = reader.take(_ENVELOPE_SCALARS).tolist()
        fields = [reader.take(len(SITES) * width).reshape(-1, width) for width in _SITE_FRAME_WIDTHS]
    return Envelope(number, time, age, SiteFrames(*fields)), values[_ENVELOPE_SIZE:]


def write_description(description: Description) -> np.ndarray:
    """Lay out the description of a live block."""
    contacts = description.contacts[_THE_FRAME]
    (sites,) = contacts["patch"]["firmness"].nonzero()
    override = np.empty(0) if description.contact_override is None else description.contact_override
    header = _DescriptionHeader(
        time=description.time[_THE_FRAME],
        flags=description.flags[_THE_FRAME],
        starts_stretch=description.starts_stretch,
        floor_friction=description.floor_friction,
        lag=description.steps.lag[_THE_FRAME],
        step_count=len(description.steps.features),
        override_count=override.size,
        contact_count=len(sites),
        joint_dynamics_count=description.joint_dynamics is not None,
    )
    parts = [np.array(header, float), _STATE.write(description.states), description.steps.features, override]
    parts.append(_DESCRIBED_FRAME.write(description.frames))
    if len(sites):
        parts += [sites, _DESCRIBED_CONTACT.write(contacts[sites])]
    if description.joint_dynamics is not None:
        parts.append(_JOINT_DYNAMICS.write(description.joint_dynamics))
    return np.concatenate(parts, axis=None)


def read_description(values: np.ndarray) -> Description:
    """Undo `write_description`, or raise InvalidInput."""
    with _reading(values, "description") as reader:
        header = _DescriptionHeader(*reader.take(len(_DescriptionHeader._fields)).tolist())
        states = _STATE.read(reader, 1)
        step_features = reader.take(header.step_count * 2 * features.FEATURE_COUNT).astype(np.float32)
        step_features = step_features.reshape(-1, 2, features.FEATURE_COUNT)
        override = reader.take(header.override_count).reshape(1, len(SITES)) if header.override_count else None
        description = Description(
            time=np.array([header.time]),
            flags=np.array([int(header.flags)]),
            own=slice(0, 1),
            starts_stretch=bool(header.starts_stretch),
            floor_friction=header.floor_friction,
            states=states,
            steps=Steps(step_features, following=np.array([len(step_features) - 1]), lag=np.array([header.lag])),
            frames=_DESCRIBED_FRAME.read(reader, 1),
            contacts=_read_contacts(reader, header.contact_count),
            contact_override=override,
        )
        if header.joint_dynamics_count:
            description.joint_dynamics = _JOINT_DYNAMICS.read(reader, 1)
    return description


def write_proposal(proposal: Proposal) -> np.ndarray:
    """Lay out the proposal for a live block."""
    header = _ProposalHeader(proposal.time[_THE_FRAME], proposal.flags[_THE_FRAME], proposal.exact)
    parts = [
        np.array(header, float),
        _PROPOSED_FRAME.write(proposal.frames),
        _PROPOSED_CONTACT.write(proposal.contacts),
    ]
    return np.concatenate(parts, axis=None)


def read_proposal(values: np.ndarray) -> Proposal:
    """Undo `write_proposal`, or raise InvalidInput."""
    with _reading(values, "proposal") as reader:
        header = _ProposalHeader(*reader.take(len(_ProposalHeader._fields)).tolist())
        return Proposal(
            time=np.array([header.time]),
            flags=np.array([int(header.flags)]),
            frames=_PROPOSED_FRAME.read(reader, 1),
            contacts=_PROPOSED_CONTACT.read(reader, len(SITES))[None],
            exact=bool(header.exact),
        )


def _read_contacts(reader: _Reader, count: float) -> np.ndarray:
    contacts = np.zeros((1, len(SITES)), DESCRIBED_CONTACT)
    if count:
        sites = reader.take(count).tolist()
        if not set(sites) <= set(range(len(SITES))):
            raise ValueError(f"not all of {sites} are sites")
        contacts[_THE_FRAME, [int(site) for site in sites]] = _DESCRIBED_CONTACT.read(reader, count)
    return contacts


@contextmanager
def _reading(values: np.ndarray, what: str) -> Iterator[_Reader]:
    """Read all of some values. Compiled code checks no bounds, so anything amiss must be refused here."""
    reader = _Reader(values)
    try:
        yield reader
        reader.finish()
    except (OverflowError, ValueError) as error:
        raise InvalidInput(f"the {len(values)} values are not those of a {what}: {error}") from None
