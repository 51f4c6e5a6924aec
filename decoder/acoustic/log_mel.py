"""The neural model's input: Whisper's log-mel bands, with gain and voice gate."""

import numpy as np
from numpy.typing import NDArray

from ..jit import vector_kernel
from .interface import Samples

type Mels = NDArray[np.float32]  # [frame, band], in bels (log10 of power)

RATE = 16000
BANDS = 80
WINDOW_SAMPLES = 400
HOP_SAMPLES = 160
SILENCE = -12.0

_USUAL_PEAK = 1.2  # The loudest band of well-recorded speech
_RANGE = 7.0  # What lies further below the peak counts as silence
_LOWEST_PEAK = -6.0  # Gain stops here, short of lifting 16-bit rounding to the level of speech
_RELEASE_PER_FRAME = 0.003  # 3 dB a second
_ROUNDING = -8.5  # The level of a 16-bit signal that flickers by one step
_STEADY_CELL = (6, 8)  # Frames by bands: enough to average out the flicker of noise
_STEADY_RISE = 0.5


def _triangles() -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float64]]:
    """Slaney's filters, as the band, FFT bin and weight of each term."""
    step = np.log(6.4) / 27
    scale = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / step, BANDS + 2)
    edges = np.where(scale < 15, scale * 200 / 3, 1000 * np.exp(step * (scale - 15)))[:, None]
    low, centre, high = edges[:-2], edges[1:-1], edges[2:]
    hz = np.fft.rfftfreq(WINDOW_SAMPLES, 1 / RATE)
    weights = np.minimum((hz - low) / (centre - low), (high - hz) / (high - centre))
    weights *= 2 / (high - low)
    bands, bins = np.nonzero(weights > 0)
    return bands.copy(), bins.copy(), weights[bands, bins]


_TRIANGLES = _triangles()
_HANN = np.hanning(WINDOW_SAMPLES + 1)[:-1]


def log_mels(samples: Samples) -> Mels:
    """One frame for each whole window in `samples`."""
    # In double precision, so that no finite sample can overflow.
    frames = np.empty(((len(samples) - WINDOW_SAMPLES) // HOP_SAMPLES + 1, WINDOW_SAMPLES))
    _cut_frames(samples, _HANN, frames)
    bands = np.full((len(frames), BANDS), 10**SILENCE)
    _add_power(np.fft.rfft(frames), *_TRIANGLES, bands)
    return np.log10(bands).astype(np.float32)


@vector_kernel
def _cut_frames(samples: Samples, window: NDArray[np.float64], frames: NDArray[np.float64]) -> None:
    for frame in range(len(frames)):
        piece = samples[frame * HOP_SAMPLES :]
        for at in range(WINDOW_SAMPLES):
            frames[frame, at] = piece[at] * window[at]


@vector_kernel
def _add_power(
    spectra: NDArray[np.complex128],
    bands: NDArray[np.intp],
    bins: NDArray[np.intp],
    weights: NDArray[np.float64],
    sums: NDArray[np.float64],
) -> None:
    for term in range(len(weights)):
        band, place = np.uintp(bands[term]), np.uintp(bins[term])
        for frame in range(len(spectra)):
            value = spectra[frame, place]
            sums[frame, band] += weights[term] * (value.real * value.real + value.imag * value.imag)


@vector_kernel
def follow_peak(peak: float, mels: Mels) -> float:
    """The level to hear `mels` at: it rises at once and falls slowly."""
    peak = max(peak - _RELEASE_PER_FRAME * len(mels), _LOWEST_PEAK)
    for level in mels.flat:
        peak = max(peak, np.float64(level))
    return peak


@vector_kernel
def normalise(mels: Mels, peak: float, heard: Mels) -> None:
    """Write Whisper's input, as if the audio had been recorded at the usual level."""
    for frame in range(len(mels)):
        for band in range(BANDS):
            level = min(max(mels[frame, band] - peak, -_RANGE), 0)
            heard[frame, band] = (level + _USUAL_PEAK + 4) / 4


@vector_kernel
def is_steady(mels: Mels) -> bool:
    """Whether nothing in `mels` stands out from the rest, at any pitch."""
    frames, bands = _STEADY_CELL
    for low in range(0, BANDS, bands):
        highest = total = 0.0
        for first in range(len(mels) % frames, len(mels), frames):
            cell = 0.0
            for frame in range(first, first + frames):
                for band in range(low, low + bands):
                    cell += max(mels[frame, band] - _ROUNDING, 0) / (frames * bands)
            highest, total = max(highest, cell), total + cell
        if highest - total / (len(mels) // frames) >= _STEADY_RISE:
            return False
    return True
