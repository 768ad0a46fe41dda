"""kinodyn warm-up"""

import typer


def command() -> None:
    """Compile the numerical code ahead of time, so that no later command or node has to."""
    from kinodyn.api.warm_up import warm_up

    warm_up()
    typer.echo("The numerical code is compiled.", err=True)
