"""From a path's labels to its phrases, with negations, corrections and repeats applied."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

from .graph import Piece
from .labels import ALTERNATIVES, NEGATIONS, SLIGHT_WORDS, Label, Mark, Role
from .number_words import CARDINALS
from .slots import outputs_of

# How far a negation reaches over stray talk or silence.
NEGATION_REACH_S = 2.2
# A pause this long makes "no" an interjection, as a comma does.
_COMMA_S = 0.25
# Nothing before a question negates it: "never mind, can I get a latte".
_QUESTIONS = frozenset({"can", "could", "how", "may", "what", "what's", "would"})
# Neither "no" nor "not" can negate a command that begins with one of these.
_NOT_AFTER_NO = _QUESTIONS | {"i", "i'd", "i'll", "i'm", "let's"}


class Step(NamedTuple):
    """One label on a path through the graph, from speech or from text."""

    piece: Piece
    label: Label
    start: float
    end: float
    written: str | None = None  # A typed word as it was typed
    link: int = -1  # In the search's history


@dataclass(slots=True)
class Phrase:
    """A landmark: a slot, or a run of the words between slots."""

    words: list[Step] = field(default_factory=list)
    source: str | None = None  # A slot's piece
    name: str | None = None
    collect: bool = False
    tag: tuple[Any] | None = None  # The value, where it is fixed by a tag
    closed_by: int | None = None  # The link of a slot's closing bracket
    amends: bool = False  # Said as a correction, with no slot of its own
    added: bool = False  # Brought in by "with" or "and"

    @property
    def spoken(self) -> list[str]:
        return [str(step.label) for step in self.words]

    @property
    def written(self) -> str:
        words = (step.label if step.written is None else step.written for step in self.words)
        return " ".join(map(str, filter(None, words)))

    @property
    def is_run(self) -> bool:
        return self.source is None and self.tag is None


@dataclass(slots=True)
class _Cue:
    negation: bool
    words: list[Step] = field(default_factory=list)

    def reaches(self, step: Step) -> bool:
        return bool(self.words) and step.start - self.words[-1].end <= NEGATION_REACH_S

    def is_no(self) -> bool:
        return self.words[0].label == "no" and all(word.label != "need" for word in self.words)

    def stands_apart(self, following: Step) -> bool:
        """Tell "no, the lamp" and "no, sugar" from "no sugar"."""
        if len(self.words) > 1:
            return self.words[1].label != "any"
        return following.start - self.words[0].end >= _COMMA_S


@dataclass(slots=True)
class Said:
    """What one command's words amount to."""

    phrases: list[Phrase] = field(default_factory=list)
    forms: Sequence[int] | None = None  # None while the command is unfinished
    denied: set[str] = field(default_factory=set)  # Slots that were negated
    refused: set[str] = field(default_factory=set)  # Lists whose value was, with no slot for it
    negated: bool = False  # The command itself was
    after_no: bool = False  # It began with "no", and may correct the command before it
    after_or: bool = False  # It began with "or", and shares the last command's negation
    wake: bool = False
    split_number: bool = False  # "Twenty five" was read as "twenty, five"
    restated: Phrase | None = None  # The collected slot after one that was just corrected


def trailing_negation(steps: Sequence[Step]) -> list[Step]:
    """Return a negation that ends a command, since it is meant for whatever comes next."""
    spoken = [s for s in steps if isinstance(s.label, str) and s.piece.role != Role.FILLER]
    if spoken and spoken[-1].piece.role in (Role.CUE, Role.DICTATION):
        return spoken[-1:] if spoken[-1].label in NEGATIONS else []
    return []


def gather(steps: Sequence[Step], negation_before: Sequence[Step] = ()) -> Said:
    """Group a command's steps into phrases."""
    said = Said()
    cue = _Cue(True, list(negation_before)) if negation_before else None
    slot: Phrase | None = None
    in_aside = repeating = False
    for step in steps:
        match step.label:
            case str() if step.piece.role == Role.FILLER:
                pass
            case str() if step.piece.role == Role.CUE:
                if cue:
                    cue.words.append(step)
                said.after_or |= step.label in ALTERNATIVES and not said.phrases
            case str() if step.piece.role == Role.WAKE:
                said.wake = True
                _add_word(said, step)
            case str(word):
                if cue and not said.phrases and not (slot and slot.words):
                    _open_with(said, cue, step)
                    cue = None
                if slot:
                    slot.words.append(step)
                    continue
                if cue and word in SLIGHT_WORDS:
                    cue.words.append(step)
                elif cue:
                    said.negated |= cue.negation and cue.reaches(step)
                    cue = None
                _add_word(said, step)
            case (Mark.NEGATION | Mark.CORRECTION as kind,):
                # "No, sorry" corrects, but "no, don't" still negates.
                cue = _Cue(kind == Mark.NEGATION)
            case (Mark.CALL, source, name, collect):
                slot = Phrase(source=source, name=name, collect=collect)
                in_aside = step.piece.role == Role.CUE
            case (Mark.REPEAT,):
                repeating = True
            case (Mark.RETURN,) if slot:
                slot.closed_by = step.link
                again, repeating = repeating, False
                if slot.words and not (again and all(p.name != slot.name for p in said.phrases)):
                    _add_slot(said, slot, cue, in_aside)
                    cue = None
                slot = None
            case (Mark.TAG, name, value, collect):
                said.phrases.append(Phrase(name=name, collect=collect, tag=(value,)))
            case (Mark.FORMS, *forms):
                said.forms = forms
    return said


def _add_word(said: Said, step: Step) -> None:
    if not (said.phrases and said.phrases[-1].is_run):
        said.phrases.append(Phrase())
    said.phrases[-1].words.append(step)


def _open_with(said: Said, cue: _Cue, first_word: Step) -> None:
    if cue.negation and cue.reaches(first_word):
        said.after_no = cue.is_no()
        interjection = cue.stands_apart(first_word) or first_word.label in _NOT_AFTER_NO
        unfit = [word.label for word in cue.words] == ["not"] and first_word.label in _NOT_AFTER_NO
        asks = first_word.label in _QUESTIONS
        said.negated = not (asks or unfit or (said.after_no and interjection))


def _add_slot(said: Said, slot: Phrase, cue: _Cue | None, in_aside: bool) -> None:
    """Add a slot, or let it replace or cancel the one that it speaks of."""
    phrases = said.phrases
    slot.added = bool(phrases) and phrases[-1].spoken[-1:] in (["with"], ["and"])
    if cue and not cue.reaches(slot.words[0]):
        cue = None
    if cue and slot.words[0].piece.role == Role.DICTATION:
        slot.words[:0] = [word for word in cue.words if word.piece.role == Role.CUE]
        cue = None
    if in_aside:
        _read_as_earlier(slot, phrases)
    same = [p for p in phrases if (p.source == slot.source if in_aside else p.name == slot.name)]
    earlier = same[-1] if same and (slot.name or in_aside) else None
    restated, said.restated = said.restated, None
    if restated and restated.name != slot.name:
        restated = None
    if cue and cue.negation and not _corrects(cue, slot, earlier):
        # "Warm white instead of white" takes nothing back.
        if earlier and set(slot.spoken) <= set(earlier.spoken) and cue.words[0].label != "instead":
            phrases.remove(earlier)
            said.denied.add(earlier.name or "")
        elif not earlier:
            said.denied.add(slot.name or "")
            said.refused.add(slot.source or "")
            # Without its exception, "cancel all except Monday's" would do too much.
            said.negated |= cue.words[0].label == "except"
        return
    earlier = restated or earlier
    if earlier and (cue or in_aside or restated or not slot.collect):
        said.split_number |= not (cue or restated) and _continues_number(slot, earlier)
        slot.name, slot.collect, slot.added = earlier.name, earlier.collect, earlier.added
        # Its place keeps collected items in step with one another.
        phrases[place := phrases.index(earlier)] = slot
        # In "two pears, no, three plums" the fruit is replaced too.
        if slot.collect:
            said.restated = next((p for p in phrases[place + 1 :] if p.source and p.collect), None)
    else:
        slot.amends = in_aside
        phrases.append(slot)


def _continues_number(slot: Phrase, earlier: Phrase) -> bool:
    if not earlier.words:
        return False
    said_again = slot.spoken[: len(earlier.words)] == earlier.spoken
    paused = slot.words[0].start - earlier.words[-1].end >= _COMMA_S
    return earlier.spoken[-1] in CARDINALS and not (said_again or paused)


def _read_as_earlier(slot: Phrase, phrases: Sequence[Phrase]) -> None:
    """An aside is heard through any list, so give "six, no, seven" to the one that read "six"."""
    # A number out of bounds is a correction too, and must not leave the old value standing.
    for reads, phrase in product((outputs_of, _hears), reversed(phrases)):
        if phrase.source and reads(piece := phrase.words[-1].piece, slot.spoken):
            slot.source = phrase.source
            slot.words = [word._replace(piece=piece) for word in slot.words]
            return


def _hears(piece: Piece, words: Sequence[str]) -> bool:
    if piece.values is None or list(words) == ["one"]:  # "Sorry, one moment"
        return False
    return any(moves.final < math.inf for moves in piece.moves_after(words))


def _corrects(cue: _Cue, slot: Phrase, earlier: Phrase | None) -> bool:
    """Tell "small, no, large" from "with milk, no cream"."""
    if earlier and [word.label for word in cue.words[:2]] == ["and", "no"]:
        return [*cue.words, *slot.words][2].start - cue.words[1].end >= _COMMA_S
    if not (earlier and cue.is_no()):
        return False
    if cue.stands_apart(slot.words[0]):
        return True
    denies = set(slot.spoken) <= set(earlier.spoken)
    first = slot.words[0]
    # "No three" corrects a count, where "no plums" denies an item.
    is_item = earlier.collect and first.piece.role == Role.VALUES and first.label not in CARDINALS
    return not (denies or is_item or slot.added or (earlier.added and len(slot.words) == 1))
