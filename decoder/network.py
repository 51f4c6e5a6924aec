"""Links a graph's pieces into the flat arrays that the kernel searches."""

from bisect import bisect_right
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from . import kernel
from .acoustic.interface import Topology
from .background import background_units
from .errors import GraphError
from .graph import ARC, Graph, Piece
from .labels import GAPS, RETURN, SLIGHT_WORDS, TOP, Label, Mark, Role
from .records import LABEL, STATE
from .settings import calibration_for

type Description = tuple[int, int, int, int, bool, bool]  # A LABEL record

MAX_STATES = 2**29  # A return state must fit its place in a token's stack

_WORD_KINDS = {
    Role.DICTATION: kernel.DICTATED,
    Role.FILLER: kernel.CUE,
    Role.CUE: kernel.CUE,
}
_MARK_KINDS = {
    Mark.CALL: kernel.CALL,
    Mark.OPEN: kernel.CALL,
    Mark.CLOSE: kernel.CLOSE,
    Mark.VISIT: kernel.VISIT,
    Mark.FORMS: kernel.FORMS,
    Mark.PASSED: kernel.CUE,
    Mark.TAG: kernel.NOTE,
    Mark.NEGATION: kernel.DENY,
    Mark.CORRECTION: kernel.NOTE,
    Mark.REPEAT: kernel.AGAIN,
}


class Network:
    """Read-only, and shared by all the streams of a recogniser."""

    def __init__(self, graph: Graph, topology: Topology) -> None:
        self.graph = graph
        self._calibration = calibration_for(topology)
        self._pieces = list(graph.pieces.values())
        automata = [piece.search for piece in self._pieces if piece.search]
        state_at = [0, *accumulate(len(automaton.final) for automaton in automata)]
        arc_at = [0, *accumulate(len(automaton.arcs) for automaton in automata)]
        self._label_at = [0, *accumulate(len(piece.labels) for piece in self._pieces)]
        if state_at[-1] >= MAX_STATES:
            raise GraphError(f"the graph has more than {MAX_STATES:,} states")
        self._starts = {
            name: offset + automaton.start
            for name, offset, automaton in zip(graph.pieces, state_at, automata, strict=False)
        }
        self.start_state = self._starts[TOP]

        self.arcs = np.empty(arc_at[-1], ARC)
        self.states = np.empty(state_at[-1] + 1, STATE)
        self.states[-1] = (arc_at[-1], arc_at[-1], np.inf)
        for number, (_, first, arcs, final) in enumerate(automata):
            placed = self.arcs[arc_at[number] : arc_at[number + 1]]
            placed.view(np.int32)[:] = arcs.view(np.int32)
            placed["output"] += self._label_at[number]
            placed["target"] += state_at[number]
            silent = np.append(0, np.cumsum(arcs["input"] == 0, dtype=np.int32))[first]
            states = self.states[state_at[number] : state_at[number + 1]]
            states["first"] = first[:-1] + arc_at[number]
            states["emitting"] = states["first"] + np.diff(silent)
            states["final"] = final
        self._index_units(topology)

        self.marks: dict[int, tuple] = {}
        self._slot_numbers: dict[str, int] = {}
        self.labels = np.zeros(self._label_at[-1], LABEL)
        self.default_costs: NDArray[np.float32] = np.zeros(len(self.labels), np.float32)
        for piece, offset in zip(self._pieces, self._label_at, strict=False):
            self._describe_labels(piece, offset)

    def label(self, number: int) -> tuple[Piece, Label]:
        """Return a link's label and the piece that it is in."""
        if number < 0:
            return self.graph.top, RETURN
        index = bisect_right(self._label_at, number) - 1
        piece = self._pieces[index]
        match label := piece.labels[number - self._label_at[index]]:
            case (Mark.INLINED, name, word):
                return self.graph.pieces[name], word
            case (Mark.OPEN, *slot):
                return piece, (Mark.CALL, *slot)
        return piece, label

    def _index_units(self, topology: Topology) -> None:
        self.first_gap = 1 + topology.unit_count
        used = np.zeros(self.first_gap + len(GAPS), bool)
        if self.arcs["input"].max(initial=0) >= len(used):
            raise GraphError("the graph uses sounds that its acoustic model lacks")
        used[self.arcs["input"]] = True
        used[1 + background_units(topology)] = True
        self.units = np.flatnonzero(used[1 : self.first_gap]).astype(np.int32)
        # Which input labels can be the first sound of a word.
        self.sounds = np.arange(len(used)) < self.first_gap
        self.sounds[1 + topology.phone_units[list(topology.pauses)]] = False
        if topology.blank is not None:
            self.sounds[1 + topology.blank] = False

    def _describe_labels(self, piece: Piece, offset: int) -> None:
        labels = self.labels[offset : offset + len(piece.labels)]
        labels[:] = _describe_word(piece.role, "")
        for number, label in enumerate(piece.labels):
            if not isinstance(label, str):
                labels[number] = self._describe_mark(label, offset + number)
            elif label in SLIGHT_WORDS:
                labels[number] = _describe_word(piece.role, label)
        labels["sounds"] = piece.sounds or 0
        if piece.role in (Role.CUE, Role.FILLER):
            costs = self._calibration.cue_cost * (labels["sounds"] - 2).clip(0)
            self.default_costs[offset : offset + len(labels)] = costs
        elif piece.role == Role.DICTATION and self.graph.route == "detection":
            costs = self._calibration.dictated_phone_cost * labels["sounds"]
            self.default_costs[offset : offset + len(labels)] = costs

    def _describe_mark(self, mark: tuple, number: int) -> Description:
        if mark[0] == Mark.INLINED:
            return _describe_word(Role.VALUES, mark[2])
        self.marks[number] = mark
        if mark[0] in (Mark.OPEN, Mark.SWAPPED):
            swapped = bool(self.graph.pieces[mark[1]].options.get("swapped"))
            self.default_costs[number] = 0 if swapped == (mark[0] == Mark.SWAPPED) else np.inf
        kind = _MARK_KINDS.get(mark[0], kernel.PASS)
        callee = self._starts[mark[1]] if mark[0] in (Mark.CALL, Mark.VISIT) else -1
        bit = 0
        if kind == kernel.CALL and mark[2] is not None and not mark[3]:
            bit = 1 << self._slot_numbers.setdefault(mark[2], len(self._slot_numbers)) % 63
        dictates = mark[0] == Mark.CALL and self.graph.pieces[mark[1]].role == Role.DICTATION
        telling = kind in (kernel.CALL, kernel.NOTE, kernel.DENY, kernel.FORMS)
        return kind, callee, bit, 0, dictates, telling


def _describe_word(role: Role, word: str) -> Description:
    kind = _WORD_KINDS.get(role, kernel.SLIGHT if word in SLIGHT_WORDS else kernel.CONTENT)
    return kind, -1, 0, 0, False, role in (Role.VALUES, Role.TYPED) and word != "the"
