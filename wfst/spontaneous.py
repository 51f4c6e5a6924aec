"""What G allows beyond the grammar: hesitations, stray talk, repeats, corrections, negations."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pynini

from decoder.graph import Automaton, Piece
from decoder.labels import (
    ALTERNATIVES,
    ASIDE,
    FILLER,
    JOINTS,
    NEGATIONS,
    REFUSAL,
    VETO,
    WAKE,
    Label,
    Mark,
    is_mark,
)

from . import tree
from .arrays import from_arrays
from .builder import END, START, Builder, Labels

HESITATIONS = ("um", "uh", "er", "erm", "ah", "hmm", "please", "you know", "i know")
CORRECTIONS = ("sorry", "i mean", "actually", "make that", "make it", "or rather", "wait")
_PLAIN_NEGATIONS = ("don't", "do not", "never")
# These negate a command even with words in between: "don't ever unlock the door".
FAR_NEGATIONS = (*_PLAIN_NEGATIONS, "shouldn't", "mustn't", "cannot", "no need to")
# These only negate a command that follows at once, for talk is full of them.
NEAR_NEGATIONS = (
    *("can't", "couldn't", "didn't", "doesn't", "won't", "wouldn't"),
    *("not going to", "won't be able to"),
)
_REFUSALS = ("and no", "except", "except for", "instead of", "i don't want", "i don't need")
# Before one value, these are asides.
_SEVERAL_REFUSALS = ("no", "not", "without", "with no", "but no", "but not")
_REFUSING = {"except", "instead", *NEGATIONS}
_ARTICLES = ("a", "an", "any", "my", "some", "the")
_PREPOSITIONS = ("at", "for", "in", "on", "to", "with")

# In nats. Each must outweigh what its shortest word can earn by chance.
_HESITATION_COST = 5.0
_INSIDE_SLOT_COST = 2.0  # More for a filler there, or "almond" would pass for "whole, um"
_SKIP_WORD_COST = 2.0
_JOINT_COST = 3.0
_BUT_COST = 2.0  # More for this joint, which can sound like "don't"
_ALTERNATIVE_COST = 1.0
_NEGATION_COST = 5.0
_PLAIN_NEGATION_COST = 3.0  # Straight before a command, where it is seldom chance
_CORRECTION_COST = 5.0
_REPEAT_COST = 5.0
_STRAY_COST = 4.0
_CUE_WORD_COST = 4.0


def _phrases(builder: Builder, phrases: Iterable[str], source: int, target: int) -> None:
    """Add phrases by arcs alone: no user wrote them, so a model may lack their words."""
    for phrase in phrases:
        state = source
        *words, last = phrase.split()
        for word in words:
            builder.arc(state, state := builder.state(), word)
        builder.arc(state, target, last)


def filler_fst(labels: Labels, skip_words: Iterable[tree.Node]) -> pynini.Fst:
    """What may come between any two words."""
    builder = Builder(labels)
    builder.arc(START, hesitation := builder.state(), (Mark.HESITATION,), _HESITATION_COST)
    _phrases(builder, HESITATIONS, hesitation, END)
    for phrase in skip_words:
        builder.add(phrase, START, END, _SKIP_WORD_COST)
    return builder.fst()


def veto_fst(labels: Labels) -> pynini.Fst:
    """A negation before a command, a word that joins it to the last, or both."""
    builder = Builder(labels)
    joining, joined, other, negation, plain = (builder.state() for _ in range(5))
    builder.arc(START, joining, (Mark.HESITATION,), _JOINT_COST)
    _phrases(builder, ("and", "and then", "then"), joining, END)
    builder.arc(joining, END, "but", _BUT_COST)
    _phrases(builder, JOINTS, joining, joined)
    builder.arc(START, other, (Mark.HESITATION,), _ALTERNATIVE_COST)
    _phrases(builder, ALTERNATIVES, other, END)
    for source, paid in (START, 0), (joined, _JOINT_COST):
        builder.arc(source, negation, (Mark.NEGATION,), _NEGATION_COST - paid)
        builder.arc(source, plain, (Mark.NEGATION,), _PLAIN_NEGATION_COST - paid)
    _phrases(builder, NEGATIONS + NEAR_NEGATIONS, negation, END)
    _phrases(builder, _PLAIN_NEGATIONS, plain, END)
    _phrases(builder, FAR_NEGATIONS, negation, bridge := builder.state())
    _phrases(builder, (f"i {phrase}" for phrase in _PLAIN_NEGATIONS), negation, bridge)
    builder.arc(bridge, bridge, (Mark.BRIDGE,))
    builder.arc(bridge, END, None)
    return builder.fst()


def aside_fst(labels: Labels, pieces: Iterable[str]) -> pynini.Fst:
    """A negation or correction beside a slot, with the value that it speaks of."""
    builder = Builder(labels)
    negation, negated, correction, cued = (builder.state() for _ in range(4))
    builder.arc(START, negation, (Mark.NEGATION,), _NEGATION_COST)
    _phrases(builder, NEGATIONS, negation, negated)
    _phrases(builder, ("but no", "but not", "but without"), negation, negated)
    builder.arc(negated, END, None)
    builder.arc(negated, cued, None)
    _phrases(builder, CORRECTIONS, negated, cued)
    builder.arc(START, correction, (Mark.CORRECTION,), _CORRECTION_COST)
    _phrases(builder, CORRECTIONS, correction, cued)
    _value(builder, _ARTICLES + _PREPOSITIONS, pieces, cued, END)
    return builder.fst()


def refusal_fst(labels: Labels, pieces: Sequence[str], top: Piece) -> pynini.Fst:
    """Values that are not wanted: "except milk", or several, as in "no milk or sugar".

    A negation that the grammar itself puts before a slot is left to the grammar.
    """
    builder, own = Builder(labels), _words_before_slots(top)
    negation, first, more, further, last, said = (builder.state() for _ in range(6))
    builder.arc(START, negation, (Mark.NEGATION,), _NEGATION_COST)
    for phrases, target in (_SEVERAL_REFUSALS, first), (_REFUSALS, last):
        unused = (each for each in phrases if own.isdisjoint(_REFUSING.intersection(each.split())))
        _phrases(builder, unused, negation, target)
    _value(builder, _ARTICLES, pieces, first, more)
    builder.arc(more, further, (Mark.NEGATION,))
    _phrases(builder, ALTERNATIVES, further, last)
    _value(builder, _ARTICLES, pieces, last, said)
    builder.arc(said, more, None)
    builder.arc(said, END, None)
    return builder.fst()


def _value(
    builder: Builder, before: Iterable[str], pieces: Iterable[str], source: int, target: int
) -> None:
    """Add the value of any list, after any of the words `before`."""
    for word in before:
        builder.arc(source, source, word, _CUE_WORD_COST)
    for piece in pieces:
        builder.arc(source, target, (Mark.CALL, piece, None, False))


def _words_before_slots(top: Piece) -> set[Label]:
    arcs, sources = top.words.arcs, top.words.sources()
    found = np.array([is_mark(label, Mark.CALL) for label in top.labels])[arcs["input"]]
    leading = np.zeros(len(top.words.final), bool)
    while not leading[sources[found]].all():
        leading[sources[found]] = True
        found = leading[arcs["target"]]
    return {top.labels[number] for number in np.unique(arcs["input"][found])}


class _Additions:
    """Arcs and states to add to a finished automaton."""

    def __init__(self, automaton: Automaton, labels: Labels) -> None:
        self._automaton, self._labels = automaton, labels
        arcs = automaton.arcs
        self._parts: list[tuple] = [
            (automaton.sources(), arcs["target"], arcs["input"], arcs["cost"])
        ]
        self._states = len(automaton.final)

    def states(self, count: int) -> np.ndarray:
        self._states += count
        return np.arange(self._states - count, self._states)

    def arcs(self, source: Any, target: Any, number: Any, cost: Any = 0.0) -> None:
        self._parts.append(np.broadcast_arrays(*map(np.atleast_1d, (source, target, number, cost))))

    def loops(self, states: np.ndarray, *mark: object) -> None:
        self.arcs(states, states, self._labels.number(mark))

    def fst(self, start: int) -> pynini.Fst:
        source, target, label, cost = map(np.concatenate, zip(*self._parts, strict=True))
        final = np.full(self._states, np.inf)
        final[: len(self._automaton.final)] = self._automaton.final
        return from_arrays(source, target, label, label, cost, final, start).connect()


def with_fillers(phrases: Automaton, labels: Labels) -> pynini.Fst:
    """Allow fillers between the words of a slot."""
    additions = _Additions(phrases, labels)
    inside = np.flatnonzero(np.diff(phrases.first) > 0)
    inside = inside[inside != phrases.start]
    additions.arcs(inside, inside, labels.number((Mark.VISIT, FILLER)), _INSIDE_SLOT_COST)
    return additions.fst(phrases.start)


def with_spontaneous_speech(
    commands: Automaton, labels: Labels, amendable: Mapping[str, bool]
) -> pynini.Fst:
    """Allow fillers anywhere, the rest beside slots, and a negation or wake phrase at the start.

    `amendable` says of each called piece whether its phrases can be repeated: dictation cannot.
    """
    arcs, sources = commands.arcs.copy(), commands.sources()
    additions = _Additions(commands._replace(arcs=arcs), labels)

    def labelled(chosen: Iterable[bool]) -> np.ndarray:
        return np.fromiter(chosen, bool)[arcs["input"]]

    calls = [label if is_mark(label, Mark.CALL) else None for label in labels.all]
    slots = labelled(bool(call and amendable[call[1]]) for call in calls)
    repeated = slots & labelled(bool(call and call[2] and not call[3]) for call in calls)
    ends = labelled(is_mark(label, Mark.FORMS) for label in labels.all)

    additions.loops(np.unique(sources), Mark.VISIT, FILLER)
    beside_slots = np.union1d(sources[slots], arcs["target"][slots])
    astray = additions.states(len(beside_slots))
    additions.arcs(beside_slots, astray, labels.number((Mark.STRAY,)), _STRAY_COST)
    additions.loops(astray, Mark.STRAY)
    additions.arcs(astray, beside_slots, 0)
    amending = np.union1d(beside_slots, sources[ends]) if slots.any() else beside_slots
    additions.loops(amending, Mark.VISIT, ASIDE)
    dictated = labelled(bool(call and not amendable[call[1]]) for call in calls)
    beside_dictation = np.union1d(sources[dictated], arcs["target"][dictated])
    additions.loops(np.setdiff1d(amending, beside_dictation), Mark.VISIT, REFUSAL)
    # Or "I don't want" would pass for a badly spoken "I want".
    additions.loops(np.setdiff1d(sources[~ends], amending), Mark.VISIT, VETO)
    # A repeat must follow at once, or any value in stray talk would replace the one that was meant.
    pairs = [arcs["target"][repeated], arcs["input"][repeated]]
    (after, call), pair = np.unique(pairs, axis=1, return_inverse=True)
    said, again = additions.states(len(after)), additions.states(len(after))
    arcs["target"][repeated] = said[pair]
    additions.arcs(said, after, 0)
    additions.arcs(said, again, labels.number((Mark.REPEAT,)), _REPEAT_COST)
    additions.loops(again, Mark.VISIT, FILLER)
    additions.arcs(again, said, call)

    # A fresh start, since talk before a command is the background's to judge.
    start, negated, woken = additions.states(3)
    opening = arcs[sources == commands.start]
    for state in (start, negated):
        additions.arcs(state, opening["target"], opening["input"], opening["cost"])
        additions.loops(state, Mark.VISIT, FILLER)
    additions.arcs(start, negated, labels.number((Mark.VISIT, VETO)))
    additions.arcs(start, woken, labels.number((Mark.VISIT, WAKE)))
    finals = np.flatnonzero(commands.final < np.inf)[:1]
    additions.arcs(np.full(len(finals), woken), finals, labels.number((Mark.FORMS,)))
    return additions.fst(int(start))
