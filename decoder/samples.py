"""Cuts audio in chunks of any size, type and rate into a model's fixed blocks."""

from collections.abc import Buffer, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .acoustic.interface import Samples
from .errors import AudioError

MIN_SAMPLE_RATE, MAX_SAMPLE_RATE = 8_000, 768_000
_RESAMPLED_STEPS_A_SECOND = 25
# Floats on the scale of 16-bit integers are loud audio; anything past that is a fault.
_LOUDEST = 32_768.0


class Blocker:
    """Blocks, and the times at which they fill, do not depend on the chunking."""

    def __init__(self, sample_rate: int, model_rate: int, block_samples: int) -> None:
        if not MIN_SAMPLE_RATE <= sample_rate <= MAX_SAMPLE_RATE:
            limits = f"{MIN_SAMPLE_RATE:,} to {MAX_SAMPLE_RATE:,} Hz"
            raise AudioError(f"the sample rate must be from {limits}, not {sample_rate}")
        self._rate, self._block_samples = sample_rate, block_samples
        self._block_inputs = block_samples * sample_rate / model_rate
        self._resampler = None
        size = block_samples
        if sample_rate != model_rate:
            import soxr

            self._resampler = soxr.ResampleStream(sample_rate, model_rate, 1, quality="MQ")
            size = int(sample_rate) // _RESAMPLED_STEPS_A_SECOND
        self._input = np.empty(size, np.float32)
        self._filled = 0
        self._bytes = bytearray()
        self._resampled: Samples = np.empty(0, np.float32)
        self._consumed = self._blocks_made = 0

    @property
    def samples_awaited(self) -> int:
        """Fewer samples than this cannot complete a block. A resampler may need more."""
        missing = (self._blocks_made + 1) * self._block_inputs - self._consumed
        steps = max(int(missing // len(self._input)), 1)
        return steps * len(self._input) - self._filled - len(self._bytes) // 2

    def feed(self, chunk: Buffer | NDArray[Any]) -> Iterator[tuple[Samples, float]]:
        """Yield each block that the chunk completes, with the seconds consumed by then."""
        if not isinstance(chunk, np.ndarray):
            try:
                self._bytes += chunk
            except TypeError:
                kind = type(chunk).__name__
                raise AudioError(
                    f"audio must be int16 bytes or a numpy array, not {kind}"
                ) from None
            # Small chunks only pile up, which keeps them as cheap as large ones.
            if len(self._bytes) // 2 + self._filled < len(self._input):
                return
            chunk = self._take_bytes()
        elif len(self._bytes) > 1:
            yield from self.feed(self._take_bytes())
        samples, scale = _mono(chunk)
        while len(samples):
            room = len(self._input) - self._filled
            part, samples = samples[:room], samples[room:]
            place = self._input[self._filled : self._filled + len(part)]
            np.multiply(part, scale, out=place, casting="unsafe")
            self._filled += len(part)
            if self._filled == len(self._input):
                for block in self._blocks(last=False):
                    yield block, self._consumed / self._rate

    def finish(self) -> tuple[list[Samples], Samples, float]:
        """Return the last whole blocks, the samples left over, and the stream's length."""
        blocks = [block for block, _ in self.feed(self._take_bytes())] + self._blocks(last=True)
        return blocks, self._resampled, self._consumed / self._rate

    def _take_bytes(self) -> NDArray[np.int16]:
        whole = len(self._bytes) // 2 * 2
        samples = np.frombuffer(self._bytes[:whole], "<i2")
        del self._bytes[:whole]
        return samples

    def _blocks(self, last: bool) -> list[Samples]:
        samples = self._input[: self._filled].copy()
        if not np.abs(samples).max(initial=0) <= _LOUDEST:
            samples[~(np.abs(samples) <= _LOUDEST)] = 0
        self._consumed += self._filled
        self._filled = 0
        if self._resampler:
            fresh = self._resampler.resample_chunk(samples, last=last)
            samples = np.concatenate([self._resampled, fresh])
        whole = len(samples) // self._block_samples * self._block_samples
        self._resampled = samples[whole:]
        self._blocks_made += whole // self._block_samples
        return list(samples[:whole].reshape(-1, self._block_samples))


def _mono(chunk: NDArray[Any]) -> tuple[NDArray[Any], float]:
    """Return one channel of samples, and the factor that brings them to a full scale of 1."""
    if chunk.ndim == 2 and chunk.shape[1] == 1:
        chunk = chunk[:, 0]
    if chunk.ndim != 1:
        raise AudioError(f"audio must be mono, with the shape (samples,), not {chunk.shape}")
    if chunk.dtype.kind == "f":
        return chunk, 1.0
    if chunk.dtype.kind == "i" and chunk.dtype.itemsize in (2, 4):
        return chunk, 2.0 ** (1 - 8 * chunk.dtype.itemsize)
    raise AudioError(f"samples must be int16, int32 or floats, not {chunk.dtype}")
