"""Of two values with talk between them, the nearer was meant: "gate eleven, we are six".

The search prefers the farther one, because a pause follows it.
"""

from typing import NamedTuple

from .labels import SLIGHT_WORDS, Mark, Role, is_mark
from .search import Ending, Search

# The acoustic evidence of a value that was really said, in nats: in all, and for each phone.
_CLEAR, _CLEAR_PHONE = 5.0, 1.2
_SHORTEST_VALUE_S = 0.2


class _LastValue(NamedTuple):
    after: float  # The end of the last word before it that is not slight
    start: float
    end: float
    is_clear: bool


def without_overreaching(search: Search, endings: list[Ending]) -> list[Ending]:
    """Drop the best endings for as long as they pass over a clear value to reach their last."""
    for place, ending in enumerate(endings):
        if not _overreaches(search, ending, endings[place + 1 :]):
            return endings[place:]
    return endings


def _overreaches(search: Search, ending: Ending, others: list[Ending]) -> bool:
    far = _last_value(search, ending) if others else None
    if not far or far.start - far.after < _SHORTEST_VALUE_S:
        return False
    values = (_last_value(search, other) for other in others)
    return any(v and v.is_clear and far.after <= v.start < v.end <= far.start for v in values)


def _last_value(search: Search, ending: Ending) -> _LastValue | None:
    """Return the listed or typed value that ends a command, unless a cue brought it in."""
    steps = search.history(ending.link)[-1].steps
    opened = max((n for n, step in enumerate(steps) if is_mark(step.label, Mark.CALL)), default=0)
    before, words = (
        [step for step in part if isinstance(step.label, str) and step.piece.role != Role.FILLER]
        for part in (steps[:opened], steps[opened:])
    )
    before = [step for step in before if step.label not in SLIGHT_WORDS]
    if not (before and words) or before[-1].piece.role == Role.CUE:
        return None
    if any(word.piece.role not in (Role.VALUES, Role.TYPED) for word in words):
        return None
    first, last = search.links[steps[opened].link], search.links[words[-1].link]
    needed = max(_CLEAR, _CLEAR_PHONE * (last["sounds"] - first["sounds"]))
    is_clear = bool(last["heard"] - first["heard"] >= needed)
    return _LastValue(before[-1].end, words[0].start, words[-1].end, is_clear)
