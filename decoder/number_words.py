"""English names of numbers."""

type Words = tuple[str, ...]

ONES = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
    "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen",
    "nineteen",
)  # fmt: skip
TENS = {
    20: "twenty", 30: "thirty", 40: "forty", 50: "fifty", 60: "sixty", 70: "seventy",
    80: "eighty", 90: "ninety",
}  # fmt: skip
SCALES = {10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"}
CARDINALS = frozenset({*ONES, *TENS.values(), *SCALES.values()})
MONTHS = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september",
    "october", "november", "december",
)  # fmt: skip
LARGEST = 10**12 - 1
_ODD_ORDINALS = {
    "one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth",
    "nine": "ninth", "twelve": "twelfth",
}  # fmt: skip


def cardinal(number: int, joiner: Words = ()) -> Words:
    """Name a number from 0 to `LARGEST`, with `joiner` ("and") before its tens and ones."""
    if number < 20:
        return (ONES[number],)
    if number < 100:
        return (TENS[number - number % 10], *((ONES[number % 10],) if number % 10 else ()))
    scale = next(scale for scale in SCALES if scale <= number)
    count, rest = divmod(number, scale)
    tail = (*(joiner if rest < 100 else ()), *cardinal(rest, joiner)) if rest else ()
    return (*cardinal(count, joiner), SCALES[scale], *tail)


def ordinal(words: Words) -> Words:
    """Turn "twenty one" into "twenty first"."""
    *head, last = words
    regular = last[:-1] + "ieth" if last.endswith("y") else last + "th"
    return (*head, _ODD_ORDINALS.get(last, regular))


def digit_by_digit(digits: str, zero: str = "zero") -> Words:
    return tuple(zero if digit == "0" else ONES[int(digit)] for digit in digits)


def trailing_pair(number: int) -> Words:
    """Name the last two digits of a year, a room or a time: "oh five", "thirty", "hundred"."""
    if number == 0:
        return ("hundred",)
    return ("oh", ONES[number]) if number < 10 else cardinal(number)


def spell_number(number: int | float) -> tuple[Words, ...]:
    """Return the ways to say a quantity, likeliest first."""
    if number < 0:
        ways = spell_number(-number)
        return tuple((sign, *way) for sign in ("minus", "negative") for way in ways)
    whole = int(number)
    if number != whole:
        return spell_decimal(whole, f"{number:.9f}".rstrip("0").partition(".")[2] or "0")
    if whole > LARGEST:
        return (digit_by_digit(str(whole)),)
    joiners = ((), ("and",))
    found = [cardinal(whole, joiner) for joiner in joiners]
    found += [("a", *way[1:]) for way in found if way[0] == "one" and len(way) > 1]
    hundreds, rest = divmod(whole, 100)
    if 10 < hundreds < 100 and hundreds % 10:
        tails = [(*joiner, *cardinal(rest)) for joiner in joiners] if rest else [()]
        found += [(*cardinal(hundreds), "hundred", *tail) for tail in tails]
    return tuple(dict.fromkeys(found))


def spell_decimal(whole: int, decimals: str) -> tuple[Words, ...]:
    heads = [*spell_number(whole), *([(), ("nought",)] if whole == 0 else [])]
    tails = dict.fromkeys(digit_by_digit(decimals, zero) for zero in ("zero", "oh"))
    ways = [(*head, "point", *tail) for head in heads for tail in tails]
    if decimals == "5" and whole:
        ways.append((*heads[0], "and", "a", "half"))
    return tuple(ways)
