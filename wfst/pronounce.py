"""Finding each word's phones: overrides, a model's own lexicon, English, and last a guess."""

import re
from collections.abc import Iterable

from decoder.spoken import readings

from .guesser import english_guesser
from .lexicon import PHONES, Lexicon, Phones, english, read_lexicon

__all__ = ["PHONES", "pronounce", "read_lexicon"]

MAX_GUESSED_LETTERS = 100
_SIBILANTS = {"S", "Z", "SH", "ZH", "CH", "JH"}
_VOICELESS = {"P", "T", "K", "F", "TH"}


def pronounce(
    words: Iterable[str], overrides: Lexicon, own_lexicon: Lexicon | None = None
) -> tuple[dict[str, tuple[Phones, ...]], set[str]]:
    """Return the words' pronunciations, and the words for which they are guesses.

    With `own_lexicon`, English serves only where it keeps to that lexicon's phones.
    A word that cannot be pronounced, such as one in another script, is left out.
    """
    own = dict(own_lexicon or {})
    for accented in [word for word in own if not word.isascii()]:
        # A grammar's words have lost their accents, so "schon" may also stand for "schön".
        plain = " ".join(readings(accented)[0])
        own[plain] = tuple(dict.fromkeys((*own.get(plain, ()), *own[accented])))
    allowed = {phone for ways in own.values() for way in ways for phone in way} or set(PHONES)
    found: dict[str, tuple[Phones, ...]] = {}
    unknown: list[str] = []

    def keep(word: str, ways: Iterable[Phones]) -> None:
        if usable := tuple(way for way in ways if way and allowed.issuperset(way)):
            found[word] = usable

    for word in dict.fromkeys(words):
        if given := overrides.get(word) or own.get(word):
            found[word] = tuple(map(tuple, given))
        elif ways := english().get(word):
            keep(word, ways)
        elif (stem := word.removesuffix("'s")) != word and (
            ways := overrides.get(stem) or own.get(stem) or english().get(stem)
        ):
            keep(word, map(_possessive, ways))
        elif re.fullmatch(rf"[a-z][a-z']{{0,{MAX_GUESSED_LETTERS - 1}}}", word):
            unknown.append(word)
    for word, way in zip(unknown, _guesses(unknown), strict=True):
        keep(word, [way])
    return found, found.keys() & unknown


def _possessive(phones: Phones) -> Phones:
    if phones[-1] in _SIBILANTS:
        return (*phones, "IH", "Z")
    return (*phones, "S" if phones[-1] in _VOICELESS else "Z")


def _guesses(words: list[str]) -> list[Phones]:
    """Guess words that have a vowel, and spell out those that have none."""
    sayable = [word for word in words if re.search("[aeiouy]", word)]
    guesses = dict(zip(sayable, english_guesser().guess(sayable), strict=True)) if sayable else {}
    return [guesses.get(word) or _spelled(word) for word in words]


def _spelled(word: str) -> Phones:
    # A letter's name is its last pronunciation: the first of "a" is the article.
    letters = word.removesuffix("'s").replace("'", "")
    phones = tuple(phone for letter in letters for phone in english()[letter][-1])
    return _possessive(phones) if word.endswith("'s") else phones
