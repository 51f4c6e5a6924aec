"""What the compiler and the search know of an acoustic model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

type Samples = NDArray[np.float32]
type Scores = NDArray[np.float32]

# CMUdict's, without stress
PHONES = (
    "AA", "AE", "AH", "AO", "AW", "AY", "B", "CH", "D", "DH", "EH", "ER", "EY", "F", "G", "HH",
    "IH", "IY", "JH", "K", "L", "M", "N", "NG", "OW", "OY", "P", "R", "S", "SH", "T", "TH", "UH",
    "UW", "V", "W", "Y", "Z", "ZH",
)  # fmt: skip


class Position(IntEnum):
    """Where a phone stands in its word."""

    INTERNAL = 0
    BEGIN = 1
    END = 2
    SINGLE = 3


@dataclass(frozen=True, eq=False)
class Triphones:
    """Context-dependent HMMs."""

    table: NDArray[np.int32]  # [position, left, phone, right] -> row of `units`
    units: NDArray[np.int32]  # [HMM, state] -> unit


@dataclass(frozen=True, eq=False)
class Topology:
    """How phones become units, the columns of a score matrix.

    A phone is a left-to-right chain of units, each with a self-loop. CTC is the case of one
    unit a phone, with a blank that may come before any of them.
    """

    phones: tuple[str, ...]
    phone_units: NDArray[np.int32]  # [phone, state] -> context-independent unit
    stay_cost: NDArray[np.float32]  # [unit] -> -ln P(self-loop)
    leave_cost: NDArray[np.float32]  # [unit] -> -ln P(moving on)
    blank: int | None = None  # CTC's blank unit
    pauses: tuple[int, ...] = ()  # An HMM's phones for silence (first) and for noises
    triphones: Callable[[], Triphones] | None = None  # Called only when compiling
    nonwords: tuple[tuple[int, ...], ...] = ()  # Unit chains that model unknown words

    @property
    def unit_count(self) -> int:
        return len(self.stay_cost)


class Scorer(Protocol):
    """One stream's acoustic state, of a fixed size."""

    def score(self, block: Samples, units: NDArray[np.int32]) -> Scores:
        """Take exactly `block_samples` finite samples, full scale 1, and return the next frames.

        The result has shape (frames, unit_count) and is in nats, up to a constant per frame.
        Only the columns in `units` need be filled. Frame n of the stream covers the time from
        n * frame_s; look-ahead makes frames come late, never out of order.
        """

    def flush(self, rest: Samples, units: NDArray[np.int32]) -> Scores:
        """Take the last samples, fewer than a block, and return every frame still owed."""


class AcousticModel(Protocol):
    """Read-only, and shared by any number of streams and threads."""

    name: str  # As given to --model
    identity: str  # Equal for models that can share a compiled graph
    sample_rate: int
    frame_s: float
    block_samples: int  # Fixed blocks are what makes results independent of chunking
    topology: Topology
    # The model's own pronunciations; None where it uses Earmark's English ones.
    lexicon: Mapping[str, Sequence[tuple[str, ...]]] | None

    def scorer(self) -> Scorer: ...
