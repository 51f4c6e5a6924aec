"""A search for one sentence alone, through the real graph's own arcs and costs."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from decoder.acoustic.interface import Topology
from decoder.graph import Graph, Piece
from decoder.labels import FILLER, TOP, Mark, is_mark
from decoder.network import Network
from decoder.search import Search

from ..drawing.sentence import Visit
from .finishes import Finish, Finishes

_WIDE_BEAM = 200.0
_WORTH_WAITING = 3.0  # In nats
_MAX_TOKENS = 20_000
_FOREVER = 2**40
_TIMEOUTS = ("timeout_frames", "patience_frames", "broken_word_frames")


class Forced:
    """A watcher. It searches the same frames twice: with no test or timeout, and with timeouts."""

    def __init__(self, search: Search, topology: Topology, path: Visit) -> None:
        graph = search.network.graph
        pieces = {FILLER: graph.pieces[FILLER]}
        path = path.as_searched(graph)
        copied = (label[1] for label in path.labels if is_mark(label, Mark.OPEN, Mark.SWAPPED))
        pieces |= {name: graph.pieces[name] for name in copied}
        _restrict(graph, path, TOP, pieces)
        network = Network(replace(graph, pieces=pieces), topology)
        timed = np.array([search.rules])
        timed["start_state"] = network.start_state
        timed["reject_below"] = timed["word_floor"] = -np.inf
        # Nothing passes, so that one attempt never follows on from another.
        timed["accept_above"] = timed["strict_edge"] = np.inf
        timed["beam"] = timed["ngram_beam"] = _WIDE_BEAM
        timed["max_tokens"], timed["rivals"] = _MAX_TOKENS, 1
        untimed = timed.copy()
        for name in _TIMEOUTS:
            untimed[name] = _FOREVER
        self._searches = [Search(network, rules, search.frame_s) for rules in (untimed, timed)]
        self._finishes = [Finishes(each, search.rules) for each in self._searches]

    def __call__(self, ratios: NDArray[np.float32], frames: NDArray[np.void]) -> None:
        for search, finishes in zip(self._searches, self._finishes, strict=True):
            search.advance(ratios, frames)
            finishes(ratios, frames)

    def best(self) -> tuple[Finish | None, bool]:
        """Return the best finish, and whether only the lack of timeouts made it possible."""
        untimed, timed = (next(iter(each.ranked()), None) for each in self._finishes)
        # With no timeout, a missing word can stretch over seconds of noise to gain a little.
        if timed and not (untimed and untimed.score > timed.score + _WORTH_WAITING):
            return timed, False
        return untimed, True


def _restrict(graph: Graph, visit: Visit, name: str, pieces: dict[str, Piece]) -> None:
    """Add a piece that allows only this visit, and one for each visit that it makes."""
    piece = graph.pieces[visit.piece]
    assert piece.search
    automaton, _, position = visit.unroll(piece.search, piece.labels)
    outputs = automaton.arcs["output"]
    used = np.union1d(0, outputs[position < 0])
    outputs[:] = np.where(position < 0, np.searchsorted(used, outputs), len(used) + position)
    own = list(visit.labels)
    for place, inner in visit.inner.items():
        own[place] = (own[place][0], f"{name}{place}.", *own[place][2:])
        _restrict(graph, inner, own[place][1], pieces)
    labels = [*(piece.labels[number] for number in used.tolist()), *own]
    counts = {x: n for x, n in zip(piece.labels, piece.sounds, strict=False) if x in labels}
    sounds = [counts.get(label, 0) for label in labels]
    pieces[name] = replace(piece, labels=labels, search=automaton, sounds=sounds)
