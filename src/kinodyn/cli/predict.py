"""kinodyn predict"""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from kinodyn.cli._tables import markdown
from kinodyn.errors import InvalidInput


def command(
    task: Annotated[str, Argument(help="walk or box-jump. Without -o, its parameters are listed.")],
    output: Annotated[Path | None, Option("--output", "-o", help="The file to write, by its ending.")] = None,
    speed: Annotated[float | None, Option(help="In m/s.")] = None,
    backpack_weight: Annotated[float | None, Option(help="In N.")] = None,
    box_height: Annotated[float | None, Option(help="In m.")] = None,
    mass: Annotated[float | None, Option(help="In kg.")] = None,
    height: Annotated[float | None, Option(help="In m.")] = None,
    sex: Annotated[Literal["female", "male"] | None, Option(case_sensitive=False)] = None,
    settings: Annotated[list[str] | None, Option("--set", help="NAME=VALUE, for any parameter.")] = None,
    method: Annotated[Literal["gp", "grnn", "solve"], Option(case_sensitive=False)] = "gp",
    refine: Annotated[
        Literal["none", "correct", "solve"], Option(help="What to do with a surrogate's answer.")
    ] = "none",
    extrapolate: Annotated[bool, Option("--extrapolate", help="Answer outside the fitted range too.")] = False,
    steps: Annotated[int | None, Option(help="Of a gait; one stride by default.")] = None,
    time_step: Annotated[float, Option(help="In s.")] = 0.01,
    body: Annotated[Path | None, Option(help="A recording that gives the person's size.")] = None,
    seed: Annotated[Path | None, Option(help="A recording whose strategy a solve follows.")] = None,
    model: Annotated[Path | None, Option(help="From `kinodyn library fit`.")] = None,
    joint_loads: Annotated[bool, Option("--joint-loads", help="Add anatomical joint loads to a .csv.")] = False,
) -> None:
    """Predict a whole motion with its torques and ground forces."""
    from kinodyn.api.predict import predict
    from kinodyn.api.save import check_output, find_writer
    from kinodyn.prediction.tasks import find_task

    if output is None:
        rows = [
            (
                each.name,
                f"{each.default:.4g}",
                "{:.4g} to {:.4g}".format(*each.fitted),
                "body heights, given in m" if each.per_height else each.unit,
                each.description,
            )
            for each in find_task(task).space.parameters
        ]
        typer.echo(markdown(["parameter", "default", "fitted", "unit", "meaning"], rows))
        raise InvalidInput("give a file to write, such as -o motion.csv")
    named = {
        "speed": speed,
        "backpack_weight": backpack_weight,
        "box_height": box_height,
        "mass": mass,
        "height": height,
        "sex": sex,
    }
    given: dict[str, Any] = {name: value for name, value in named.items() if value is not None}
    for setting in settings or ():
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not (equals and value) or given.setdefault(name.lower().replace("-", "_"), value) is not value:
            raise InvalidInput(f"--set is {setting!r}; write NAME=VALUE, and give each parameter once")
    find_writer(output, joint_loads=joint_loads or None)
    for recording in filter(None, (body, seed, model)):
        check_output(output, recording)
    prediction = predict(
        task,
        given,
        method=method,
        refine=refine,
        extrapolate=extrapolate,
        steps=steps,
        time_step=time_step,
        body=body,
        seed=seed,
        model=model,
    )
    prediction.save(output, joint_loads=joint_loads or None)
    errors = f"expected error {prediction.angle_error:.3f} rad and {prediction.torque_error:.1f} N m"
    warning = f"warning: {prediction.remark}\n" * bool(prediction.remark)
    typer.echo(f"{warning}{prediction.result}\n{errors}\nWrote {output}", err=True)
