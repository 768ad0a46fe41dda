"""kinodyn evaluate"""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from kinodyn.cli._tables import figures_table


def command(
    table: Annotated[Path, Argument(help="Trials with measured forces.")],
    method: Annotated[str, Option(help="Ours, or the paper's min-l2, wbn-d or wbn-f.")] = "default",
    model: Annotated[Path | None, Option(help="Weights from `kinodyn train`.")] = None,
    live: Annotated[bool, Option("--live", help="Look at most 50 ms ahead.")] = False,
    measured_contacts: Annotated[bool, Option("--measured-contacts", help="Take contacts from the sensors.")] = False,
    align: Annotated[bool, Option("--align", help="Allow each person's plates one clock offset.")] = False,
    jobs: Annotated[int | None, Option(help="Processes to use; all cores by default.")] = None,
) -> None:
    """Compare a method's estimates with measured forces."""
    from kinodyn.api.evaluate import evaluate

    figures = evaluate(
        table,
        method=method.lower(),
        model=model,
        live=live,
        measured_contacts=measured_contacts,
        align=align,
        jobs=jobs,
        progress=True,
    )
    typer.echo(figures_table(figures))
