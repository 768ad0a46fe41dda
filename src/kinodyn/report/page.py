"""A result as one HTML file that works offline."""

from os import PathLike
from pathlib import Path

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from kinodyn.contact.forces import ContactForces, Flag
from kinodyn.errors import InvalidInput
from kinodyn.formats.atomic import atomic_path
from kinodyn.motion.gaps import runs
from kinodyn.report.series import series
from kinodyn.result import Result

_MOST_SPANS = 8
_FLAGS = {
    Flag.MISSING: "No pose, so no forces",
    Flag.FILLED: "Motion interpolated across a short gap",
    Flag.UNEXPLAINED: "The contacts that were found cannot carry the motion",
    Flag.ASSUMED_CONTACT: "A still part of the body was taken to rest on something",
    Flag.UNKNOWN_CONTACT: "Kneeling or lying, so the forces are unknown",
}


def write_report(result: Result, path: Path, *, measured: str | PathLike[str] | None = None) -> None:
    """Write the page. `measured` names a C3D, .mot, bag or CSV whose forces are laid over the estimate."""
    pages = Environment(loader=PackageLoader("kinodyn.report", ""), autoescape=True, undefined=StrictUndefined)
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    page = pages.get_template("report.html.jinja").render(
        title=result.settings.get("name") or "Contact forces",
        summary=str(result).splitlines(),
        warnings=[*result.motion.notes, *_flagged(result)],
        phases=result.contact_phases(),
        unit="N" if result.mass_known else "BW",
        digits=1 if result.mass_known else 3,
        settings={key: value for key, value in result.settings.items() if value is not None},
        data=series(result, None if measured is None else _measured(result, Path(measured))),
    )
    with atomic_path(path) as scratch:
        scratch.write_text(page, encoding="utf-8", errors="replace")


def _flagged(result: Result) -> list[str]:
    """Return a line for each flag that is raised, with the first spans of time in which it is."""
    time = result.forces.time
    lines = []
    for flag, meaning in _FLAGS.items():
        is_raised = np.asarray((result.forces.flags & flag) > 0)
        spans = [f"{time[run.start]:.2f} to {time[run.stop - 1]:.2f} s" for run in runs(is_raised)]
        if not spans:
            continue
        line = f"{meaning}: {', '.join(spans[:_MOST_SPANS])}"
        if len(spans) > _MOST_SPANS:
            line += f" and {len(spans) - _MOST_SPANS} more"
        lines.append(line)
    return lines


def _measured(result: Result, path: Path) -> ContactForces:
    from kinodyn.measurement.trials import Trial
    from kinodyn.measurement.truth import measure

    if not result.mass_known:
        raise InvalidInput("measured forces are in N, so give the mass, such as --mass 70")
    return measure(Trial.single(path, result.body.mass, path), result.motion, result.body, result.scene).forces
