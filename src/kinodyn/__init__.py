"""Contact forces from motion capture alone, and instant prediction of dynamic human motion.

What this module exports is the public Python interface. Each name is imported on first use, so that
`import kinodyn` and the command start at once.
"""

from importlib import import_module
from typing import Any

_EXPORTS = {
    "estimate": "api.estimate",
    "estimate_batch": "api.batch.run",
    "evaluate": "api.evaluate",
    "measure": "api.measure",
    "train": "api.train",
    "Scene": "contact.scene",
    "SITES": "contact.forces",
    "predict": "api.predict",
    "summarize": "api.predict",
    "Prediction": "api.predict",
    "HINGES": "body.hinges",
    "Status": "prediction.errors",
    "Infeasible": "prediction.errors",
    "OutsideFittedRange": "prediction.errors",
    "read_motion": "formats",
    "Result": "result",
    "TrialSummary": "api.batch.summary",
    "Body": "body.body",
    "ContactForces": "contact.forces",
    "JointLoads": "dynamics.joints.loads",
    "Phase": "contact.phases",
    "Flag": "contact.forces",
    "Motion": "motion.motion",
    "Skeleton": "body.skeleton",
    "CONTACTS": "contact.forces",
    "JOINTS": "body.segments",
    "SEGMENTS": "body.segments",
    "KinodynError": "errors",
    "InvalidInput": "errors",
    "UnreadableFile": "errors",
    "UnusableMotion": "errors",
    "KinodynWarning": "errors",
}

__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_EXPORTS[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
