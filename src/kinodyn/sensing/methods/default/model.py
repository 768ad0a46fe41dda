"""The default method's trained networks. A model file has one LSTM for whole files and one for live use."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.errors import InvalidInput, UnreadableFile
from kinodyn.motion.spatial import assign
from kinodyn.sensing import features
from kinodyn.sensing.features import FEATURE_COUNT
from kinodyn.sensing.methods.default import sharing
from kinodyn.sensing.methods.default.answers import OUTPUT_COUNT
from kinodyn.sensing.methods.default.feet import DOUBT_COUNT, Widening
from kinodyn.sensing.methods.default.network import GATE_COUNT, Weights, affine, run
from kinodyn.sensing.methods.default.sharing import SharingWeights
from kinodyn.sensing.methods.model_file import SHIPPED, About, Tensors, read_model_file, trained_sites, write_model_file

SHIPPED_MODEL = SHIPPED / "default.safetensors"

_HEADER = {"method": "default", "features": f"{features.LAYOUT} {sharing.LAYOUT}"}

# What the LSTMs take and give, by the features that a model file names.
_INPUTS_AND_OUTPUTS = {
    f"centroidal-1 {sharing.LAYOUT}": (93, 22),
    _HEADER["features"]: (FEATURE_COUNT, OUTPUT_COUNT),
}

WHITENED_COUNT = 93
"""Novelty is judged by so many of the features, counted from the first."""


@dataclass(frozen=True, eq=False)
class Model:
    """The networks that one estimate runs.

    Attributes:
        weights: The LSTM that gives the feet's wrenches.
        whitening: An affine map under which the features of familiar motion are shorter than 1, shape (94, 93).
        widening: Factors on the LSTM's standard deviations.
        stride_gains: How much of the impulse that the feet lack over strides is handed back, by axis, shape (3,).
        smoothing: The width with which a whole file's forces are smoothed, in s, or 0.
        sharing: The network for frames in which more than the feet touch.
        sites: The names of the sites that `sharing` was trained for.
        about: How it was trained.
    """

    weights: Weights
    whitening: np.ndarray
    widening: Widening
    stride_gains: np.ndarray
    smoothing: float
    sharing: SharingWeights
    sites: tuple[str, ...]
    about: Mapping[str, Any]

    @classmethod
    def read(cls, path: Path | None = None, *, live: bool = False) -> Self:
        """Read the live or the whole-file networks of a model file; by default the shipped one."""
        tensors, about = _read_shipped() if path is None else _read(path)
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
        if for_intervals.ndim == 1:  # it widens the network's own deviations, and knows no other doubt
            for_intervals = np.pad(for_intervals[:, None], [(0, 0), (0, DOUBT_COUNT - 1)])
        weights = Weights(*(tensors[f"{prefix}.{name}"] for name in Weights._fields))
        return cls(
            weights=_grown(weights, about["features"]),
            whitening=tensors[f"{prefix}.whitening"],
            widening=Widening(for_balance, _number(tensors, f"{prefix}.brisk_widening", 1.0), for_intervals),
            stride_gains=tensors.get(f"{prefix}.stride_gains", np.zeros(3, np.float32)),
            smoothing=_number(tensors, f"{prefix}.smoothing", 0.0),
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
        """Take m steps with `features` of shape (m, 2, features), from a `state` that advances.

        Returns:
            The `ANSWER` for each foot, as numbers, shape (m, 2, width).
        """
        return _with_novelty(run(features, state, *self.weights), features, self.whitening)

    def tensors(self, prefix: str) -> Tensors:
        """Name its arrays as a file does, those that belong to its LSTM with a prefix."""
        own = self.weights._asdict()
        own["whitening"] = self.whitening
        own["widening"] = self.widening.balance
        own["brisk_widening"] = np.array([self.widening.in_brisk_motion], np.float32)
        own["interval_widening"] = self.widening.intervals
        own["stride_gains"] = self.stride_gains
        own["smoothing"] = np.array([self.smoothing], np.float32)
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
            (self.whitening, (WHITENED_COUNT + 1, WHITENED_COUNT)),
            (self.widening.balance, (4,)),
            (self.widening.intervals, (3, DOUBT_COUNT)),
            (self.stride_gains, (3,)),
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


def _number(tensors: Tensors, name: str, in_earlier_models: float) -> float:
    return float(tensors[name].item()) if name in tensors else in_earlier_models


def _prefix(live: bool) -> str:
    return "live" if live else "whole_file"


@cache
def _read_shipped() -> tuple[Tensors, About]:
    return _read(SHIPPED_MODEL)


def _read(path: Path) -> tuple[Tensors, About]:
    tensors, about = read_model_file(path, {"method": _HEADER["method"]})
    trained_for = str(about.get("features"))
    if trained_for not in _INPUTS_AND_OUTPUTS:
        raise InvalidInput(f"{path} was trained for the features {trained_for}, but this needs {_HEADER['features']}")
    return tensors, about


def _grown(weights: Weights, trained_for: str) -> Weights:
    """Give an earlier network today's inputs and outputs. It ignores the new inputs, and its new outputs are 0."""
    inputs, outputs = _INPUTS_AND_OUTPUTS[trained_for]
    encoder = np.insert(weights.encoder, [inputs] * (FEATURE_COUNT - inputs), 0.0, axis=0)
    output = np.pad(weights.output, [(0, 0), (0, OUTPUT_COUNT - outputs)])
    return weights._replace(encoder=encoder, output=output)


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
