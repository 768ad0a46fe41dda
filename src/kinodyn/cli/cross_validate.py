"""kinodyn cross-validate"""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from kinodyn.cli._tables import figures_table


def command(
    table: Annotated[Path, Argument(help="Trials with measured forces, from several laboratories.")],
    output: Annotated[Path, Option("--output", "-o", help="The folder for each fold's model.")],
    leave_out: Annotated[
        list[str] | None, Option(help="One fold's laboratories, such as a,b; * matches anything. By default each.")
    ] = None,
    motions: Annotated[Path | None, Option(help="Trials without forces, to learn their balance from.")] = None,
    rounds: Annotated[int | None, Option(help="How long to train each fold; each takes about five seconds.")] = None,
    seed: int = 0,
) -> None:
    """Train without each laboratory in turn, and score on it. Run it again to resume after an interruption."""
    from kinodyn.api.cross_validate import cross_validate

    figures = cross_validate(
        table, output, leave_out=leave_out or (), motions=motions, rounds=rounds, seed=seed, progress=True
    )
    for mode, of_mode in figures.items():
        typer.echo(f"{mode.capitalize()}, with one clock offset for each person. {figures_table(of_mode)}\n")
