"""A result as one HTML file that works offline."""

from os import PathLike
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from kinodyn.contact.forces import ContactForces, Flag
from kinodyn.contact.phases import Phase
from kinodyn.errors import InvalidInput
from kinodyn.formats.atomic import atomic_path
from kinodyn.motion.gaps import SAME_INSTANT
from kinodyn.motion.marks import frames_of
from kinodyn.report.series import series
from kinodyn.result import Result, overview


def write_report(result: Result, path: Path, *, measured: str | PathLike[str] | None = None) -> None:
    """Write the page. `measured` names a C3D, .mot, bag or CSV whose forces are laid over the estimate."""
    motion = result.motion
    pages = Environment(loader=PackageLoader("kinodyn.report", ""), autoescape=True, undefined=StrictUndefined)
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    page = pages.get_template("report.html.jinja").render(
        title=result.settings.get("name") or "Contact forces",
        summary=overview(result),
        warnings=motion.notes,
        spans=result.flagged_spans(),
        marks=list(zip(result.marks, frames_of(result.marks, motion.time), strict=True)),
        markers={"Labels not recognised": motion.unknown_labels, "Markers dropped": motion.dropped_markers},
        phases=[(phase, _is_suspect(result, phase)) for phase in result.contact_phases()],
        unit="N" if result.mass_known else "BW",
        digits=1 if result.mass_known else 3,
        settings={key: value for key, value in result.settings.items() if value is not None},
        data=series(result, None if measured is None else read_measured(result, Path(measured))),
    )
    with atomic_path(path) as scratch:
        scratch.write_text(page, encoding="utf-8", errors="replace")


def _is_suspect(result: Result, phase: Phase) -> bool:
    frames = slice(*result.forces.time.searchsorted([phase.start, phase.end + SAME_INSTANT]))
    return bool((result.forces.flags[frames] & int(Flag.SUSPECT)).any())


def read_measured(result: Result, path: Path) -> ContactForces:
    """Return the forces that a file has measured, at the frames of a result."""
    from kinodyn.measurement.trials import Trial
    from kinodyn.measurement.truth import measure

    if not result.mass_known:
        raise InvalidInput("measured forces are in N, so give the mass, such as --mass 70")
    if result.settings.get("mirrored") == "axes":
        raise InvalidInput("the motion was mirrored back and the measured forces were not, so they cannot be overlaid")
    trial = Trial.single(result.source or Path("the motion"), result.body.mass, path)
    return measure(trial, result.motion, result.body, result.scene).forces
