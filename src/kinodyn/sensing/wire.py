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
| patch               | `patch_count`                                     |
| required, heading   | 1, if `is_multi_contact`                          |
| least-effort wrench | `patch_count`, if `is_multi_contact`              |
| contact features    | `patch_count`, if `is_multi_contact`              |
| joint dynamics      | `joint_dynamics_count`: 1 or 0                    |

A proposal is its header, one proposed frame, and one proposed contact for each site.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from kinodyn.contact.forces import SITES
from kinodyn.contact.patch import Patch
from kinodyn.errors import InvalidInput
from kinodyn.records import as_numbers, as_records, column_names
from kinodyn.sensing import features
from kinodyn.sensing.centroidal import CENTROIDAL_STATE
from kinodyn.sensing.contact_features import CONTACT_FEATURES
from kinodyn.sensing.description import JOINT_DYNAMICS, Description, MultiContact, Steps
from kinodyn.sensing.proposal import PROPOSED_CONTACT, PROPOSED_FRAME, Proposal

LAYOUT = f"wire-3 {features.LAYOUT} {len(SITES)}-sites"
"""Names all the layouts below. A node refuses values that come with another name."""

_THE_FRAME = 0


class _DescriptionHeader(NamedTuple):
    time: float
    flags: float
    starts_stretch: float
    floor_friction: float
    lag: float
    step_count: float
    override_count: float
    patch_count: float
    is_multi_contact: float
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
    "agitation",
    "footprints.centre",
    "footprints.yaw",
    "footprints.half_length",
    "leg_length",
)
_CONTACT_FEATURES = _Layout(
    CONTACT_FEATURES,
    "least_effort_force",
    "from_com",
    "from_limb_root",
    "from_palm",
    "normal",
    "velocity",
    "pelvis_velocity",
    "com_acceleration",
    "impact",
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


def write_description(description: Description) -> np.ndarray:
    """Lay out the description of a live block."""
    multi_contact = description.multi_contact.get(_THE_FRAME)
    patches = multi_contact.patches if multi_contact else description.foot_patches.get(_THE_FRAME, ())
    override = np.empty(0) if description.contact_override is None else description.contact_override
    header = _DescriptionHeader(
        time=description.time[_THE_FRAME],
        flags=description.flags[_THE_FRAME],
        starts_stretch=description.starts_stretch,
        floor_friction=description.floor_friction,
        lag=description.steps.lag[_THE_FRAME],
        step_count=len(description.steps.features),
        override_count=override.size,
        patch_count=len(patches),
        is_multi_contact=multi_contact is not None,
        joint_dynamics_count=description.joint_dynamics is not None,
    )
    parts = [np.array(header, float), _STATE.write(description.states), description.steps.features, override]
    parts += [_write_patch(patch) for patch in patches]
    if multi_contact:
        parts.append(np.append(multi_contact.required, multi_contact.heading))
        parts.append(multi_contact.least_effort)
        parts.append(_CONTACT_FEATURES.write(multi_contact.features))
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
        description = Description(
            time=np.array([header.time]),
            flags=np.array([int(header.flags)]),
            own=slice(0, 1),
            starts_stretch=bool(header.starts_stretch),
            floor_friction=header.floor_friction,
            states=states,
            steps=Steps(step_features, following=np.array([len(step_features) - 1]), lag=np.array([header.lag])),
        )
        if header.override_count:
            description.contact_override = reader.take(header.override_count).reshape(1, len(SITES))
        patches = tuple(_read_patch(reader) for _ in range(int(header.patch_count)))
        if header.is_multi_contact:
            description.multi_contact[_THE_FRAME] = _read_multi_contact(reader, patches)
        elif patches:
            description.foot_patches[_THE_FRAME] = patches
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


def _write_patch(patch: Patch) -> np.ndarray:
    scalars = [patch.site, *patch.half_size, patch.friction, patch.firmness, patch.assumed, patch.on_elbow]
    return np.concatenate([scalars, patch.point, patch.rotation], axis=None)


def _read_patch(reader: _Reader) -> Patch:
    site, half_length, half_width, friction, firmness, assumed, on_elbow = reader.take(7).tolist()
    if site not in range(len(SITES)):
        raise ValueError(f"there is no site {site}")
    return Patch(
        site=int(site),
        point=reader.take(3),
        rotation=reader.take(9).reshape(3, 3),
        half_size=(half_length, half_width),
        friction=friction,
        firmness=firmness,
        assumed=bool(assumed),
        on_elbow=bool(on_elbow),
    )


def _read_multi_contact(reader: _Reader, patches: tuple[Patch, ...]) -> MultiContact:
    return MultiContact(
        patches=patches,
        required=reader.take(6),
        heading=reader.take(1).item(),
        least_effort=reader.take(6 * len(patches)).reshape(-1, 6),
        features=_CONTACT_FEATURES.read(reader, len(patches)),
    )


@contextmanager
def _reading(values: np.ndarray, what: str) -> Iterator[_Reader]:
    """Read all of some values. Compiled code checks no bounds, so anything amiss must be refused here."""
    reader = _Reader(values)
    try:
        yield reader
        reader.finish()
    except (OverflowError, ValueError) as error:
        raise InvalidInput(f"the {len(values)} values are not those of a {what}: {error}") from None
