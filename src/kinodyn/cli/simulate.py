"""kinodyn simulate"""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from kinodyn.errors import InvalidInput


def command(
    recording: Annotated[Path, Argument(help="Any motion file or bag.")],
    port: Annotated[int, Option(min=1, max=65535, help="The UDP port on this machine to send the suit to.")] = 9763,
    rig: Annotated[Path | None, Option(help="Also serve a Net F/T box for each sensor, with estimated forces.")] = None,
    mass: Annotated[float | None, Option(help="In kg, for those forces.")] = None,
    scene: Annotated[Path | None, Option(help="For those forces.")] = None,
    netft_port: Annotated[int, Option(min=1, max=65000, help="The first box's UDP and HTTP port.")] = 49152,
    netft_rate: Annotated[float, Option(help="In Hz.")] = 1000.0,
    types: Annotated[list[int] | None, Option("--type", help="A datagram type to send: 1, 2, 21 or 22.")] = None,
    loss: Annotated[float, Option(help="The share of datagrams that never arrive.")] = 0.0,
    jitter: Annotated[float, Option(help="The largest delay, in s.")] = 0.0,
    reorder: Annotated[float, Option(help="The share that arrive late.")] = 0.0,
    loop: Annotated[bool, Option("--loop", help="Start over until Ctrl-C.")] = False,
) -> None:
    """Play a recording on loopback as an Xsens suit and Net F/T boxes would send it."""
    import kinodyn
    from kinodyn.api.simulate import rig_readings, simulated_devices
    from kinodyn.measurement.rig import read_rig
    from kinodyn.sources.network import Network
    from kinodyn.sources.xsens.mxtp import QUATERNION

    network = Network(loss, jitter, reorder)
    motion = kinodyn.read_motion(recording)
    readings = {}
    if rig:
        result = kinodyn.estimate(recording, mass, scene=scene)
        if not result.mass_known:
            raise InvalidInput("the sensors read newtons, so give the mass, such as --mass 70")
        readings = rig_readings(motion, result.forces, read_rig(rig), loop=loop)
    with simulated_devices(
        motion,
        readings,
        port=port,
        first_box_port=netft_port,
        box_rate=netft_rate,
        network=network,
        types=types or (QUATERNION,),
        loop=loop,
    ) as devices:
        for name, box in devices.boxes.items():
            typer.echo(f"{name}: netft:=127.0.0.1 rdt_port:={box.port} http_port:={box.http_port}", err=True)
        typer.echo(f"Sending {len(motion)} frames to UDP port {port}", err=True)
        devices.play()
