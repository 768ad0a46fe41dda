"""The default method's trained networks. A model file has one LSTM for whole files and one for live use."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.errors import UnreadableFile
from kinodyn.motion.spatial import assign
from kinodyn.sensing import features
from kinodyn.sensing.features import FEATURE_COUNT
from kinodyn.sensing.methods.default import sharing
from kinodyn.sensing.methods.default.decode import OUTPUT_COUNT
from kinodyn.sensing.methods.default.feet import Widening
from kinodyn.sensing.methods.default.network import GATE_COUNT, Weights, affine, run
from kinodyn.sensing.methods.default.sharing import SharingWeights
from kinodyn.sensing.methods.model_file import SHIPPED, About, Tensors, read_model_file, trained_sites, write_model_file

SHIPPED_MODEL = SHIPPED / "default.safetensors"

_HEADER = {"method": "default", "features": f"{features.LAYOUT} {sharing.LAYOUT}"}


@dataclass(frozen=True, eq=False)
class Model:
    """The networks that one estimate runs.

    Attributes:
        weights: The LSTM that gives the feet's wrenches.
        whitening: An affine map under which the features of familiar motion are shorter than 1, shape (94, 93).
        widening: Factors on the LSTM's standard deviations.
        sharing: The network for frames in which more than the feet touch.
        sites: The names of the sites that `sharing` was trained for.
        about: How it was trained.
    """

    weights: Weights
    whitening: np.ndarray
    widening: Widening
    sharing: SharingWeights
    sites: tuple[str, ...]
    about: Mapping[str, Any]

    @classmethod
    def read(cls, path: Path | None = None, *, live: bool = False) -> Self:
        """Read the live or the whole-file networks of a model file; by default the shipped one."""
        tensors, about = _read_shipped() if path is None else read_model_file(path, _HEADER)
        sites = trained_sites(path or SHIPPED_MODEL, about)
        try:
            model = cls._from_tensors(tensors, _prefix(live), sites, about)
            is_whole = model._shapes_fit() and (model.is_causal or not live)
        except (KeyError, IndexError, ValueError):
            is_whole = False
        if not is_whole:
            raise UnreadableFile(f"{path} is damaged: its networks are incomplete; train it again")
        return model

    @classmethod
    def _from_tensors(cls, tensors: Tensors, prefix: str, sites: tuple[str, ...], about: About) -> Self:
        for_balance = tensors[f"{prefix}.widening"]
        # A model whose intervals were never calibrated has one widening for both purposes.
        for_intervals = tensors.get(f"{prefix}.interval_widening", for_balance[:3])
        return cls(
            weights=Weights(*(tensors[f"{prefix}.{name}"] for name in Weights._fields)),
            whitening=tensors[f"{prefix}.whitening"],
            widening=Widening(for_balance, for_intervals),
            sharing=SharingWeights(*(tensors[f"sharing.{name}"] for name in SharingWeights._fields)),
            sites=sites,
            about=about,
        )

    @property
    def name(self) -> str:
        """What a result calls it: its file's stem with a checksum."""
        return str(self.about.get("name", "unsaved"))

    @property
    def is_causal(self) -> bool:
        """Whether its LSTM runs forward in time only."""
        _, directions, _, _ = self.weights.recurrent.shape
        return directions == 1

    def answer(self, features: np.ndarray, state: np.ndarray) -> np.ndarray:
        """Take m steps with `features` of shape (m, 2, 93), from a `state` that advances.

        Returns:
            The `ANSWER` for each foot, as numbers, shape (m, 2, 23).
        """
        return _with_novelty(run(features, state, *self.weights), features, self.whitening)

    def tensors(self, prefix: str) -> Tensors:
        """Name its arrays as a file does, those that belong to its LSTM with a prefix."""
        own = self.weights._asdict()
        own["whitening"] = self.whitening
        own["widening"] = self.widening.balance
        own["interval_widening"] = self.widening.intervals
        tensors = {f"{prefix}.{name}": array for name, array in own.items()}
        return tensors | {f"sharing.{name}": array for name, array in self.sharing._asdict().items()}

    def _shapes_fit(self) -> bool:
        """Tell whether the arrays fit together. Compiled code checks no bounds, so this must."""
        _, width = self.weights.encoder.shape
        layers, directions, _, gates = self.weights.recurrent.shape
        size = gates // GATE_COUNT
        _, sharing_width = self.sharing.alone.shape
        expected_shapes = [
            (self.weights.encoder, (FEATURE_COUNT + 1, width)),
            (self.weights.recurrent, (layers, directions, width + size + 1, GATE_COUNT * size)),
            (self.weights.hidden, (2 * width + 1, width)),
            (self.weights.output, (width + 1, OUTPUT_COUNT)),
            (self.whitening, (FEATURE_COUNT + 1, FEATURE_COUNT)),
            (self.widening.balance, (4,)),
            (self.widening.intervals, (3,)),
            (self.sharing.alone, (len(sharing.INPUT_NAMES) + 1, sharing_width)),
            (self.sharing.together, (2 * sharing_width + 1, sharing_width)),
            (self.sharing.answer, (sharing_width + 1, 4)),
        ]
        arrays_fit = all(array.shape == shape and array.dtype == np.float32 for array, shape in expected_shapes)
        return arrays_fit and directions in (1, 2) and directions * size == width


def write_models(path: Path, whole_file: Model, live: Model) -> None:
    """Write a model file. The sharing network and the description are those of `whole_file`."""
    tensors = live.tensors(_prefix(live=True)) | whole_file.tensors(_prefix(live=False))
    write_model_file(path, tensors, {**whole_file.about, **_HEADER, "contacts": list(whole_file.sites)})


def _prefix(live: bool) -> str:
    return "live" if live else "whole_file"


@cache
def _read_shipped() -> tuple[Tensors, About]:
    return read_model_file(SHIPPED_MODEL, _HEADER)


@kernel
def _with_novelty(outputs: np.ndarray, features: np.ndarray, whitening: np.ndarray) -> np.ndarray:
    """Append how unfamiliar each step is, from its features' Mahalanobis distance to those seen in training."""
    answers = np.empty((len(outputs), 2, OUTPUT_COUNT + 1), np.float32)
    whitened = np.empty((2, whitening.shape[1]), np.float32)
    for step in range(len(outputs)):
        affine(features[step], whitening, whitened)
        squared_distance = 0.0
        for foot in range(2):
            for column in range(whitened.shape[1]):
                squared_distance += 0.5 * whitened[foot, column] ** 2
        for foot in range(2):
            assign(answers[step, foot], outputs[step, foot])
            answers[step, foot, OUTPUT_COUNT] = 1.0 - 1.0 / max(squared_distance, 1.0)
    return answers
