"""Pronouncing dictionaries: the shipped English one, and users' files in CMUdict's layout."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from decoder.acoustic.interface import PHONES
from decoder.errors import GrammarError
from decoder.files import load_archive, read_text, save_archive

type Phones = tuple[str, ...]
type Lexicon = Mapping[str, Sequence[Phones]]

DATA = Path(__file__).parent / "data"
ENGLISH_FILE = DATA / "lexicon.npz"
_HEADING = re.compile(r"(words?|spelling) (phone(me)?s|pronunciations?|transcription)", re.I)
_KIND, _VERSION = "lexicon", 1
_CODES = {phone: chr(ord("A") + index) for index, phone in enumerate(PHONES)}
_DECODED = {code: phone for phone, code in _CODES.items()}


class PackedLexicon(Mapping[str, tuple[Phones, ...]]):
    """Sorted lines of a word and its pronunciations, a character a phone, parsed on demand."""

    def __init__(self, path: Path) -> None:
        _, arrays = load_archive(path, _KIND, _VERSION, GrammarError)
        self._lines = arrays["lines"].tobytes().decode().split("\n")

    def __getitem__(self, word: str) -> tuple[Phones, ...]:
        key = word + " "
        line = self._lines[min(bisect_left(self._lines, key), len(self._lines) - 1)]
        if not line.startswith(key):
            raise KeyError(word)
        return tuple(tuple(map(_DECODED.__getitem__, codes)) for codes in line.split()[1:])

    def __iter__(self) -> Iterator[str]:
        return (line.partition(" ")[0] for line in self._lines)

    def __len__(self) -> int:
        return len(self._lines)


def pack_lexicon(lexicon: Lexicon, path: Path) -> None:
    lines = sorted(
        " ".join([word, *("".join(_CODES[phone] for phone in phones) for phones in ways)])
        for word, ways in lexicon.items()
    )
    packed = np.frombuffer("\n".join(lines).encode(), np.uint8)
    save_archive(path, _KIND, _VERSION, {}, {"lines": packed}, compress=True)


@cache
def english() -> Lexicon:
    return PackedLexicon(ENGLISH_FILE)


def read_lexicon(path: Path) -> dict[str, tuple[Phones, ...]]:
    """Read lines of a word and its phones, in any phone set. Words come back in lower case.

    A repeated word, or `word(2)`, adds a pronunciation. CMUdict's stress digits are dropped.
    """
    entries: list[tuple[str, Phones]] = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        entry = re.split(r"(?:^|\s)(?:#(?:\s|$)|;;;)", line, maxsplit=1)[0].strip()
        cells = [re.sub(r'^"(.*)"$', r"\1", cell) for cell in re.split(r" *\t\s*", entry)]
        fields = " ".join(cells).split()
        if not fields or (not entries and _HEADING.fullmatch(" ".join(fields))):
            continue
        word, *phones = fields
        legible = re.sub("[\u200c\u200d]", "", "".join(fields)).isprintable()  # Persian joiners
        if len(cells) > 2 and " " in cells[1]:
            raise GrammarError(f"{path}:{number}: a column follows the phones; remove it")
        if not phones or re.search("[,;]", word[1:]) or not legible:
            raise GrammarError(
                f"{path}:{number}: expected a word and its phones with spaces between,"
                f" found {line.strip()[:60]!r}"
            )
        if re.fullmatch(r"[0-9]*\.[0-9]+", phones[0]):
            raise GrammarError(f"{path}:{number}: a column of probabilities is not supported")
        entries.append((re.sub(r"(?<=.)\([0-9]+\)$", "", word).lower(), tuple(phones)))
    if not entries:
        raise GrammarError(f"{path}: holds no pronunciations")
    plain = {phone: phone.rstrip("012") for _, phones in entries for phone in phones}
    if set(plain.values()) <= set(PHONES):
        entries = [(word, tuple(plain[phone] for phone in phones)) for word, phones in entries]
    lexicon: dict[str, tuple[Phones, ...]] = {}
    for word, way in entries:
        lexicon[word] = tuple(dict.fromkeys((*lexicon.get(word, ()), way)))
    return lexicon
