"""A transcript as a network of phones in context: every pronunciation, with optional pauses."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from decoder.acoustic.interface import Position
from decoder.errors import EarmarkError
from decoder.spoken import readings
from wfst.lexicon import Lexicon

type Ways = list[tuple[int, ...]]

SILENCE, NOISE = "SIL", "+NSN+"
START, END = -1, -2  # The ends of a network, in its arcs
_MAX_PRONUNCIATIONS = 8
# A mark may hold spaces, as [door slams] does, and have punctuation around it.
_MARK = re.compile(r"(?<!\w)(\[[^][]+\]|<[^<>\s][^<>]*>|\+\+[^+]+\+\+)(?!\w)")
_SILENCE_MARKS = "<s>", "</s>", "<sil>", "[silence]"


@dataclass(frozen=True, eq=False)
class Network:
    """Every arc leads to a later phone, and arcs are sorted by their source."""

    contexts: NDArray[np.int32]  # [phone] -> position, left, phone, right
    words: NDArray[np.int32]  # [phone] -> place of its word in the transcript, or -1 in a pause
    arcs: NDArray[np.int32]  # [arc] -> source, target


def spoken_words(text: str, lexicon: Lexicon) -> list[str]:
    """Return a transcript's words as the lexicon spells them; a mark like [cough] is `NOISE`."""
    words: list[str] = []
    missing: list[str] = []
    for at, part in enumerate(_MARK.split(text)):
        if at % 2:
            words += [] if part.lower() in _SILENCE_MARKS else [NOISE]
            continue
        for token in part.split():
            known = (way for way in _spellings(token) if all(word in lexicon for word in way))
            if (way := next(known, None)) is None:
                missing.append(token)
            words += way or ()
    if missing:
        raise EarmarkError(f"not in the lexicon: {', '.join(map(repr, dict.fromkeys(missing)))}")
    return words


def _spellings(token: str) -> Iterator[tuple[str, ...]]:
    """Yield the words that a token may stand for, those nearest to what is written first."""
    # An accent may be a character of its own, in the transcript or in the lexicon.
    composed = unicodedata.normalize("NFC", token.lower())
    for text in composed, unicodedata.normalize("NFD", composed):
        yield (text,)
        yield (re.sub(r"^\W+|[.,;:!?\"”»]+$", "", text),)
        # `readings` drops accents along with punctuation, which can make another word.
        if any(letter.isalpha() and not letter.isascii() for letter in composed):
            marks = "".join(c for c in text if unicodedata.category(c)[0] == "P" and c not in "%&@")
            plain = text.strip(marks).replace("\u2019", "'")
            yield (text.strip(marks),)
            yield (plain,)
            yield tuple("".join(" " if c in marks and c != "'" else c for c in plain).split())
    yield from readings(token)


def phone_network(words: list[Ways], pause_count: int) -> Network:
    """Phones below `pause_count` have no context, and are silence, phone 0, to their neighbours."""
    contexts: list[tuple[int, int, int, int]] = []
    owners: list[int] = []
    arcs: list[tuple[int, int]] = []

    def neighbour(phone: int) -> int:
        return phone if phone >= pause_count else 0

    def add(context: tuple[int, int, int, int], word: int, sources: list[int]) -> int:
        arcs.extend((source, len(contexts)) for source in sources)
        is_pause = context[2] < pause_count
        contexts.append((0, 0, context[2], 0) if is_pause else context)
        owners.append(-1 if is_pause else word)
        return len(contexts) - 1

    # The phones that end the words so far, by the contexts on both sides of that boundary
    ends: dict[tuple[int, int], list[int]] = {}

    def allow_pause(before: list[int], following: list[int]) -> None:
        pause = add((0, 0, 0, 0), -1, before)
        for phone in following:
            ends.setdefault((0, phone), []).append(pause)

    words = [ways[:_MAX_PRONUNCIATIONS] for ways in words]
    firsts = [sorted({neighbour(way[0]) for way in ways}) for ways in words] + [[0]]
    ends.update(((0, phone), [START]) for phone in firsts[0])
    allow_pause([START], firsts[0])
    for place, ways in enumerate(words):
        entries, ends = ends, {}
        for way in ways:
            sources = {left: s for (left, to), s in entries.items() if to == neighbour(way[0])}
            for at, phone in enumerate(way):
                is_last = at == len(way) - 1
                position = Position((at == 0) * Position.BEGIN + is_last * Position.END)
                rights = sorted({0, *firsts[place + 1]}) if is_last else [neighbour(way[at + 1])]
                added = []
                for left, right in product(sources, rights):
                    added.append(add((position, left, phone, right), place, sources[left]))
                    if is_last:
                        ends.setdefault((neighbour(phone), right), []).append(added[-1])
                sources = {neighbour(phone): added}
        allow_pause(_before_silence(ends), firsts[place + 1])
    arcs.extend((source, END) for source in _before_silence(ends) if source != START)
    return Network(*(np.array(part, np.int32) for part in (contexts, owners, sorted(arcs))))


def _before_silence(ends: dict[tuple[int, int], list[int]]) -> list[int]:
    return [end for (_, right), phones in ends.items() if right == 0 for end in phones]
