"""What `decode` and `evaluate` share: the options of a batch, and running it."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from decoder.errors import EarmarkError

from ..progress import Progress
from . import options

if TYPE_CHECKING:
    from ..jobs import Item, Job
    from ..recording import Record

MANIFEST_SUFFIXES = (".jsonl", ".ndjson")
AUDIO_SUFFIXES = (
    ".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aiff", ".aif", ".aifc", ".au", ".caf",
    ".w64", ".rf64", ".sph", ".raw", ".pcm",
    # These cannot be read, and saying so is better than passing them over.
    ".m4a", ".aac", ".wma", ".webm", ".amr",
)  # fmt: skip


def add_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("batches")
    group.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        type=Path,
        help="write each recording's result here as JSON Lines, and resume from what it holds",
    )
    where = group.add_mutually_exclusive_group()
    where.add_argument(
        "-j",
        "--jobs",
        metavar="N",
        type=options.positive_integer,
        help="processes to use (default: all cores, for enough audio)",
    )
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def audio_files(folder: Path) -> list[Path]:
    """List a folder's recordings at any depth, in order of name, without hidden ones."""
    found = sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in AUDIO_SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not path.is_dir()
    )
    if not found:
        raise EarmarkError(f"{folder}: no audio files in this folder")
    return found


def run(
    args: Namespace,
    job: Job,
    items: Sequence[Item],
    *,
    accept: Callable[[Record], bool] | None = None,
    on_new: Callable[[int, Record], None] | None = None,
    printing: bool = False,
) -> Generator[Record]:
    """Yield each item's record, from the output file if it is there, and report failures.

    `accept` tells whether a stored record still counts. `on_new` gets each new record and its
    item's index before the record is stored. With `printing`, the progress bar makes way for the
    caller's line after each record.
    """
    from ..batch import run_batch
    from ..journal import Journal

    journal = Journal(args.output, job.fingerprint()) if args.output else None
    stored = journal.resume(items, accept) if journal else [None] * len(items)
    left = [item for item, record in zip(items, stored, strict=True) if record is None]
    done, progress = 0, Progress("Decoding", len(left))
    records = run_batch(
        job,
        left,
        workers=args.jobs,
        scheduler=args.scheduler,
        on_progress=lambda share: progress.update(done + share),
    )
    with progress, closing(records):
        for index, record in enumerate(stored):
            if record is None:
                record = next(records)
                if on_new:
                    on_new(index, record)
                if journal:
                    journal.add(record)
                done += 1
            notes = [f"{record['file']}: {warning}" for warning in record.get("warnings", ())]
            for note in [record["error"]] if "error" in record else notes:
                progress.hide()
                print(f"earmark: {note}", file=sys.stderr)
            if printing and sys.stdout.isatty():
                progress.hide()
            yield record
            progress.update(done)
