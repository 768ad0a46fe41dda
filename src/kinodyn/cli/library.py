"""kinodyn library"""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

command = typer.Typer(help="Solve cases of a task, and fit the surrogates to them.", no_args_is_help=True)
Output = Annotated[Path, Option("--output", "-o")]


@command.command()
def build(
    task: str,
    output: Output,
    cases: Annotated[int, Option(help="How many, for the sobol design.")] = 128,
    design: Literal["sobol", "paper"] = "sobol",
    seed: int = 0,
    jobs: Annotated[int | None, Option(help="Processes to use; all cores by default.")] = None,
    scheduler: Annotated[str | None, Option(help="A Dask scheduler's address.")] = None,
) -> None:
    """Solve cases into a folder, skipping those that it has, and list them in its summary.csv."""
    from kinodyn.formats.table import write_table
    from kinodyn.prediction.surrogates.library import Library, design_cases
    from kinodyn.prediction.tasks import find_task

    chosen = find_task(task)
    Library.build(
        chosen, output, design_cases(chosen, design, cases, seed), jobs=jobs, scheduler=scheduler, progress=True
    )
    library = Library.load(output)
    rows = [chosen.values(case.values) | {"faults": case.faults} for case in library.cases + library.rejected]
    write_table(output / "summary.csv", list(rows[0]), rows)
    typer.echo(f"{len(library.cases)} cases passed the physical check, {len(library.rejected)} were rejected", err=True)


@command.command()
def fit(library: Annotated[Path, Argument(help="A folder from `build`.")], output: Output) -> None:
    """Fit the GRNN and the Gaussian process, and write them as one .npz."""
    from kinodyn.prediction.surrogates.library import Library
    from kinodyn.prediction.surrogates.model import Fitted

    fitted = Fitted.fit(Library.load(library))
    fitted.save(output)
    for name, (angle, torque) in fitted.errors.items():
        typer.echo(f"{name}: leave-one-out error {angle:.4f} rad and {torque:.2f} N m", err=True)


@command.command()
def gait(table: Annotated[Path, Argument(help="Trials, of which the walks are used.")], output: Output) -> None:
    """Average recorded walks into the seed of the walking task."""
    from kinodyn.formats import read_motion
    from kinodyn.measurement.trials import read_trials
    from kinodyn.prediction.gait import Gait

    people: dict[str, list] = {}
    for trial in read_trials(table):
        if trial.activity in ("walk", "all"):
            people.setdefault(trial.person, []).append(read_motion(trial.motion))
    Gait.average(people).save(output)
