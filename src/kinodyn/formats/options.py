"""Keywords that only some formats' readers and writers take."""

from collections.abc import Callable, Mapping
from functools import partial
from inspect import signature
from typing import Any, TypeVar

from kinodyn.errors import InvalidInput

Returned = TypeVar("Returned")


def with_options(function: Callable[..., Returned], ending: str, options: Mapping[str, Any]) -> Callable[..., Returned]:
    """Bind the options that are not None to the reader or writer of files with this ending.

    Raises:
        InvalidInput: The function has no keyword for one of them.
    """
    given = {name: value for name, value in options.items() if value is not None}
    for name in given:
        if not takes_keyword(function, name):
            raise InvalidInput(f"the option {name!r} does not apply to {ending} files")
    return partial(function, **given)


def takes_keyword(function: Callable[..., object], name: str) -> bool:
    """Tell whether a reader or writer has a parameter of this name."""
    return name in signature(function).parameters
