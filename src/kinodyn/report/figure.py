"""The forces as one picture."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kinodyn.contact.forces import INTERVAL, ContactForces
from kinodyn.formats.atomic import atomic_path
from kinodyn.report.colours import colour_of
from kinodyn.result import Result

_SIZE = (9.0, 6.5)  # inches
_DOTS_PER_INCH = 120


def save_figure(result: Result, path: Path, other: ContactForces | None = None, label: str = "measured") -> None:
    """Plot each component of each contact's force, with its 90 % interval.

    Args:
        result: Sites that never touch are left out.
        path: The picture to write, in the format that its ending names.
        other: Forces to draw dashed beside the result's.
        label: What the legend calls those.
    """
    unit = "N" if result.mass_known else "body weights"
    figure = Figure(_SIZE, layout="constrained")
    plots = figure.subplots(3, sharex=True)
    for axis, plot in enumerate(plots):
        _plot_component(plot, axis, result.forces, other, label)
        plot.set_ylabel(f"force {'xyz'[axis]} ({unit})")
    plots[-1].set_xlabel("time (s)")
    handles, labels = plots[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=4)
    with atomic_path(path) as scratch:
        figure.savefig(scratch, dpi=_DOTS_PER_INCH)


def _plot_component(plot: Axes, axis: int, forces: ContactForces, other: ContactForces | None, label: str) -> None:
    for site, name in enumerate(forces.names):
        if not (forces.in_contact[:, site] == 1.0).any():
            continue
        colour = colour_of(name)
        force = forces.force[:, site, axis]
        margin = INTERVAL * forces.force_std[:, site, axis]
        plot.plot(forces.time, force, color=colour, label=name.replace("_", " "))
        plot.fill_between(forces.time, force - margin, force + margin, color=colour, alpha=0.2, linewidth=0)
        if other and name in other.names:
            other_force = other.force[:, other.names.index(name), axis]
            plot.plot(other.time, other_force, color=colour, linestyle="--", linewidth=0.8, label=label)
