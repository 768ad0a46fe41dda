"""kinodyn evaluate"""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from kinodyn.cli._tables import figures_table


def command(
    table: Annotated[Path, Argument(help="Trials with measured forces.")],
    method: Annotated[Literal["default", "min-l2", "wbn-d", "wbn-f"], Option(case_sensitive=False)] = "default",
    model: Annotated[Path | None, Option(help="Weights from `kinodyn train`.")] = None,
    live: Annotated[bool, Option("--live", help="Look at most 50 ms ahead.")] = False,
    measured_contacts: Annotated[bool, Option("--measured-contacts", help="Take contacts from the sensors.")] = False,
    jobs: Annotated[int | None, Option(help="Processes to use; all cores by default.")] = None,
) -> None:
    """Compare a method's estimates with measured forces."""
    from kinodyn.api.evaluate import evaluate

    figures = evaluate(
        table,
        method=method,
        model=model,
        live=live,
        measured_contacts=measured_contacts,
        jobs=jobs,
        progress=True,
    )
    typer.echo(figures_table(figures))
