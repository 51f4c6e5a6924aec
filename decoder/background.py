"""The background rival: the best free phone path, against which every frame is scored."""

from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .acoustic.interface import Scores, Topology
from .jit import brief_kernel
from .labels import GAPS
from .settings import Calibration, Settings

# How long a pause must be to set a command apart from other talk.
EDGE_S = 0.3
# A frame is skipped when every phone is this far below the blank or the silence, in nats.
_SURELY_BLANK = 4.0

# A network is surer than it should be between these, above all with accents that it never heard.
_ALIKE = (
    *("M N NG", "P T K", "B D G", "P B", "T D", "K G", "F V", "S Z", "TH DH", "SH ZH CH JH"),
    *("F TH S", "V DH B", "D DH", "T CH", "S SH", "IY IH EY Y", "IH EH AH", "EH AE"),
    *("AE AA AY AW", "AA AO AH", "AO OW OY", "OW UW UH AH", "L OW W", "ER R AH"),
)
_LENT = 0.03  # Of a phone's probability, to each that is like it

FRAME = np.dtype(
    [
        ("pause", "f4"),  # A pause's ratio against the background: 0 at best
        ("talk", "f4"),  # The evidence that this is speech: 0 at least
        ("lead", "f4"),  # The talk in the last EDGE_S before this frame
        ("quiet", "i4"),  # Frames since speech, this one included
        ("blank", "?"),  # No phone can be here
    ],
    align=True,
)
_CONSTANTS = "scale", "blank_cost", "doubt", "worst_frame", "speech_level", "stray_cost"
_STATE = np.dtype(
    [(name, "f4") for name in _CONSTANTS]
    + [("order", "f4"), ("pure", "?"), ("strict", "?")]
    + [("blank", "i4"), ("quiet", "i4"), ("cursor", "i4")],
    align=True,
)


class _PhoneLoop(NamedTuple):
    """What a model's streams share, in the order that `_compare` takes it."""

    chains: NDArray[np.int32]
    entry_cost: NDArray[np.float32]
    stay_cost: NDArray[np.float32]
    move_cost: NDArray[np.float32]
    pauses: NDArray[np.int32]
    silent: NDArray[np.bool_]
    lending: NDArray[np.int32]


class Background:
    """Turns one stream's scores into log-likelihood ratios (Wang, eq. 4 and 5)."""

    def __init__(
        self, topology: Topology, frame_s: float, calibration: Calibration, settings: Settings
    ) -> None:
        self._loop = _phone_loop(topology, calibration)
        self._paths = np.zeros(self._loop.chains.shape, np.float32)
        self._recent = np.zeros(round(EDGE_S / frame_s), np.float32)
        constants = (getattr(calibration, name) for name in _CONSTANTS)
        blank = -1 if topology.blank is None else topology.blank
        modes = settings.order, settings.mode == "pure", settings.strict
        self._state = np.array([(*constants, *modes, blank, len(self._recent), 0)], _STATE)

    def compare(self, scores: Scores, units: NDArray[np.int32]) -> tuple[Scores, NDArray[np.void]]:
        """Return ratios indexed by an arc's input label, and a FRAME record for each frame."""
        ratios = np.empty((len(scores), 1 + scores.shape[1] + len(GAPS)), np.float32)
        frames = np.empty(len(scores), FRAME)
        _compare(scores, units, *self._loop, self._paths, self._recent, self._state, ratios, frames)
        return ratios, frames


@lru_cache(8)
def _phone_loop(topology: Topology, calibration: Calibration) -> _PhoneLoop:
    pauses, chains = topology.phone_units[list(topology.pauses)], topology.phone_units
    entry_cost = np.full(len(chains), calibration.phone_cost)
    entry_cost[list(topology.pauses[:1])] = 0
    lending: list[tuple[int, int]] = []
    if topology.blank is not None:
        pauses = np.array([[topology.blank]], np.int32)
        chains, entry_cost = np.concatenate([chains, pauses]), np.append(entry_cost, 0)
        units = dict(zip(topology.phones, topology.phone_units[:, 0].tolist(), strict=True))
        groups = ([units[phone] for phone in group.split() if phone in units] for group in _ALIKE)
        lending = sorted({pair for group in groups for pair in permutations(group, 2)})
    return _PhoneLoop(
        np.ascontiguousarray(chains, np.int32),
        entry_cost.astype(np.float32),
        np.asarray(topology.stay_cost, np.float32),
        move_cost(topology, calibration),
        pauses.ravel().astype(np.int32),
        np.isin(np.arange(topology.unit_count), pauses),
        np.array(lending, np.int32).reshape(-1, 2),
    )


def move_cost(topology: Topology, calibration: Calibration) -> NDArray[np.float32]:
    """Return each unit's cost per visit. Its self-loop's cost is charged to every frame."""
    return (calibration.scale * (topology.leave_cost - topology.stay_cost)).astype(np.float32)


def background_units(topology: Topology) -> NDArray[np.int32]:
    blank = [] if topology.blank is None else [topology.blank]
    return np.append(topology.phone_units, blank).astype(np.int32)


@brief_kernel
def _lend(scores: Scores, lending: NDArray[np.int32], shared: Scores) -> None:
    """Have each of a CTC network's phones lend probability to those like it, in one frame."""
    for unit in range(len(scores)):
        shared[0, unit] = shared[1, unit] = np.exp(scores[unit])
    for pair in range(len(lending)):
        shared[1, lending[pair, 0]] += np.float32(_LENT) * shared[0, lending[pair, 1]]
    for unit in range(len(scores)):
        shared[1, unit] = np.log(shared[1, unit] + np.float32(1e-12))


@brief_kernel
def _compare(
    scores: Scores,
    units: NDArray[np.int32],
    chains: NDArray[np.int32],
    entry_cost: NDArray[np.float32],
    stay_cost: NDArray[np.float32],
    move_cost: NDArray[np.float32],
    pauses: NDArray[np.int32],
    silent: NDArray[np.bool_],
    lending: NDArray[np.int32],
    paths: NDArray[np.float32],
    recent: NDArray[np.float32],
    states: NDArray[np.void],
    ratios: Scores,
    frames: NDArray[np.void],
) -> None:
    state = states[0]
    last = chains.shape[1] - 1
    gaps = 1 + scores.shape[1]
    shared = np.empty((2, scores.shape[1]), np.float32)
    for frame in range(len(scores)):
        heard, row, scale = scores[frame], ratios[frame, 1:gaps], state.scale
        if state.blank >= 0:
            _lend(heard, lending, shared)
            heard = shared[1]
        # Vector code over a whole row outruns picking the units in use.
        for column in range(len(row)):
            row[column] = scale * (heard[column] - stay_cost[column])
        if state.blank >= 0:
            row[state.blank] -= state.blank_cost

        ended = best = likeliest = np.float32(-1e30)
        for phone in range(len(chains)):
            ended = max(ended, paths[phone, last])
            if entry_cost[phone]:
                likeliest = max(likeliest, row[chains[phone, 0]])
        # Where many phones are alike the background gets their sum, or noise would match any word.
        spread = np.float32(0)
        if state.doubt:
            for phone in range(len(chains)):
                if entry_cost[phone]:
                    spread += np.exp(row[chains[phone, 0]] - likeliest)
            spread = state.doubt * np.log(spread)
        for phone in range(len(chains)):
            for step in range(last, -1, -1):
                unit = chains[phone, step]
                before = (
                    paths[phone, step - 1] if step else ended - max(entry_cost[phone] - spread, 0)
                )
                paths[phone, step] = max(paths[phone, step], before - move_cost[unit])
                paths[phone, step] += row[unit]
                best = max(best, paths[phone, step])
        for phone in range(len(chains)):
            for step in range(last + 1):
                paths[phone, step] -= best

        pause = np.float32(-1e30)
        for unit in pauses:
            pause = max(pause, row[unit])
        reference = best
        if state.pure:
            # The paper's own form: the only rival is the mean of the competitors (eq. 7).
            total = 1e-30
            for unit in units:
                total += np.exp(state.order * np.float64(row[unit] - best))
            reference = max(pause, np.float32(best + np.log(total / len(units)) / state.order))
        loudest = np.float32(-1e30)
        for unit in chains.flat:
            if not silent[unit]:
                loudest = max(loudest, row[unit] - reference)
        least = -state.worst_frame
        for column in range(len(row)):
            row[column] = max(row[column] - reference, least)
        # A network knows its blanks. An HMM's frames say little alone, so its path decides.
        pause = min(max(pause - best, -state.worst_frame), np.float32(0))
        talk = min(-heard[state.blank], state.worst_frame) if state.blank >= 0 else -pause

        state.quiet = 0 if talk > state.speech_level else min(state.quiet + 1, 2**30)
        stray = -min(talk, state.stray_cost)
        ratios[frame, gaps] = -np.inf if state.strict else stray
        broken = state.strict or state.quiet >= len(recent)
        ratios[frame, gaps + 1] = -np.inf if broken else stray
        ratios[frame, gaps + 2] = stray

        lead = np.float32(0)
        for earlier in recent:
            lead += earlier
        recent[state.cursor] = talk
        state.cursor = (state.cursor + 1) % len(recent)
        record = frames[frame]
        record.pause, record.talk, record.lead, record.quiet = pause, talk, lead, state.quiet
        record.blank = loudest < -_SURELY_BLANK
