"""kinodyn measure"""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option


def command(
    recording: Annotated[Path, Argument(help="The motion; its forces may be in it, or in files beside it.")],
    output: Annotated[Path, Option("--output", "-o", help="The file to write, by its ending.")],
    mass: Annotated[float | None, Option(help="In kg, unless a bag states it.")] = None,
    forces: Annotated[
        Path | None, Option(help="A bag, C3D, .mot or CSV, or a Qualisys or Motive plate's file.")
    ] = None,
    rig: Annotated[Path | None, Option(help="Describes the sensors of a bag.")] = None,
    scene: Annotated[Path | None, Option(help="What can be touched and what is carried.")] = None,
    sex: Annotated[Literal["female", "male"] | None, Option(case_sensitive=False)] = None,
    correct: Annotated[bool | None, Option(help="Apply the cone program; by default to a bag's sensors.")] = None,
    height: Annotated[float | None, Option(help="In m; it scales a file without a unit.")] = None,
    marker_map: Annotated[Path | None, Option(help="A line `label: landmark` for each marker.")] = None,
    up_axis: Annotated[str | None, Option(help="Such as y or -z; found from the motion by default.")] = None,
    osim: Annotated[Path | None, Option(help="For joint angles in a .mot or .sto: their model.")] = None,
    person: Annotated[str | None, Option(help="One of several people: a name, or a number.")] = None,
    start: Annotated[float | None, Option("--from", help="In s on the recording's clock.")] = None,
    end: Annotated[float | None, Option("--to", help="In s on the recording's clock.")] = None,
    mirrored: Annotated[
        Literal["axes", "labels"] | None,
        Option(case_sensitive=False, help="What to correct in a recording that shows a mirror image."),
    ] = None,
) -> None:
    """Turn force sensors or plates into contact wrenches."""
    from kinodyn.api.measure import measure
    from kinodyn.api.save import check_output
    from kinodyn.measurement.plates.files import force_files

    check_output(output, recording, *force_files(forces or recording), rig, scene, marker_map, osim)
    result = measure(
        recording,
        mass,
        forces=forces,
        rig=rig,
        scene=scene,
        sex=sex,
        correct=correct,
        height=height,
        marker_map=marker_map,
        up_axis=up_axis,
        osim=osim,
        person=person,
        start=start,
        end=end,
        mirrored=mirrored,
    )
    result.save(output)
    found = [f"{key}: {value}" for key, value in result.settings.items() if key.endswith(("_feet", "_s", "_n"))]
    up_axis_chosen = f"up axis: {result.motion.up_axis}, {result.motion.up_axis_grounds}"
    typer.echo("\n".join([*found, up_axis_chosen, f"Wrote {output}"]), err=True)
