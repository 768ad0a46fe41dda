"""Contact forces from motion capture alone, and instant prediction of dynamic human motion.

The public Python interface is the imports in `__init__.pyi`. Each is made on first use, so that
`import kinodyn` and the command start at once.
"""

from typing import Any

import lazy_loader

from kinodyn.body import pinocchio_wheels as _pinocchio_wheels

_pinocchio_wheels.prefer_wheels()

_import_public_name, _, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        from importlib.metadata import version

        globals()[name] = version(__name__)  # reading the metadata is slow
        return globals()[name]
    return _import_public_name(name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
