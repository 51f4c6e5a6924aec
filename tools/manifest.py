"""Manifests: JSON Lines, one recording or sentence a row, with its labels."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from decoder.errors import EarmarkError
from decoder.files import read_text


@dataclass(frozen=True, slots=True)
class Row:
    """A row with no `intent` should yield no command."""

    place: str  # FILE:LINE
    audio: Path | None  # With the manifest's folder in front; it may not exist
    text: str | None = None
    intent: str | None = None
    slots: dict[str, Any] = field(default_factory=dict)
    speaker: str | int | None = None
    word_times: list[list[Any]] = field(default_factory=list)  # [word, start, end], in seconds
    slot_times: dict[str, list[float]] = field(default_factory=dict)  # [start, end]


def _is_span(times: Any) -> bool:
    match times:
        case [int() | float() as start, int() | float() as end]:
            return 0 <= start <= end < math.inf
    return False


def _is_timed_word(item: Any) -> bool:
    return isinstance(item, list) and _is_span(item[1:]) and isinstance(item[0], str)


_FIELDS: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "audio": ("a path", lambda value: isinstance(value, str) and "\0" not in value),
    "text": ("a string", lambda value: isinstance(value, str)),
    "intent": ("a string", lambda value: isinstance(value, str)),
    "slots": ("an object", lambda value: isinstance(value, dict)),
    "speaker": ("a string or an integer", lambda value: isinstance(value, str | int)),
    "word_times": (
        "a list of [word, start, end]",
        lambda value: isinstance(value, list) and all(map(_is_timed_word, value)),
    ),
    "slot_times": (
        "an object of [start, end]",
        lambda value: isinstance(value, dict) and all(map(_is_span, value.values())),
    ),
}


def read_manifest(path: Path) -> list[Row]:
    """Read every row. Keys that Earmark does not know are ignored."""
    # Not `splitlines`: JSON strings may hold other line separators unescaped.
    lines = enumerate(read_text(path, EarmarkError).split("\n"), 1)
    rows = [_row(line, f"{path}:{number}", path.parent) for number, line in lines if line.strip()]
    if not rows:
        raise EarmarkError(f"{path}: the manifest has no rows")
    return rows


def _row(line: str, place: str, folder: Path) -> Row:
    record, cause = None, ""
    try:
        record = json.loads(line)
    except json.JSONDecodeError as error:
        cause = f" ({error.msg}: column {error.colno})" if line.lstrip().startswith("{") else ""
    except ValueError, RecursionError:
        pass
    if not isinstance(record, dict):
        example = '{"audio": "a.wav", "text": "stop"}'
        raise EarmarkError(f"{place}: expected one JSON object a line, like {example}{cause}")
    given = {name.strip().lower(): value for name, value in record.items()}
    known = {name: given[name] for name in _FIELDS if given.get(name) is not None}
    for name, value in known.items():
        expected, fits = _FIELDS[name]
        if not fits(value):
            raise EarmarkError(f"{place}: '{name}' must be {expected}")
    audio, intent = known.pop("audio", ""), known.pop("intent", "")
    if not audio and "text" not in known:
        raise EarmarkError(f"{place}: the row has neither 'audio' nor 'text'")
    path = folder / audio.replace("\\", "/") if audio else None
    return Row(place, path, intent=intent.strip() or None, **known)
