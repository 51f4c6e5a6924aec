"""The default acoustic model: a streaming phone-CTC network in ONNX Runtime.

The network is one step over one chunk of frames. Its inputs are `mels`, `position` and its
memories, which are rings along their second axis. Its outputs are the chunk's result and then
each ring's newest frames, look-ahead included.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import ModelError
from ..files import load_archive
from ..jit import brief_kernel
from . import log_mel
from .interface import PHONES, Samples, Scores, Topology

BLANK = len(PHONES)

SHIPPED = Path(__file__).with_name("data") / "neural.npz"
FILE_KIND = "neural model"
FILE_VERSION = 1

FRAME_SAMPLES = 2 * log_mel.HOP_SAMPLES
CHUNK_FRAMES = 20
LOOK_AHEAD_FRAMES = 6
STEP_FRAMES = CHUNK_FRAMES + LOOK_AHEAD_FRAMES
STEP_MELS = 2 * STEP_FRAMES + 3  # The convolutions reach two mel frames to either side.
DELAY_FRAMES = LOOK_AHEAD_FRAMES + 1  # The one is the reach of the convolutions and the window.
BLOCK_SAMPLES = CHUNK_FRAMES * FRAME_SAMPLES
POSITIONS = 1500  # Whisper knows 30 s.

_CHUNK_MELS = 2 * CHUNK_FRAMES
_REPLAYED_CHUNKS = 5
_GATE_MELS = STEP_MELS + _CHUNK_MELS
_SURE_BLANK = np.where(np.arange(BLANK + 1) == BLANK, 0, -20).astype(np.float32)


def open_session(network: bytes) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Or the import starts an uploader.
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # No pool, so nothing spins; streams bring their own threads.
    options.log_severity_level = 4
    # The recipe writes the graph already fused.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])


class Features:
    """The last few seconds of a stream, as the network is to hear them."""

    def __init__(self) -> None:
        self._tail = np.zeros(log_mel.WINDOW_SAMPLES - log_mel.HOP_SAMPLES, np.float32)
        kept = STEP_MELS + _REPLAYED_CHUNKS * _CHUNK_MELS
        self._mels = np.full((kept, log_mel.BANDS), log_mel.SILENCE, np.float32)
        self._peak = log_mel.SILENCE

    def hear(self, block: Samples) -> None:
        samples = np.concatenate([self._tail, block])
        self._tail = samples[BLOCK_SAMPLES:]
        mels = log_mel.log_mels(samples)
        self._mels = np.concatenate([self._mels[_CHUNK_MELS:], mels])
        self._peak = log_mel.follow_peak(self._peak, mels)

    @property
    def only_background(self) -> bool:
        """Whether this chunk, its look-ahead and the chunk before are all one steady sound."""
        return log_mel.is_steady(self._mels[-_GATE_MELS:])

    def window(self, chunks_ago: int = 0) -> log_mel.Mels:
        end = len(self._mels) - chunks_ago * _CHUNK_MELS
        heard = np.empty((STEP_MELS, log_mel.BANDS), np.float32)
        log_mel.normalise(self._mels[end - STEP_MELS : end], self._peak, heard)
        return heard


class Listener:
    """Runs a network along a stream. Training hears its examples through this class too."""

    def __init__(self, session: Any, position: int = 0) -> None:
        self._session = session
        self._forget(position)

    def step(self, features: Features) -> NDArray[Any]:
        if self._position + STEP_FRAMES > POSITIONS:
            # Remembered frames carry their positions, so they are heard again at new ones.
            self._forget(0)
            for chunks_ago in range(_REPLAYED_CHUNKS, 0, -1):
                self._run(features.window(chunks_ago))
        return self._run(features.window())

    def _forget(self, position: int) -> None:
        self._position = position
        rings = self._session.get_inputs()[2:]
        self._rings = {ring.name: np.zeros(ring.shape, np.float32) for ring in rings}

    def _run(self, mels: log_mel.Mels) -> NDArray[Any]:
        inputs = {"mels": mels, "position": np.array(self._position, np.int64), **self._rings}
        result, *news = self._session.run(None, inputs)
        for ring, new in zip(self._rings.values(), news, strict=True):
            _remember(ring, new, self._position // CHUNK_FRAMES)
        self._position += CHUNK_FRAMES
        return result


@brief_kernel
def _remember(ring: NDArray[np.float32], new: NDArray[np.float32], chunk: int) -> None:
    """Put a chunk's last frames in their place. NumPy would hand over the GIL for each ring."""
    rows, frames = ring.shape[0], ring.shape[1]
    width, kept = ring.size // (rows * frames), min(CHUNK_FRAMES, frames)
    for row in range(rows):
        target = ring.ravel()[(row * frames + chunk * kept % frames) * width :]
        source = new.ravel()[(row * new.shape[1] + CHUNK_FRAMES - kept) * width :]
        for at in range(min(kept * width, len(target), len(source))):
            target[at] = source[at]


class NeuralScorer:
    """Log-posteriors of the phones and the blank."""

    def __init__(self, session: Any) -> None:
        self._features = Features()
        self._listener = Listener(session)
        self._started = False

    def score(self, block: Samples, units: NDArray[np.int32]) -> Scores:
        self._features.hear(block)
        if self._features.only_background:
            # The network's memory already ends in this background, so it misses nothing.
            scores = np.tile(_SURE_BLANK, (CHUNK_FRAMES, 1))
        else:
            scores = self._listener.step(self._features)
        early_frames = 0 if self._started else DELAY_FRAMES
        self._started = True
        return scores[early_frames:]

    def flush(self, rest: Samples, units: NDArray[np.int32]) -> Scores:
        frames = -(-len(rest) // FRAME_SAMPLES)
        owed = frames + (DELAY_FRAMES if self._started else 0)
        blocks = np.zeros((-(-(frames + DELAY_FRAMES) // CHUNK_FRAMES), BLOCK_SAMPLES), np.float32)
        blocks.flat[: len(rest)] = rest
        return np.concatenate([self.score(block, units) for block in blocks])[:owed]


class NeuralModel:
    name = "neural"
    identity = "ctc " + " ".join(PHONES)
    sample_rate = log_mel.RATE
    frame_s = FRAME_SAMPLES / log_mel.RATE
    block_samples = BLOCK_SAMPLES
    lexicon: Mapping[str, Sequence[tuple[str, ...]]] | None = None
    topology = Topology(
        phones=PHONES,
        phone_units=np.arange(BLANK, dtype=np.int32)[:, None],
        stay_cost=np.zeros(BLANK + 1, np.float32),
        leave_cost=np.zeros(BLANK + 1, np.float32),
        blank=BLANK,
    )

    def __init__(self, path: Path = SHIPPED) -> None:
        _, arrays = load_archive(path, FILE_KIND, FILE_VERSION, ModelError)
        try:
            self._session = open_session(arrays.pop("network").tobytes())
        except Exception as cause:  # ONNX Runtime's errors have no narrower base.
            raise ModelError(f"{path}: damaged, or not a {FILE_KIND} ({cause})") from None

    def scorer(self) -> NeuralScorer:
        return NeuralScorer(self._session)
