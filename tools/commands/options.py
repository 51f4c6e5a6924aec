"""Options that several commands share, and the recognizer that they describe."""

import json
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..recognizer import Recognizer

# Fields of `decoder.settings.Settings`, which owns their defaults and ranges.
SETTINGS = (
    "mode", "false_accept", "miss", "order", "timeout_s", "strict", "wake", "no_input_s", "depth",
    "time_limit_s", "nbest",
)  # fmt: skip
_GUESSES_SHOWN = 10


def add_grammar(parser: ArgumentParser) -> None:
    """Add GRAMMAR, --model and --list."""
    parser.add_argument(
        "grammar",
        metavar="GRAMMAR",
        help="a grammar file or folder, a compiled graph, or a sample domain such as 'coffee'",
    )
    add_model(parser)
    add_lists(parser)


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model", help="'neural' (the default), 'sphinx', or a folder made by `earmark train`"
    )


def add_lists(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--list",
        dest="lists",
        metavar="NAME=FILE",
        type=_pair,
        action="append",
        default=[],
        help="fill a list from a file: one value a line, YAML, JSON, or a compiled list",
    )


def add_raw_rate(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--sample-rate",
        metavar="HZ",
        type=positive_integer,
        default=16_000,
        help="of raw 16-bit mono, on standard input or in .raw and .pcm files (default 16000)",
    )


def add_nbest(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--nbest", metavar="N", type=positive_integer, help="add up to N alternatives"
    )


def add_meaning(parser: ArgumentParser) -> None:
    """Add the options that apply to text as well as to speech."""
    group = parser.add_argument_group("meaning")
    group.add_argument(
        "--strict",
        action="store_true",
        default=None,
        help="allow no stray words in or around a command, save the grammar's skip words",
    )
    group.add_argument("--wake", metavar="PHRASE", help="take a command only after this phrase")
    group.add_argument(
        "--depth",
        choices=("keywords", "structures", "full"),
        help="how far the island parser may go, in a categorial domain",
    )
    group.add_argument(
        "--time-limit",
        dest="time_limit_s",
        metavar="SECONDS",
        type=float,
        help="how long the island parser may take over one utterance",
    )
    group.add_argument(
        "--context",
        metavar="NAME=VALUE",
        type=_context_item,
        action="append",
        default=[],
        help="something that the application knows, such as area=kitchen",
    )


def add_settings(parser: ArgumentParser) -> None:
    """Add every option of the search, those of `add_meaning` among them."""
    add_meaning(parser)
    group = parser.add_argument_group("detection")
    group.add_argument(
        "--mode",
        choices=("detect", "classify"),
        help="test each phrase as it is spoken (the default), or explain all audio at the end",
    )
    group.add_argument(
        "--false-accept", metavar="P", type=float, help="tolerated rate of false commands"
    )
    group.add_argument("--miss", metavar="P", type=float, help="tolerated rate of missed phrases")
    group.add_argument(
        "--order", metavar="N", type=float, help="order of the mean over a phrase's rivals"
    )
    group.add_argument(
        "--timeout",
        dest="timeout_s",
        metavar="SECONDS",
        type=float,
        help="drop a phrase that stays undecided for this long",
    )
    group.add_argument(
        "--no-input",
        dest="no_input_s",
        metavar="SECONDS",
        type=float,
        help="report it when nobody speaks for this long",
    )


def lists(args: Namespace) -> dict[str, Path]:
    return {name: Path(file).expanduser() for name, file in args.lists}


def context(args: Namespace) -> dict[str, Any] | None:
    return dict(args.context) or None


def settings(args: Namespace) -> dict[str, Any]:
    """Return only the settings that were given."""
    return {name: value for name in SETTINGS if (value := getattr(args, name, None)) is not None}


def keywords(args: Namespace) -> dict[str, Any]:
    """Return `Recognizer`'s keyword arguments."""
    return {"model": args.model, "lists": lists(args), **settings(args)}


def recognizer(args: Namespace, **more_settings: Any) -> Recognizer:
    """Load or compile the grammar as the options say."""
    from ..recognizer import Recognizer

    return Recognizer(args.grammar, **keywords(args) | more_settings)


def report_guesses(recognizer: Recognizer) -> None:
    """Name the words whose pronunciations were guessed, on standard error."""
    if words := sorted(recognizer.guesses):
        rest = len(words) - _GUESSES_SHOWN
        shown = ", ".join(words[:_GUESSES_SHOWN]) + (f" and {rest:,} more" if rest > 0 else "")
        print(
            f"earmark: guessed how to say {shown}; `earmark check` shows how, "
            "and the grammar's `pronunciations` can correct it",
            file=sys.stderr,
        )


def positive_integer(text: str) -> int:
    """An argument type for counts."""
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"expected a whole number above 0, got {text!r}")
    return int(text)


def _pair(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not name or not value:
        raise ArgumentTypeError(f"expected a name, '=' and a value, got {text!r}")
    return name, value


def _context_item(text: str) -> tuple[str, Any]:
    name, value = _pair(text)
    try:
        return name, json.loads(value)
    except ValueError, RecursionError:
        return name, value
