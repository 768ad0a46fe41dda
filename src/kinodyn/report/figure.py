"""The forces as one picture."""

from pathlib import Path

from matplotlib.figure import Figure

from kinodyn.contact.forces import INTERVAL, ContactForces
from kinodyn.formats.atomic import atomic_path
from kinodyn.result import Result


def save_figure(result: Result, path: Path, other: ContactForces | None = None, label: str = "measured") -> None:
    """Plot each component of each contact that touches, with its 90 % interval and `other` dashed."""
    forces, figure = result.forces, Figure((9.0, 6.5), layout="constrained")
    for axis, plot in enumerate(plots := figure.subplots(3, sharex=True)):
        for k, name in enumerate(forces.names):
            if (forces.in_contact[:, k] == 1.0).any():
                force, reach = forces.force[:, k, axis], INTERVAL * forces.force_std[:, k, axis]
                plot.plot(forces.time, force, f"C{k}", label=name.replace("_", " "))
                plot.fill_between(forces.time, force - reach, force + reach, color=f"C{k}", alpha=0.2, linewidth=0)
                if other and name in other.names:
                    plot.plot(
                        other.time, other.force[:, other.names.index(name), axis], f"C{k}--", linewidth=0.8, label=label
                    )
        plot.set_ylabel(f"force {'xyz'[axis]} ({'N' if result.mass_known else 'body weights'})")
    plots[-1].set_xlabel("time (s)")
    figure.legend(*plots[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    with atomic_path(path) as scratch:
        figure.savefig(scratch, dpi=120)
