"""Written forms to the words that people say. Grammars and typed text both pass through here."""

import re
import unicodedata
from functools import lru_cache

from .number_words import (
    LARGEST,
    MONTHS,
    Words,
    cardinal,
    digit_by_digit,
    ordinal,
    spell_decimal,
    spell_number,
    trailing_pair,
)

__all__ = ["readings", "spell_number"]

MAX_READINGS = 16
_LONGEST_WITH_CHOICES = 100
_LONGEST_INITIALISM = 5
_LONGEST_NUMBER = len(str(LARGEST))

_ABBREVIATIONS = {
    "dr": "doctor|drive", "st": "street|saint", "mr": "mister", "mrs": "missus",
    "jr": "junior", "sr": "senior", "ave": "avenue", "rd": "road", "blvd": "boulevard",
    "mt": "mount", "vs": "versus", "etc": "et cetera", "dept": "department", "apt": "apartment",
    "ok": "okay", "oz": "ounce|ounces", "kg": "kilogram|kilograms", "km": "kilometer|kilometers",
    "prof": "professor",
}  # fmt: skip
# A negation typed without its apostrophe must still negate.
_NEGATED = "do", "does", "did", "ca", "could", "wo", "would", "should", "must"
_ABBREVIATIONS |= {f"{stem}nt": f"{stem}n't" for stem in _NEGATED}
_SYMBOLS = {
    "%": "percent", "&": "and", "+": "plus", "@": "at", "°": "degrees|degree", "=": "equals",
    "#": "number|",
}  # fmt: skip
_CURRENCIES = {"$": "dollar", "£": "pound", "€": "euro"}
_FRACTIONS = {
    "1/2": "a half|one half|half",
    "1/4": "a quarter|one quarter",
    "3/4": "three quarters",
}
# Latin letters that Unicode does not take apart, and typographers' punctuation.
_PLAIN = str.maketrans(
    dict.fromkeys("\u2018\u2019\u02bc`\u00b4", "'")
    | {"\u2212": "-", "\u2044": "/", "\u00ad": "", "™": "", "ß": "ss", "\u0131": "i"}
    | {"½": " 1/2", "¼": " 1/4", "¾": " 3/4"}
    | dict(zip("øØłŁđĐðÐ", "oOlLdDdD", strict=True))
    | {"æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "þ": "th", "Þ": "Th"}
)
_ACCENTS = re.compile(r"(?<=[A-Za-z])[\u0300-\u036f]+")
_WHOLE = r"(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)"
# Vowel signs of other scripts are not \w, so the blocks that hold them are added.
_LETTERS = r"(?:[^\W0-9_]|[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0980-\u0eff])+"
_PIECE = re.compile(
    rf"""(?P<date>[0-9]{{4}}-(?:0[1-9]|1[0-2])-[0-3][0-9](?![0-9]))
    | (?P<time>[0-2]?[0-9](?::|\.(?=..(?i:[ap]\.?m)))[0-5][0-9](?![0-9]))
    | (?P<fraction>(?:{"|".join(_FRACTIONS)})(?![0-9/]))
    | (?P<ordinal>[0-9]{{1,9}})(?i:st|nd|rd|th)\b
    | (?P<decade>[0-9]{{0,2}}[1-9]0)'?s\b
    | (?P<money>[$£€]{_WHOLE}(?:\.[0-9]{{2}}(?![0-9]))?)
    | (?P<number>(?:(?<![\w-])-)?(?:{_WHOLE}(?:\.[0-9]+)?|(?<![\w.])\.[0-9]+))
    | (?P<dotted>[A-Za-z](?:\.[A-Za-z])+\b)
    | (?P<prefixed>(?<![\w-])[A-Za-z]{{1,2}}-[A-Za-z]+(?![\w'-]))
    | (?P<possessive>(?<=[0-9])'s\b)
    | (?P<word>{_LETTERS}(?:'{_LETTERS})*)
    | (?P<symbol>[{"".join(_SYMBOLS)}]|(?<=\w)\.(?=\w))""",
    re.VERBOSE,
)


def readings(token: str) -> tuple[Words, ...]:
    """Return the ways to say one written token, likeliest first. Punctuation gives `((),)`."""
    if token.isascii() and token.isalpha() and (token.islower() or token.istitle()):
        word = token.lower()
        if word not in _ABBREVIATIONS:
            return ((word,),)
    return _readings_by_piece(token)


@lru_cache(maxsize=4096)
def _readings_by_piece(token: str) -> tuple[Words, ...]:
    text = re.sub(r"(?<=[0-9])(?=[½¼¾])", " and", token).translate(_PLAIN)
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    most = MAX_READINGS if len(token) <= _LONGEST_WITH_CHOICES else 1
    ranked: list[tuple[int, Words]] = [(0, ())]
    for piece in _PIECE.finditer(unicodedata.normalize("NFC", text)):
        kind = str(piece.lastgroup)
        if kind == "possessive":
            ranked = [(rank, (*way[:-1], way[-1] + "'s")) for rank, way in ranked]
            continue
        ways = list(dict.fromkeys(_READERS[kind](piece[kind])))
        longer = [(rank + n, head + way) for rank, head in ranked for n, way in enumerate(ways)]
        ranked = sorted(longer, key=lambda entry: entry[0])[:most]
    return tuple(dict.fromkeys(way for _, way in ranked))


def _choices(text: str) -> list[Words]:
    return [tuple(choice.split()) for choice in text.split("|")]


def _word(text: str) -> list[Words]:
    """The word itself is always among the readings, so that letter case never stops a match."""
    word = text.lower()
    if word in _ABBREVIATIONS:
        return [*_choices(_ABBREVIATIONS[word]), (word,)]
    if match := re.fullmatch(rf"([A-Z]{{2,{_LONGEST_INITIALISM}}})('?s|'S)?", text):
        *letters, last = list(match[1].lower())
        return [(word,), (*letters, last + ("'s" if match[2] else ""))]
    if re.fullmatch(r"(?:[A-Z][a-z]{2,}){2,}", text):
        return [(word,), tuple(part.lower() for part in re.findall(r"[A-Z][a-z]+", text))]
    return [(word,)]


def _prefixed(text: str) -> list[Words]:
    """Words such as "e-mail" and "Wi-Fi" are also written solid."""
    head, tail = text.split("-")
    return [*(a + b for a in _word(head) for b in _word(tail)), ((head + tail).lower(),)]


def _dotted(text: str) -> list[Words]:
    letters = tuple(text.lower().split("."))
    return [letters, ("".join(letters),)]


def _number(text: str) -> list[Words]:
    if text.startswith("-"):
        return [(sign, *way) for way in _number(text[1:]) for sign in ("minus", "negative")]
    digits, _, decimals = text.replace(",", "").partition(".")
    singly = [digit_by_digit(digits, zero) for zero in ("zero", "oh")]
    if len(digits) > _LONGEST_NUMBER:
        return [way + (("point", *digit_by_digit(decimals)) if decimals else ()) for way in singly]
    number = int(digits or 0)
    if decimals:
        return list(spell_decimal(number, decimals))
    if "," in text or len(digits) == 1:
        return list(spell_number(number))
    if digits.startswith("0"):
        doubled = [("double", "oh", *digit_by_digit(digits[2:], "oh"))]
        return [*singly, *(doubled if digits.startswith("00") else []), cardinal(number)]
    in_pairs = 100 < number < 10_000 and number % 1000
    paired = [cardinal(number // 100) + trailing_pair(number % 100)] if in_pairs else []
    return [*spell_number(number), *paired, *singly]


def _time(text: str) -> list[Words]:
    hour, minute = map(int, re.split("[:.]", text))
    padded = [trailing_pair(hour) + trailing_pair(minute)] if hour and text[0] == "0" else []
    if minute:
        return [*padded, cardinal(hour) + trailing_pair(minute)]
    endings = "o'clock|" if 0 < hour <= 12 else "hundred|o'clock"
    return [*padded, *(cardinal(hour) + ending for ending in _choices(endings))]


def _date(text: str) -> list[Words]:
    year, month, day = text.split("-")
    return [(MONTHS[int(month) - 1], *ordinal(cardinal(int(day))), *way) for way in _number(year)]


def _money(text: str) -> list[Words]:
    units, _, cents = text[1:].partition(".")
    name = _CURRENCIES[text[0]] + ("" if units == "1" else "s")
    change = cardinal(int(cents)) if cents.strip("0") else ()
    return [(*way, name, *change) for way in _number(units)]


def _decade(text: str) -> list[Words]:
    century, decade = divmod(int(text), 100)
    name = cardinal(decade)[0].replace("ty", "tie") + "s"
    return [(*(cardinal(century) if century else ()), name)]


_READERS = {
    "date": _date,
    "time": _time,
    "fraction": lambda text: _choices(_FRACTIONS[text]),
    "ordinal": lambda text: [ordinal(way) for way in spell_number(int(text))],
    "decade": _decade,
    "money": _money,
    "number": _number,
    "dotted": _dotted,
    "prefixed": _prefixed,
    "word": _word,
    "symbol": lambda text: _choices(_SYMBOLS.get(text, "|dot")),
}
