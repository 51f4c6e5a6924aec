"""Training with CTC: the loop, and its first use, the head on a frozen encoder."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim import Optimizer

from decoder.acoustic.neural import BLANK, DELAY_FRAMES
from decoder.files import replacing

from .batches import Batch
from .network import TAP_STEP, Head

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_REPORT_STEPS = 50


@dataclass(frozen=True)
class Plan:
    batches: int = 3000
    epochs: int = 3
    tuning_batches: int = 4200
    width: int = 192
    reaches: tuple[int, ...] = (1, 2, 4, 8, 1)
    seed: int = 0


class Stage(NamedTuple):
    """What one run of the loop learns, and from what."""

    network: nn.Module
    optimisers: Sequence[Optimizer]  # Each at its highest rate
    steps: Sequence[Sequence[int]]  # The numbers of each step's batches
    falling: float  # The share of the steps over which the rates fall to zero
    loss: Callable[[int], tuple[Tensor, int]]  # A batch's nats, and its count of phones


def ctc_loss(scores: Tensor, batch: Batch) -> tuple[Tensor, int]:
    scores = scores[:, DELAY_FRAMES:]
    nats = functional.ctc_loss(
        scores.transpose(0, 1),
        torch.from_numpy(batch.phones).to(DEVICE),
        torch.full([len(scores)], scores.shape[1]),
        torch.from_numpy(batch.lengths),
        blank=BLANK,
        reduction="sum",
        zero_infinity=True,
    )
    return nats, len(batch.phones)


def head_optimisers(head: Head, rate: float) -> list[Optimizer]:
    """Muon for the hidden matrices, where it needs far fewer steps than AdamW."""
    matrices = {n: p for n, p in head.named_parameters() if p.ndim == 2 and "exit" not in n}
    others = [p for name, p in head.named_parameters() if name not in matrices]
    return [
        torch.optim.Muon(matrices.values(), rate, 0.1, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, rate, betas=(0.9, 0.98), weight_decay=0),
    ]


def train_head(plan: Plan, width: int, batch: Callable[[int], Batch], checkpoint: Path) -> Head:
    """Train a head on batches whose inputs are the frozen encoder's taps, `width` wide."""
    torch.manual_seed(plan.seed)
    head = Head(width, plan.width, plan.reaches).to(DEVICE)

    def loss(number: int) -> tuple[Tensor, int]:
        each = batch(number)
        taps = torch.from_numpy(each.inputs).to(DEVICE).bfloat16().mul_(TAP_STEP)
        return ctc_loss(head(taps), each)

    rng = np.random.default_rng(plan.seed)
    numbers = np.concatenate([rng.permutation(plan.batches) for _ in range(plan.epochs)])
    steps = numbers[: len(numbers) // 2 * 2].reshape(-1, 2).tolist()
    run(Stage(head, head_optimisers(head, 4e-3), steps, 0.5, loss), checkpoint)
    return head


def share_of_rate(stage: Stage, step: int) -> float:
    """Warm up, hold, and fall to zero."""
    return min((step + 1) / 30, 1, (1 - step / len(stage.steps)) / stage.falling)


def run(stage: Stage, checkpoint: Path) -> None:
    """Train, or go on from `checkpoint` exactly as if there had been no break."""
    parts: list[nn.Module | Optimizer] = [stage.network, *stage.optimisers]
    done, steps = 0, len(stage.steps)
    if checkpoint.exists():
        done, *states = torch.load(checkpoint, map_location="cpu")
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    began, nats, phones = time.monotonic(), 0.0, 0
    for step, numbers in enumerate(stage.steps[done:], done):
        for number in numbers:
            with torch.autocast(DEVICE, torch.bfloat16):
                loss, count = stage.loss(number)
            (loss / 500).backward()
            nats, phones = nats + loss.item(), phones + count
        nn.utils.clip_grad_norm_(stage.network.parameters(), 2)
        for optimiser in stage.optimisers:
            optimiser.param_groups[0]["lr"] = optimiser.defaults["lr"] * share_of_rate(stage, step)
            optimiser.step()
            optimiser.zero_grad()
        if (step + 1) % _REPORT_STEPS == 0 or step + 1 == steps:
            with replacing(checkpoint) as file:
                torch.save([step + 1, *(part.state_dict() for part in parts)], file)
            left_s = (time.monotonic() - began) / (step + 1 - done) * (steps - step - 1)
            print(
                f"{checkpoint.stem}, step {step + 1} of {steps}:"
                f" {nats / max(phones, 1):.3f} nats a phone, {left_s / 60:.0f} min left",
                flush=True,
            )
            nats, phones = 0.0, 0
