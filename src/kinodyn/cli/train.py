"""kinodyn train"""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from kinodyn.cli._tables import figures_table
from kinodyn.errors import InvalidInput


def command(
    table: Annotated[Path, Argument(help="Trials with measured forces.")],
    output: Annotated[Path, Option("--output", "-o", help="The .safetensors file to write.")],
    hands: Annotated[Path | None, Option(help="More trials, trusted for the hands' vertical force only.")] = None,
    motions: Annotated[Path | None, Option(help="Trials without forces, to learn their balance from.")] = None,
    fine_tune: Annotated[bool, Option("--fine-tune", help="Start from the shipped model.")] = False,
    start: Annotated[Path | None, Option(help="Fine-tune this model.")] = None,
    keep_sharing: Annotated[bool, Option("--keep-sharing", help="Keep the network for hands and seat.")] = False,
    hold_out: Annotated[list[str] | None, Option(help="A person to leave out and score; * matches anything.")] = None,
    method: Annotated[Literal["default", "wbn-d", "wbn-f"], Option(case_sensitive=False)] = "default",
    rounds: Annotated[int | None, Option(help="How long to train; each takes about five seconds.")] = None,
    seed: int = 0,
) -> None:
    """Train a model on measured forces. Run it again to resume after an interruption."""
    if method == "default":
        from kinodyn.api.train import train

        figures = train(
            table,
            output,
            hands=hands,
            motions=motions,
            start=start,
            fine_tune=fine_tune,
            keep_sharing=keep_sharing,
            hold_out=hold_out or (),
            rounds=rounds,
            seed=seed,
            progress=True,
        )
    elif hands or motions or start or fine_tune or keep_sharing:
        others = "--hands, --motions, --start, --fine-tune and --keep-sharing"
        raise InvalidInput(f"{method} trains from scratch on one table; leave out {others}")
    else:
        from kinodyn.api.paper import train_published

        figures = train_published(table, output, method, hold_out=hold_out or (), rounds=rounds, seed=seed)
    if figures:
        typer.echo(figures_table(figures))
    typer.echo(f"Wrote {output}", err=True)
