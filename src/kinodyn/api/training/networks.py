"""Training a model's two LSTMs side by side."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import Progress

from kinodyn.sensing.methods.default.model import Model

if TYPE_CHECKING:
    from kinodyn.training.examples import Example

MODES = {"whole-file": False, "live": True}
"""Whether each mode is live, in the order in which `write_models` takes them."""

_ROUNDS_PER_LOG_LINE = 10


def train_networks(
    examples: Sequence["Example"],
    starts: Mapping[str, Model],
    *,
    rounds: int,
    seed: int,
    scratch: Path,
    progress: bool,
) -> list[Model]:
    """Return a model for each of `MODES`, with a newly trained LSTM.

    Args:
        examples: What to learn from, as it was read.
        starts: The model to fine-tune for each mode. Without any, the rest of each model is the shipped one's.
        rounds: How long to train.
        seed: Of all that is random.
        scratch: A folder for checkpoints, from which an interrupted training resumes.
        progress: Show progress bars.
    """
    from kinodyn.training.recipe import train_network
    from kinodyn.training.reconciling import reconciled

    examples = reconciled(examples)
    stopped = Event()
    with Progress(console=Console(stderr=True), disable=not progress) as bars:

        def train_one(mode: str) -> Model:
            bar = bars.add_task(f"Training the {mode} network", total=rounds)

            def report(done: int, loss: float) -> None:
                bars.update(bar, completed=done)
                if progress and not bars.console.is_terminal and done % _ROUNDS_PER_LOG_LINE == 0:
                    bars.console.print(f"{mode} network: round {done} of {rounds}, loss {loss:.3f}")
                if stopped.is_set():
                    raise KeyboardInterrupt

            start = starts.get(mode)
            return train_network(
                examples, live=MODES[mode], rounds=rounds, seed=seed, scratch=scratch / mode, start=start, report=report
            )

        with ThreadPoolExecutor(len(MODES)) as pool:
            try:
                return list(pool.map(train_one, MODES))
            finally:
                stopped.set()
