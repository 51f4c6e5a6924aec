"""Tuning the encoder's matrices together with the head, so that it learns to stream.

Whisper's layers get most of their input along a few directions, and a plain step there undoes what
they know. So steps are taken as if each layer's input were whitened.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .augment import Sources
from .batches import fresh_batch, typical_windows
from .network import Encoder, Head
from .train import DEVICE, Plan, Stage, ctc_loss, head_optimisers, run

_ENCODER_RATE, _HEAD_RATE = 3e-4, 4e-4
_BATCHES_PER_STEP = 3
_TYPICAL_STREAMS = 5
# Halfway back to the first weights, new speakers are heard better than at either end.
_TAKEN_BACK = 0.5


class WhitenedMuon(torch.optim.Muon):
    def __init__(self, matrices: Sequence[Tensor], whiteners: Sequence[Tensor]) -> None:
        super().__init__(matrices, _ENCODER_RATE, 0, adjust_lr_fn="match_rms_adamw")
        self._pairs = list(zip(matrices, whiteners, strict=True))

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        before = [matrix.clone() for matrix, _ in self._pairs]
        for matrix, whitener in self._pairs:
            assert matrix.grad is not None
            matrix.grad = matrix.grad @ whitener
            matrix.zero_()
        super().step()
        for (matrix, whitener), was in zip(self._pairs, before, strict=True):
            matrix.copy_(was + matrix @ whitener)


def _whiteners(encoder: Encoder, sources: Sources, seed: int) -> dict[str, Tensor]:
    """For each linear layer, a matrix that shrinks its input's strong directions."""
    moments: dict[str, Any] = defaultdict(int)
    for stream in range(_TYPICAL_STREAMS):
        encoder.calibrate(torch.from_numpy(typical_windows(sources, seed + stream)))
        for name, inputs in encoder.seen.items():
            moments[name] += inputs[0].T @ inputs[0]
    whiteners = {}
    for name, moment in moments.items():
        powers, directions = torch.linalg.eigh(moment)
        factors = (2 / (1 + powers.clamp(min=0) / powers.median())).sqrt()
        whiteners[f"{name}.weight"] = (directions * factors @ directions.T).to(DEVICE)
    return whiteners


def tune(plan: Plan, encoder: Encoder, head: Head, sources: Sources, checkpoint: Path) -> Encoder:
    """Return the tuned encoder. The head is tuned in place, and no example is heard twice."""
    whiteners = _whiteners(encoder, sources, plan.seed)
    weights = {name: weight.to(DEVICE) for name, weight in encoder.weights.items()}
    matrices = {name: nn.Parameter(weights[name].clone()) for name in whiteners}
    tuned = Encoder(weights | matrices, encoder.taps)

    def loss(number: int) -> tuple[Tensor, int]:
        rng = np.random.default_rng([plan.seed, 1, number])
        batch, positions = fresh_batch(sources, rng, crowded=number % 3 == 0)
        taps = tuned(*(torch.from_numpy(each).to(DEVICE) for each in (batch.inputs, positions)))
        return ctc_loss(head(taps), batch)

    network = nn.ModuleList([head, nn.ParameterList(matrices.values())])
    optimisers = [
        WhitenedMuon(list(matrices.values()), list(whiteners.values())),
        *head_optimisers(head, _HEAD_RATE),
    ]
    steps = list(batched(range(plan.tuning_batches), _BATCHES_PER_STEP, strict=False))
    untuned = [each.detach().clone() for each in network.parameters()]
    run(Stage(network, optimisers, steps, 0.9, loss), checkpoint)
    for parameter, was in zip(network.parameters(), untuned, strict=True):
        parameter.data.lerp_(was, _TAKEN_BACK)
    return Encoder({name: each.detach().cpu() for name, each in tuned.weights.items()}, tuned.taps)
