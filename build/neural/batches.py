"""Batches of examples: as the int8 encoder hears them, kept on disk for the head, or fresh.

A batch depends only on the seed and its number, so any process may make it, in any order.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from decoder.acoustic.interface import Samples
from decoder.acoustic.neural import (
    BLOCK_SAMPLES,
    CHUNK_FRAMES,
    DELAY_FRAMES,
    FRAME_SAMPLES,
    POSITIONS,
    STEP_FRAMES,
    Features,
    Listener,
)
from decoder.files import replacing

from .augment import Sources, crowded_example, example

BATCH_CHUNKS = 120
_EXAMPLE_CHUNKS = (3, 5, 10, 15, 20, 20, 30, 30)
_TUNING_CHUNKS = (3, 5, 10, 10, 12, 15, 15)  # Shorter, since attention costs the square
_LAST_CHUNK = (POSITIONS - STEP_FRAMES) // CHUNK_FRAMES


class Batch(NamedTuple):
    inputs: NDArray[Any]  # By example: its audio, its mel windows or its int8 taps
    phones: NDArray[np.int64]  # Of all examples, end to end
    lengths: NDArray[np.int64]  # [example] -> count of its phones


def encoded(session: Any, audio: Samples, position: int = 0) -> NDArray[np.int8]:
    features, listener = Features(), Listener(session, position)
    chunks = []
    for block in audio.reshape(-1, BLOCK_SAMPLES):
        features.hear(block)
        chunks.append(listener.step(features))
    return np.stack(chunks)


def windows(audio: Samples) -> NDArray[np.float32]:
    """What the encoder is given at each step."""
    features = Features()
    chunks = []
    for block in audio.reshape(-1, BLOCK_SAMPLES):
        features.hear(block)
        chunks.append(features.window())
    return np.stack(chunks)


def typical_windows(sources: Sources, seed: int) -> NDArray[np.float32]:
    """Enough of all conditions to calibrate the encoder's int8 scales on."""
    rng = np.random.default_rng(seed)
    chunks = 5
    examples = [
        example(rng, sources, chunks * BLOCK_SAMPLES, 0)[0] for _ in range(_LAST_CHUNK // chunks)
    ]
    return np.concatenate([windows(audio) for audio in examples])


def _examples(
    sources: Sources, rng: np.random.Generator, crowded: bool, sizes: Sequence[int]
) -> tuple[Batch, NDArray[np.int64]]:
    """Return a batch of audio, and the position at which the encoder is to hear each example."""
    draw = crowded_example if crowded else example
    chunks = int(rng.choice(sizes))
    audio, phones, positions = [], [], []
    for _ in range(BATCH_CHUNKS // chunks):
        samples, spoken = draw(rng, sources, chunks * BLOCK_SAMPLES, DELAY_FRAMES * FRAME_SAMPLES)
        audio.append(samples)
        phones.append(np.array(spoken, np.int64))
        positions.append(rng.integers(_LAST_CHUNK - chunks) if rng.random() < 0.5 else 0)
    lengths = np.array([len(each) for each in phones])
    batch = Batch(np.stack(audio), np.concatenate(phones), lengths)
    return batch, np.array(positions) * CHUNK_FRAMES


def fresh_batch(
    sources: Sources, rng: np.random.Generator, crowded: bool
) -> tuple[Batch, NDArray[np.int64]]:
    """Return a batch of the encoder's own input, and each example's position."""
    batch, positions = _examples(sources, rng, crowded, _TUNING_CHUNKS)
    return batch._replace(inputs=np.stack([windows(audio) for audio in batch.inputs])), positions


def save_batch(
    path: Path, session: Any, sources: Sources, rng: np.random.Generator, crowded: bool
) -> None:
    batch, positions = _examples(sources, rng, crowded, _EXAMPLE_CHUNKS)
    taps = [encoded(session, *each) for each in zip(batch.inputs, positions.tolist(), strict=True)]
    with replacing(path) as file:
        np.savez(file, inputs=np.stack(taps), phones=batch.phones, lengths=batch.lengths)


def load_batch(path: Path) -> Batch:
    with np.load(path) as arrays:
        return Batch(**arrays)
