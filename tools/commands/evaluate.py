"""`earmark evaluate`: accuracy, false commands, latency and CPU on labelled recordings."""

import json
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from decoder.errors import EarmarkError

from . import batches, options

if TYPE_CHECKING:
    from ..evaluation.trials import Condition
    from ..manifest import Row
    from ..recognizer import Recognizer
    from ..recording import Record

DEFAULT_SNRS_DB = (6.0, 9.0, 12.0, 15.0, 18.0, 21.0, 24.0)


def add_arguments(parser: ArgumentParser) -> None:
    options.add_grammar(parser)
    parser.add_argument(
        "manifests",
        metavar="MANIFEST",
        type=Path,
        nargs="+",
        help="labelled rows as JSON Lines, or a folder of recordings that hold no command",
    )
    parser.add_argument("--json", action="store_true", help="print the figures as one JSON object")
    parser.add_argument("--plot", metavar="FILE", type=Path, help="plot against SNR: SVG, PNG, PDF")
    parser.add_argument(
        "--worst", metavar="N", type=_count, default=3, help="errors to list (default 3)"
    )
    parser.add_argument(
        "--graph-error",
        action=BooleanOptionalAction,
        help="measure word graphs' error and density (default: with an ARPA grammar)",
    )
    group = parser.add_argument_group("conditions")
    group.add_argument("--noise", metavar="FILE", type=Path, help="also measure with this noise")
    group.add_argument(
        "--snr",
        metavar="DB",
        type=_decibels,
        nargs="+",
        action="extend",
        help="levels for --noise (default 6, 9, ... 24)",
    )
    group.add_argument("--seed", type=_count, default=0, help="chooses the stretches of noise")
    group.add_argument("--telephone", action="store_true", help="hear all through 8 kHz mu-law")
    options.add_settings(parser)
    batches.add_arguments(parser)


def run(args: Namespace) -> int:
    from ..evaluation.plot import check_plot
    from ..evaluation.report import report_lines
    from ..evaluation.scoring import score

    if args.plot:
        check_plot(args.plot)
    conditions, rows = _conditions(args), list(_rows(args.manifests))
    recognizer = _recognizer(args, speech=any(row.audio for row in rows))
    records = _records(args, recognizer, conditions, rows)
    heard = [(row, r) for row, r in zip(rows, records, strict=True) if "error" not in r]
    if not heard:
        raise EarmarkError("none of the recordings could be read")
    results = [
        {"condition": condition.name, "snr_db": condition.snr_db, "telephone": condition.telephone}
        | score([(row, record["trials"][index]) for row, record in heard], args.worst)
        for index, condition in enumerate(conditions)
    ]
    if recognizer.transcribes:  # An N-gram knows no commands, so it cannot give a false one
        for figures in results:
            figures.update(false_accept_rate=None, false_commands_per_hour=None)
    failures = [record for record in records if "error" in record]
    if args.json:
        print(json.dumps({"conditions": results, "unreadable": failures}))
    else:
        print(*report_lines(results), sep="\n")
        if failures:
            print(f"\nLeft out, because they could not be read: {len(failures)}")
    if args.plot:
        _plot(results, args)
    return 1 if failures else 0


def _conditions(args: Namespace) -> tuple[Condition, ...]:
    from ..evaluation.trials import Condition, Noise

    if args.snr and not args.noise:
        raise EarmarkError("--snr needs --noise FILE")
    noise = Noise(args.noise) if args.noise else None
    levels = dict.fromkeys(args.snr or DEFAULT_SNRS_DB) if noise else {}
    return tuple(Condition(snr, noise, args.telephone, args.seed) for snr in (None, *levels))


def _rows(paths: Sequence[Path]) -> Iterator[Row]:
    from ..manifest import Row, read_manifest

    for path in paths:
        if path.is_dir():
            yield from (Row(str(path), file) for file in batches.audio_files(path))
        else:
            yield from read_manifest(path)


def _recognizer(args: Namespace, speech: bool) -> Recognizer:
    recognizer = options.recognizer(args, speech=speech, word_graphs=bool(args.graph_error))
    if args.graph_error is None and recognizer.transcribes:
        recognizer = options.recognizer(args, speech=speech, word_graphs=True)
    options.report_guesses(recognizer)
    return recognizer


def _records(
    args: Namespace, recognizer: Recognizer, conditions: tuple[Condition, ...], rows: Sequence[Row]
) -> list[Record]:
    """Decode the rows that have audio, and parse the others' text."""
    from dataclasses import asdict

    from ..evaluation.trials import Trials
    from ..jobs import Item, Job

    context = options.context(args)
    task = Trials(conditions, context, graph_error=recognizer.settings.word_graphs)
    job = Job(recognizer, task)
    items = [
        Item(str(row.audio), row.audio, row.text if task.graph_error else None)
        for row in rows
        if row.audio
    ]
    if items and not args.scheduler:
        job.warm_up()  # Loading must not count as CPU for the first recording
    decoded = iter(list(batches.run(args, job, items)) if items else ())

    def parsed(row: Row) -> Record:
        readings = recognizer.parse(row.text or "", context=context)
        return {"trials": [{"utterances": list(map(asdict, readings))}] * len(conditions)}

    return [next(decoded) if row.audio else parsed(row) for row in rows]


def _plot(results: Sequence[Record], args: Namespace) -> None:
    from ..evaluation.plot import plot_against_snr

    measures = {
        "command_accuracy": "Commands right, %",
        "word_error_rate": "Word errors, %",
        "false_accept_rate": "Other speech accepted, %",
    }
    key = next(key for key in measures if results[0][key] is not None)
    curve = {figures["snr_db"]: 100 * figures[key] for figures in results}
    plot_against_snr({Path(args.grammar).name: curve}, measures[key], args.plot)


def _count(text: str) -> int:
    return 0 if text == "0" else options.positive_integer(text)


def _decibels(text: str) -> float:
    try:
        if -100 <= (level := float(text)) <= 200:
            return level
    except ValueError:
        pass
    raise ArgumentTypeError(f"expected decibels from -100 to 200, got {text!r}")
