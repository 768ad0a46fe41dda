"""Every method. The command, the Python interface and the nodes all take theirs from `METHODS`."""

from os import PathLike
from pathlib import Path

from kinodyn.errors import InvalidInput
from kinodyn.sensing.methods.default.method import DefaultMethod
from kinodyn.sensing.methods.method import Method
from kinodyn.sensing.methods.pham.methods import DirectNetwork, FeedbackNetwork, MinimumL2

METHODS: dict[str, type[Method]] = {
    method.name: method for method in (DefaultMethod, MinimumL2, DirectNetwork, FeedbackNetwork)
}


def method_class(name: str) -> type[Method]:
    """Look a method up by its name, or refuse the name."""
    if name not in METHODS:
        raise InvalidInput(f"the method is {name!r}; choose one of {', '.join(METHODS)}")
    return METHODS[name]


def create_method(name: str, model_file: str | PathLike[str] | None = None, *, live: bool = False) -> Method:
    """Make a method ready to run, with the weights of `model_file` or else the shipped ones."""
    return method_class(name)(None if model_file is None else Path(model_file), live=live)
