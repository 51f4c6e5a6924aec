"""The network in PyTorch: Whisper's encoder, run in chunks, and the head that reads it.

Sequences have the shape [..., chunk, frame, width]. A chunk holds its own copy of the frames
of look-ahead, or the look-ahead would grow with every layer.
"""

from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from torch.nn import functional

from decoder.acoustic.neural import BLANK, CHUNK_FRAMES, STEP_FRAMES

ATTENTION_WIDTH = 64  # Of one attention head, in every size of Whisper
MEMORY_FRAMES = 8 * CHUNK_FRAMES
TAP_STEP = 1 / 24  # The head's input is int8, in these fractions of a standard deviation.


def _audible(chunks: int) -> Tensor:
    """Which frames each frame attends to: those of its chunk, and those remembered."""
    chunk = torch.arange(chunks).repeat_interleave(STEP_FRAMES)
    kept = torch.arange(STEP_FRAMES).repeat(chunks) < CHUNK_FRAMES
    ago = chunk[:, None] - chunk
    return (ago == 0) | (kept & (ago > 0) & (ago <= MEMORY_FRAMES // CHUNK_FRAMES))


@dataclass(frozen=True)
class Encoder:
    """Whisper's encoder in full precision: what the int8 one is calibrated and tested against."""

    weights: dict[str, Tensor]
    taps: tuple[int, ...]  # The layers that the head reads, counted from 1
    # Each linear layer's input, by its name, from the last call of `calibrate`
    seen: dict[str, Tensor] = field(default_factory=dict)

    @classmethod
    def download(cls, name: str, taps: tuple[int, ...]) -> Encoder:
        from huggingface_hub import hf_hub_download
        from safetensors.torch import load_file

        prefix = "model.encoder."
        stored = load_file(hf_hub_download(name, "model.safetensors")).items()
        return cls({k.removeprefix(prefix): v for k, v in stored if k.startswith(prefix)}, taps)

    @property
    def width(self) -> int:
        return len(self.weights["conv1.bias"])

    def parameters(self, name: str) -> tuple[Tensor, Tensor]:
        weight = self.weights[f"{name}.weight"]
        return weight, self.weights.get(f"{name}.bias", weight.new_zeros(len(weight)))

    @torch.no_grad()
    def calibrate(self, windows: Tensor) -> None:
        """Hear one typical stream. The first call also gives the taps mean 0 and variance 1."""
        layers = self._layers(windows[None], torch.zeros(1, dtype=torch.long), self.seen)
        for tap, x in zip(self.taps, layers, strict=True):
            spread, mean = torch.std_mean(functional.layer_norm(x[0], [self.width]), dim=0)
            self.weights.setdefault(f"taps.{tap}.weight", 1 / spread)
            self.weights.setdefault(f"taps.{tap}.bias", -mean / spread)

    def __call__(self, windows: Tensor, first_positions: Tensor) -> Tensor:
        """Encode mel windows, [stream, chunk, mel frame, band], into the head's input."""
        layers = self._layers(windows, first_positions, {})
        taps = [self._norm(f"taps.{tap}", x) for tap, x in zip(self.taps, layers, strict=True)]
        clipped = functional.hardtanh(torch.cat(taps, dim=-1), -128 * TAP_STEP, 127 * TAP_STEP)
        return clipped.unflatten(1, (-1, STEP_FRAMES))

    def _layers(
        self, windows: Tensor, first_positions: Tensor, seen: dict[str, Tensor]
    ) -> list[Tensor]:
        """The tapped layers, each [stream, frame of any chunk, width]."""

        def linear(name: str, x: Tensor) -> Tensor:
            seen[name] = x
            return functional.linear(x, *self.parameters(name))

        x = windows
        for name, stride in ("conv1", 1), ("conv2", 2):
            weight, bias = self.parameters(name)
            x = x.unfold(2, 3, stride).flatten(-2)
            x = functional.gelu(functional.linear(x, weight.flatten(1), bias))
        chunks = x.shape[1]
        offsets = torch.arange(chunks)[:, None] * CHUNK_FRAMES + torch.arange(STEP_FRAMES)
        positions = self.weights["embed_positions.weight"][first_positions[:, None, None] + offsets]
        x = (x + positions.to(x)).flatten(1, 2)
        unheard = torch.where(_audible(chunks), 0.0, -1e4).to(x)
        taps = []
        for layer in range(max(self.taps)):
            name = f"layers.{layer}"
            normed = self._norm(f"{name}.self_attn_layer_norm", x)
            parts = (linear(f"{name}.self_attn.{role}_proj", normed) for role in "qkv")
            query, key, value = (
                p.unflatten(-1, (-1, ATTENTION_WIDTH)).transpose(1, 2) for p in parts
            )
            mixed = (query @ key.mT * ATTENTION_WIDTH**-0.5 + unheard).softmax(-1) @ value
            x = x + linear(f"{name}.self_attn.out_proj", mixed.transpose(1, 2).flatten(-2))
            hidden = linear(f"{name}.fc1", self._norm(f"{name}.final_layer_norm", x))
            x = x + linear(f"{name}.fc2", functional.gelu(hidden))
            if layer + 1 in self.taps:
                taps.append(x)
        return taps

    def _norm(self, name: str, x: Tensor) -> Tensor:
        return functional.layer_norm(x, [self.width], *self.parameters(name))


class Block(nn.Module):
    """A residual convolution over three frames, `reach` apart, as two matrix products."""

    def __init__(self, width: int, reach: int) -> None:
        super().__init__()
        self.reach = reach
        self.norm = nn.LayerNorm(width)
        self.widen = nn.Linear(3 * width, 2 * width)
        self.narrow = nn.Linear(2 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        now = self.norm(x)
        past = now[..., :-1, CHUNK_FRAMES - self.reach : CHUNK_FRAMES, :]
        past = functional.pad(past, (0, 0, 0, 0, 1, 0))
        before = torch.cat([past, now[..., : -self.reach, :]], dim=-2)
        after = functional.pad(now[..., self.reach :, :], (0, 0, 0, self.reach))
        return x + self.narrow(self.widen(torch.cat([before, now, after], dim=-1)).relu())


class Head(nn.Module):
    """From the encoder's standardised layers to log-posteriors, [..., frame, unit]."""

    def __init__(self, inputs: int, width: int, reaches: tuple[int, ...]) -> None:
        super().__init__()
        self.entry = nn.Linear(inputs, width)
        self.blocks = nn.ModuleList(Block(width, reach) for reach in reaches)
        self.norm = nn.LayerNorm(width)
        self.exit = nn.Linear(width, BLANK + 1)
        nn.init.constant_(self.exit.bias[BLANK:], 4.5)  # Most frames are blank.

    def forward(self, taps: Tensor) -> Tensor:
        x = self.entry(taps)
        for block in self.blocks:
            x = block(x)
        x = x[..., :CHUNK_FRAMES, :].flatten(-3, -2)
        return self.exit(self.norm(x)).float().log_softmax(-1)
