"""The background rival: the best free phone path, against which every frame is scored."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from .acoustic.interface import Scores, Topology
from .jit import kernel
from .labels import GAPS
from .settings import Calibration, Settings

# How long a pause must be to set a command apart from other talk.
EDGE_S = 0.3
# A frame is skipped when every phone is this far below the blank or the silence, in nats.
_SURELY_BLANK = 4.0
# A negation reaches over words at this multiple of the stray cost.
_BRIDGE_FACTOR = 1.0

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
_STATE = np.dtype(
    [(name, "f4") for name in Calibration.__dataclass_fields__]
    + [("order", "f4"), ("blank", "i4"), ("quiet", "i4"), ("cursor", "i4")]
    + [("pure", "?"), ("strict", "?")],
    align=True,
)


class Background:
    """Turns one stream's scores into log-likelihood ratios (Wang, eq. 4 and 5)."""

    def __init__(
        self, topology: Topology, frame_s: float, calibration: Calibration, settings: Settings
    ) -> None:
        pauses = topology.phone_units[list(topology.pauses)]
        self._chains = np.ascontiguousarray(topology.phone_units, np.int32)
        self._entry_cost = np.full(len(self._chains), calibration.phone_cost, np.float32)
        self._entry_cost[list(topology.pauses[:1])] = 0
        if topology.blank is not None:
            pauses = np.array([[topology.blank]], np.int32)
            self._chains = np.concatenate([self._chains, pauses])
            self._entry_cost = np.append(self._entry_cost, np.float32(0))
        self._pauses = pauses.ravel().astype(np.int32)
        self._silent = np.isin(np.arange(topology.unit_count), pauses)
        self._sharing = None if topology.blank is None else _sharing(topology)
        self._stay_cost = np.asarray(topology.stay_cost, np.float32)
        self._move_cost = move_cost(topology, calibration)
        self._paths = np.zeros(self._chains.shape, np.float32)
        self._recent = np.zeros(round(EDGE_S / frame_s), np.float32)
        self._state = np.zeros(1, _STATE)
        for name in Calibration.__dataclass_fields__:
            self._state[name] = getattr(calibration, name)
        self._state["order"], self._state["strict"] = settings.order, settings.strict
        self._state["pure"] = settings.mode == "pure"
        self._state["blank"] = -1 if topology.blank is None else topology.blank
        self._state["quiet"] = len(self._recent)

    def compare(self, scores: Scores, units: NDArray[np.int32]) -> tuple[Scores, NDArray[np.void]]:
        """Return ratios indexed by an arc's input label, and a FRAME record for each frame."""
        if self._sharing is not None:
            scores = np.log(np.exp(scores) @ self._sharing + np.float32(1e-12))
        ratios = np.empty((len(scores), 1 + scores.shape[1] + len(GAPS)), np.float32)
        frames = np.empty(len(scores), FRAME)
        _compare(
            scores, units, self._chains, self._entry_cost, self._stay_cost, self._move_cost,
            self._pauses, self._silent, self._paths, self._recent, self._state, ratios, frames,
        )  # fmt: skip
        return ratios, frames


@cache
def _sharing(topology: Topology) -> NDArray[np.float32]:
    """Return the matrix by which a CTC network's phones lend probability to those like them."""
    units = dict(zip(topology.phones, topology.phone_units[:, 0].tolist(), strict=True))
    sharing = np.zeros((topology.unit_count, topology.unit_count), np.float32)
    for group in _ALIKE:
        alike = [units[phone] for phone in group.split() if phone in units]
        sharing[np.ix_(alike, alike)] = _LENT
    np.fill_diagonal(sharing, 1)
    return sharing


def move_cost(topology: Topology, calibration: Calibration) -> NDArray[np.float32]:
    """Return each unit's cost per visit. Its self-loop's cost is charged to every frame."""
    return (calibration.scale * (topology.leave_cost - topology.stay_cost)).astype(np.float32)


def background_units(topology: Topology) -> NDArray[np.int32]:
    blank = [] if topology.blank is None else [topology.blank]
    return np.append(topology.phone_units, blank).astype(np.int32)


@kernel
def _compare(
    scores: Scores,
    units: NDArray[np.int32],
    chains: NDArray[np.int32],
    entry_cost: NDArray[np.float32],
    stay_cost: NDArray[np.float32],
    move_cost: NDArray[np.float32],
    pauses: NDArray[np.int32],
    silent: NDArray[np.bool_],
    paths: NDArray[np.float32],
    recent: NDArray[np.float32],
    states: NDArray[np.void],
    ratios: Scores,
    frames: NDArray[np.void],
) -> None:
    state = states[0]
    last = chains.shape[1] - 1
    gaps = 1 + scores.shape[1]
    for frame in range(len(scores)):
        heard, row, scale = scores[frame], ratios[frame, 1:gaps], state.scale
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
        talk = min(-scores[frame, state.blank], state.worst_frame) if state.blank >= 0 else -pause

        state.quiet = 0 if talk > state.speech_level else min(state.quiet + 1, 2**30)
        stray = -min(talk, state.stray_cost)
        ratios[frame, gaps] = -np.inf if state.strict else stray
        broken = state.strict or state.quiet >= len(recent)
        ratios[frame, gaps + 1] = -np.inf if broken else _BRIDGE_FACTOR * stray
        ratios[frame, gaps + 2] = stray

        lead = np.float32(0)
        for earlier in recent:
            lead += earlier
        recent[state.cursor] = talk
        state.cursor = (state.cursor + 1) % len(recent)
        record = frames[frame]
        record.pause, record.talk, record.lead, record.quiet = pause, talk, lead, state.quiet
        record.blank = loudest < -_SURELY_BLANK
