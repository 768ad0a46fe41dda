"""All the sensing nodes in one process."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import Field

from kinodyn_nodes.common.node import KinodynNode
from kinodyn_nodes.common.parameters import Settings
from kinodyn_nodes.common.spin import run
from kinodyn_nodes.nodes.centroidal_features import CentroidalFeatures
from kinodyn_nodes.nodes.cone_correction import ConeCorrection
from kinodyn_nodes.nodes.force_sensors import ForceSensors
from kinodyn_nodes.nodes.lstm_inference import LstmInference
from kinodyn_nodes.nodes.netft_driver import NetFTDriver
from kinodyn_nodes.nodes.player import Player
from kinodyn_nodes.nodes.recorder import Recorder
from kinodyn_nodes.nodes.session import SessionNode
from kinodyn_nodes.nodes.visualizer import Visualizer
from kinodyn_nodes.nodes.xsens_driver import XsensDriver


class Pipeline(KinodynNode):
    """Runs the other sensing nodes in one process. It takes all of their parameters."""

    NAME = "pipeline"

    class Parameters(Settings):
        recording: Path | None = Field(None, description="Play this instead of listening to a suit.")
        folder: Path | None = Field(None, description="Record trials into it.")
        netft: str | None = Field(None, description="Read the Net F/T box at this address.")


def _nodes() -> Iterator[KinodynNode]:
    yield (pipeline := Pipeline())
    chosen = pipeline.settings
    kinds = [
        SessionNode,
        Player if chosen.recording else XsensDriver,
        CentroidalFeatures,
        LstmInference,
        ConeCorrection,
    ]
    kinds += [ForceSensors, Visualizer] + [NetFTDriver] * bool(chosen.netft) + [Recorder] * bool(chosen.folder)
    yield from (kind() for kind in kinds)


def main() -> None:
    run(_nodes)
