"""The labels on a graph's arcs. A label is a word, or a mark: a tuple that starts with its kind."""

from enum import StrEnum
from typing import Any

type Label = str | tuple[Any, ...]


class Mark(StrEnum):
    EMPTY = "empty"  # Label 0 of every piece
    CALL = "call"  # (piece, slot, collect): a slot's opening bracket
    RETURN = "return"  # Its closing bracket, added by the search
    VISIT = "visit"  # (piece,): a call that fills nothing
    TAG = "tag"  # (slot, value, collect)
    FORMS = "forms"  # The command ends, as one of these forms, likeliest first
    NEGATION = "negation"
    CORRECTION = "correction"
    REPEAT = "repeat"
    HESITATION = "hesitation"
    STRAY = "stray"  # One frame, or one word, of talk between landmarks
    BRIDGE = "bridge"  # The same between a negation and its command; a pause ends it
    GARBAGE = "garbage"  # The same where the grammar asks for it
    PASSED = "passed"  # The end of garbage
    # A list that was copied into the top piece's search graph.
    OPEN = "open"  # (piece, slot, collect): in place of the call
    INLINED = "inlined"  # (piece, word)
    CLOSE = "close"  # In place of the return
    SWAPPED = "swapped"  # (piece,): the way to the call, for when the list has been replaced


class Role(StrEnum):
    """What a piece's words are."""

    COMMAND = "command"
    VALUES = "values"
    TYPED = "typed"
    DICTATION = "dictation"
    FILLER = "filler"
    CUE = "cue"
    WAKE = "wake"


EMPTY: Label = (Mark.EMPTY,)
RETURN: Label = (Mark.RETURN,)

# Marks that consume sound. Their score columns follow the acoustic model's, in this order.
GAPS = (Mark.STRAY, Mark.BRIDGE, Mark.GARBAGE)
# Marks that strict mode closes.
SPONTANEOUS = (
    *(Mark.NEGATION, Mark.CORRECTION, Mark.REPEAT),
    *(Mark.HESITATION, Mark.STRAY, Mark.BRIDGE),
)

# Pieces that every grammar has. No list can be given such a name.
TOP = "<top>"
FILLER = "<filler>"
ASIDE = "<aside>"
REFUSAL = "<refusal>"
VETO = "<veto>"
WAKE = "<wake>"

# Too slight, and too often swallowed, to be tested alone.
SLIGHT_WORDS = frozenset(
    {"a", "an", "and", "any", "at", "for", "i", "i'd", "in", "is", "it", "me", "my", "of", "some"}
    | {"the", "to", "with", "you"}
)
NEGATIONS = ("no", "not", "without", "never", "don't", "do not")
JOINTS = ("and", "but")
# These carry a negation on: "no cream or sugar".
ALTERNATIVES = ("or", "nor")


def word_of(label: Label) -> str | None:
    """Return what is spoken on a label's arc."""
    return label if isinstance(label, str) else label[2] if label[0] == Mark.INLINED else None


def is_mark(label: Label, *kinds: Mark) -> bool:
    return not isinstance(label, str) and label[0] in kinds
