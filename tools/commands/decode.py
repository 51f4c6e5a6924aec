"""`earmark decode`: from recordings to commands."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from decoder.errors import EarmarkError

from .. import display
from . import batches, options

if TYPE_CHECKING:
    from ..jobs import Item
    from ..recognizer import Recognizer
    from ..recording import Record


def add_arguments(parser: ArgumentParser) -> None:
    options.add_grammar(parser)
    parser.add_argument(
        "audio",
        metavar="AUDIO",
        nargs="+",
        help="a recording, a folder of them, a .jsonl manifest, or - for standard input",
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print one JSON object a recording")
    form.add_argument(
        "--events",
        action="store_true",
        help="print one recording's events as they are decided, one JSON object each",
    )
    options.add_raw_rate(parser)
    options.add_nbest(parser)
    parser.add_argument(
        "--word-graphs",
        dest="word_graph_folder",
        metavar="DIR",
        type=Path,
        help="write each recording's word graph here, as HTK SLF",
    )
    options.add_settings(parser)
    batches.add_arguments(parser)


def run(args: Namespace) -> int:
    items = list(_items(args.audio))
    stored = args.output or args.word_graph_folder or args.scheduler
    if args.events and (stored or len(items) > 1):
        raise EarmarkError("--events takes one recording, and no -o, --word-graphs or --scheduler")
    if args.output and "-" in args.audio:
        raise EarmarkError("standard input cannot be resumed; use --json and redirect the output")
    recognizer = options.recognizer(args, word_graphs=bool(args.word_graph_folder))
    options.report_guesses(recognizer)
    if args.events or (args.audio == ["-"] and not args.json and not stored):
        return _show_live(args, recognizer, items[0])
    return _show_batch(args, recognizer, items)


def _items(arguments: Sequence[str]) -> Iterator[Item]:
    from ..jobs import Item

    for argument in arguments:
        path = Path(argument)
        if argument == "-":
            yield Item(argument, argument)
        elif argument and path.is_dir():
            yield from (Item(str(file), file) for file in batches.audio_files(path))
        elif path.suffix.lower() in batches.MANIFEST_SUFFIXES:
            from ..manifest import read_manifest

            for row in read_manifest(path):
                if row.audio is None:
                    raise EarmarkError(f"{row.place}: the row has no 'audio'")
                yield Item(str(row.audio), row.audio)
        else:
            yield Item(argument, path)


def _show_live(args: Namespace, recognizer: Recognizer, item: Item) -> int:
    from ..audio import open_audio
    from ..recording import Recording, event_json

    with open_audio(item.source, name=item.name, raw_rate=args.sample_rate) as audio:
        for event in map(event_json, Recording(recognizer, audio, options.context(args)).events()):
            lines = [json.dumps(event)] if args.events else display.event_lines(event)
            print(*lines, sep="\n", flush=True)
    for warning in audio.warnings:
        print(f"earmark: {item.name}: {warning}", file=sys.stderr)
    return 0


def _show_batch(args: Namespace, recognizer: Recognizer, items: Sequence[Item]) -> int:
    from ..jobs import Decode, Job

    graphs = _WordGraphs(args.word_graph_folder) if args.word_graph_folder else None
    task = Decode(options.context(args), word_graph=bool(graphs))
    job = Job(recognizer, task, args.sample_rate)
    failed = 0
    records = batches.run(
        args,
        job,
        items,
        accept=graphs.claim if graphs else None,
        on_new=graphs.write if graphs else None,
        printing=not args.output,
    )
    with closing(records):
        for record in records:
            failed += "error" in record
            if args.json and not args.output:
                print(json.dumps(record), flush=True)
            elif not args.output and "error" not in record:
                print(*display.record_lines(record), sep="\n", flush=True)
    if args.output:
        print(f"{args.output}: {len(items) - failed} decoded, {failed} failed", file=sys.stderr)
    return 1 if failed else 0


class _WordGraphs:
    """A folder of graphs, each named after its recording, with a number where names would clash."""

    def __init__(self, folder: Path) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as cause:
            raise EarmarkError(f"{folder}: cannot make this folder: {cause.strerror}") from None
        self._folder = folder
        self._owners: dict[str, str] = {}

    def claim(self, record: Record) -> bool:
        """Keep a stored record's name from other recordings, and tell whether its graph is here."""
        path = Path(str(record.get("word_graph", "")))
        here = path.parent.resolve() == self._folder.resolve()
        return here and self._take(path.stem, record) and path.is_file()

    def write(self, index: int, record: Record) -> None:
        """Write a new record's graph, and put the file's name in its place."""
        if "word_graph" not in record:
            return
        from decoder.slf import write_slf

        name = "stdin" if record["file"] == "-" else Path(record["file"]).stem
        while not self._take(name, record):
            name += f"-{index + 1}"
        write_slf(record["word_graph"], path := self._folder / f"{name}.slf", record["file"])
        record["word_graph"] = str(path)

    def _take(self, name: str, record: Record) -> bool:
        recording: str = record["file"]
        return self._owners.setdefault(name.casefold(), recording) == recording
