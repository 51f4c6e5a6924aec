"""L, C and H: from a piece's word automaton to the graph that the search follows.

Each word and mark of G stays on an arc of its own, after the word's last sound. Those arcs are
the disambiguation symbols too, so every stage can be determinised and none moves them in time.
"""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pynini
from numpy.typing import NDArray

from decoder.acoustic.interface import Position, Topology, Triphones
from decoder.background import move_cost
from decoder.graph import Automaton
from decoder.labels import GAPS, Label, Mark, is_mark, word_of
from decoder.settings import calibration_for

from .arrays import from_arrays, to_arrays, to_fst
from .optimise import is_deterministic, optimised

type Pronunciations = Mapping[str, Sequence[Sequence[int]]]  # word -> phones, by number

_SILENCE_COST = 0.7
# Across a call the neighbouring phone is unknown: the likeliest few HMMs stand in.
_EDGE_HMMS = 2
# Triphones across words make LG ten times larger. Past this size, one HMM stands in at word edges.
_MAX_CROSS_WORD_STATES = 40_000


class Joint(IntEnum):
    """The input label of a word's or mark's arc: what it does to the phones on either side."""

    THROUGH = 1  # They are neighbours
    PAUSE = 2  # Each has silence for a neighbour
    EDGE = 3  # Each has an unknown neighbour, in another piece


class _Contexts(NamedTuple):
    """The numbers of C's special states, and whether a word's end keeps the state."""

    edge: int
    silence: int
    start: int
    across_words: bool


FIRST_SOUND = len(Joint) + 1  # Input labels from here on are phones, HMMs or units


def _joint(label: Label) -> Joint:
    if is_mark(label, Mark.CALL):
        return Joint.EDGE
    if word_of(label) or is_mark(label, Mark.EMPTY, Mark.TAG, Mark.OPEN, Mark.CLOSE):
        return Joint.THROUGH
    return Joint.PAUSE


def lexicon_fst(labels: Sequence[Label], words: Pronunciations, topology: Topology) -> pynini.Fst:
    """L. Input: phones by position, then a symbol for the label. Output: the label, plus 1."""
    phone_count = len(topology.phones)
    first_label = FIRST_SOUND + len(Position) * phone_count
    entries = [
        (number, phones)
        for number, word in enumerate(map(word_of, labels))
        for phones in (words.get(word, ()) if word else [()])
    ]
    numbers = np.array([number for number, _ in entries], int)
    lengths = np.array([len(phones) + 1 for _, phones in entries], int)
    symbols = np.array([phone for _, phones in entries for phone in (*phones, 0)], int)
    last = np.cumsum(lengths) - 1
    first = last - lengths + 1
    if topology.triphones:
        position = np.full(len(symbols), Position.INTERNAL)
        position[first], position[last[lengths > 1] - 1] = Position.BEGIN, Position.END
        position[first[lengths == 2]] = Position.SINGLE
        symbols += position * phone_count
    symbols += FIRST_SOUND
    symbols[last] = first_label + numbers
    # State 0 is between words, and state 1 follows a silence there.
    source, target = np.arange(len(symbols)) + 1, np.arange(len(symbols)) + 2
    source[first], target[last] = 0, 0
    output = np.zeros(len(symbols), int)
    output[first] = numbers + 1
    columns = np.stack([source, target, symbols, output, np.zeros(len(symbols))])
    if topology.pauses:
        after_silence = columns[:, first[lengths > 1]]
        after_silence[0] = 1
        silence = np.c_[[0, 1, FIRST_SOUND + topology.pauses[0], 0, _SILENCE_COST]]
        columns = np.hstack([columns, after_silence, silence])
    final = np.where(np.arange(len(symbols) + 2) == 0, 0, np.inf)
    source, target, symbols, output, cost = columns
    return from_arrays(source, target, symbols, output, cost, final)


def compose_lg(
    words: Automaton, labels: Sequence[Label], pronunciations: Pronunciations, topology: Topology
) -> pynini.Fst:
    """LG. Input: phones and joints. Output: labels, on the joints."""
    # Shifted by 1, an N-gram's back-off arcs are symbols, and cannot multiply.
    shifted = words.arcs["input"] + 1
    grammar = to_fst(words, shifted, shifted).arcsort()
    lexicon = lexicon_fst(labels, pronunciations, topology).arcsort("olabel")
    composed = pynini.compose(lexicon, grammar).project("input")
    result = to_arrays(optimised(composed, move_costs=is_deterministic(grammar)))
    label = result.arcs["input"] - (FIRST_SOUND + len(Position) * len(topology.phones))
    joints = np.array([_joint(each) for each in labels])[label.clip(0)]
    return to_fst(result, np.where(label < 0, result.arcs["input"], joints), label.clip(0))


def compose_clg(
    lg: pynini.Fst, topology: Topology, outside: Joint = Joint.EDGE
) -> tuple[pynini.Fst, NDArray[np.int32]]:
    """CLG. Input: HMMs and joints. Output: labels. Also returns each HMM's units.

    C is applied in two halves, the right one to the reversed graph, so that no phone is delayed.
    `outside` is what lies before and after the piece.
    """
    if topology.triphones is None:
        return lg, topology.phone_units
    triphones = topology.triphones()
    count = len(topology.phones)
    silence = topology.pauses[0]
    across = lg.num_states() <= _MAX_CROSS_WORD_STATES
    contexts = _Contexts(count, silence, count if outside == Joint.EDGE else silence, across)

    # The left half: input (left neighbour, position, phone), output (position, phone).
    phones = _sounds(lg)
    left, phone = (grid.ravel() for grid in np.meshgrid(np.arange(count + 1), phones))
    pairs = left * len(Position) * count + phone
    with_left = _compose(_context_fst(left, phone % count, pairs, phone, contexts), lg)

    # The right half: input HMMs, output what the left half made.
    pairs = _sounds(with_left)
    right, pair = (grid.ravel() for grid in np.meshgrid(np.arange(count + 1), pairs))
    left, position, phone = np.unravel_index(pair, (count + 1, len(Position), count))
    arc, hmm = _hmms(triphones, position, left, phone, right, contexts)
    half = _context_fst(right[arc], phone[arc], hmm, pair[arc], contexts)
    return pynini.reverse(_compose(half, pynini.reverse(with_left))), triphones.units


def compose_hclg(
    clg: pynini.Fst, hmm_units: NDArray[np.int32], labels: Sequence[Label], topology: Topology
) -> Automaton:
    """HCLG. Input: units, plus 1, or the gaps that follow them. Output: labels."""
    if topology.blank is None:
        clg = optimised(_compose(_chains_fst(_sounds(clg), hmm_units), clg), move_costs=False)
    else:
        arrays = to_arrays(clg)
        units = np.append(np.arange(FIRST_SOUND), FIRST_SOUND + hmm_units[:, 0])
        clg = to_fst(arrays, units[arrays.arcs["input"]])
    result = to_arrays(_compose(topology_fst(_sounds(clg), topology), clg).rmepsilon())
    gaps = np.zeros(len(labels), int)
    for column, gap in enumerate(GAPS, 1 + topology.unit_count):
        gaps[[is_mark(label, gap) for label in labels]] = column
    input, output = result.arcs["input"], result.arcs["output"]
    input = np.where(input < FIRST_SOUND, gaps[output], input - FIRST_SOUND + 1)
    return to_arrays(to_fst(result, input, np.where(input, 0, output)).arcsort())


def topology_fst(units: NDArray[np.int64], topology: Topology) -> pynini.Fst:
    """H's self-loops. Input: one unit a frame. Output: each unit once.

    For CTC, blanks may come before any unit, so that a word's label follows its last sound.
    """
    symbols, held = FIRST_SOUND + units, 2 + np.arange(len(units))
    cost = move_cost(topology, calibration_for(topology))[units]
    joints = np.array(list(Joint))
    arcs = [(0, held, symbols, symbols, cost), (held, held, symbols, 0, 0), (held, 0, 0, 0, 0)]
    arcs.append((0, 0, joints, joints, 0))
    if topology.blank is not None:
        arcs.append((np.arange(2), 1, FIRST_SOUND + topology.blank, 0, 0))
        arcs.append((1, held, symbols, symbols, cost))
    final = np.where(np.arange(2 + len(units)) == 0, 0, np.inf)
    return _fst(arcs, final)


def _sounds(fst: pynini.Fst) -> NDArray[np.int64]:
    inputs = np.flatnonzero(np.bincount(to_arrays(fst).arcs["input"]))
    return inputs[inputs >= FIRST_SOUND] - FIRST_SOUND


def _compose(left: pynini.Fst, right: pynini.Fst) -> pynini.Fst:
    return pynini.compose(left.arcsort("olabel"), right.arcsort())


def _fst(groups: Sequence[tuple], final: NDArray[np.float64], start: int = 0) -> pynini.Fst:
    """Build an FST from groups of (source, target, input, output, cost), each broadcast."""
    columns = zip(*(np.broadcast_arrays(*group) for group in groups), strict=True)
    source, target, input, output, cost = map(np.concatenate, columns)
    return from_arrays(source, target, input, output, cost, final, start)


def _context_fst(
    neighbour: NDArray, phone: NDArray, input: NDArray, output: NDArray, contexts: _Contexts
) -> pynini.Fst:
    """Half of C. Its state is the phone last passed, or `edge` where that is unknown."""
    edge, silence, start, across_words = contexts
    states = np.arange(edge + 1)
    through = states if across_words else edge
    arcs: list[tuple] = [(neighbour, phone, FIRST_SOUND + input, FIRST_SOUND + output, 0)]
    for joint, target in ((Joint.THROUGH, through), (Joint.PAUSE, silence), (Joint.EDGE, edge)):
        arcs.append((states, target, joint, joint, 0))
    return _fst(arcs, np.zeros(len(states)), start)


def _hmms(
    triphones: Triphones,
    position: NDArray,
    left: NDArray,
    phone: NDArray,
    right: NDArray,
    contexts: _Contexts,
) -> tuple[NDArray, NDArray]:
    """Return (index of a context, one of its HMMs) pairs; an unknown neighbour has several."""
    table, edge, silence = triphones.table, contexts.edge, contexts.silence
    known = (left < edge) & (right < edge)
    indices = [np.flatnonzero(known)]
    hmms = [table[position[known], left[known], phone[known], right[known]]]
    for index in np.flatnonzero(~known).tolist():
        sides = (left[index], right[index])
        by_sides = table[position[index], :, phone[index]]
        either = by_sides[tuple(slice(None) if side == edge else side for side in sides)]
        paused = by_sides[tuple(silence if side == edge else side for side in sides)]
        rows, counts = np.unique(either, return_counts=True)
        likeliest = rows[np.argsort(-counts, kind="stable")[:_EDGE_HMMS]]
        hmms.append(np.union1d(likeliest, paused) if contexts.across_words else likeliest[:1])
        indices.append(np.full(len(hmms[-1]), index))
    return np.concatenate(indices), np.concatenate(hmms)


def _chains_fst(hmms: NDArray[np.int64], hmm_units: NDArray[np.int32]) -> pynini.Fst:
    """H without its self-loops. Input: units. Output: HMMs."""
    length = hmm_units.shape[1]
    states = np.zeros((len(hmms), length + 1), int)
    states[:, 1:-1] = 1 + np.arange(len(hmms) * (length - 1)).reshape(len(hmms), length - 1)
    output = np.zeros((len(hmms), length), int)
    output[:, 0] = FIRST_SOUND + hmms
    chains = states[:, :-1], states[:, 1:], FIRST_SOUND + hmm_units[hmms], output
    joints = np.array(list(Joint))
    final = np.where(np.arange(1 + len(hmms) * (length - 1)) == 0, 0, np.inf)
    return _fst([(*(each.ravel() for each in chains), 0), (0, 0, joints, joints, 0)], final)
