"""Rebuild the neural model: `python -m build.neural --help`."""

import argparse
import hashlib
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
import torch
from rich.progress import track

from decoder.acoustic import neural
from decoder.errors import EarmarkError
from decoder.files import save_archive

from . import synthetic
from .augment import Sources
from .batches import Batch, load_batch, save_batch, typical_windows
from .corpus import prepare_part, transcribed_rows
from .export import export_encoder, export_model
from .measure import conditions, phone_error_rate
from .network import Encoder
from .sources import recordings, split_sources, utterances
from .train import Plan, train_head
from .tune import tune

TAPS = (2, 3, 4)
SYNTHETIC_TEXTS = 1000
_PART_SIZE = 100
_MEASURED_UTTERANCES = 150


def main(argv: Sequence[str] | None = None) -> None:
    options = _parser().parse_args(argv)
    work = options.work
    plan = Plan(options.batches, options.epochs, options.tuning_batches, seed=options.seed)
    if min(plan.batches - 1, plan.epochs, plan.tuning_batches, options.jobs) < 1:
        raise EarmarkError("need at least two batches, one epoch, one tuning batch and one job")
    if not options.output.parent.is_dir():
        raise EarmarkError(f"{options.output.parent}: no such folder")
    torch.set_num_threads(options.jobs)
    rows = transcribed_rows(options.speech)
    texts = (
        synthetic.texts(options.sentences, SYNTHETIC_TEXTS, plan.seed) if options.sentences else []
    )
    sounds = [path.name for path in recordings(options.noise) + recordings(options.rooms)]
    _claim(work, [[row.text for row in rows], texts, sounds, options.encoder, plan])

    _make(work / "speech", ".json", prepare_part, _parts(rows), options.jobs)
    _make(work / "synthetic", ".json", synthetic.speak_part, _parts(texts), options.jobs)
    training, held_out = _sources(work, options.noise, options.rooms)
    if not training.speech or not held_out.speech:
        raise EarmarkError(f"{options.speech}: need two speakers whose words fit their audio")

    encoder = Encoder.download(options.encoder, TAPS)
    typical = torch.from_numpy(typical_windows(replace(training, synthetic=[]), plan.seed))
    encoder.calibrate(typical)
    if not (work / "tuning.pt").exists():
        (work / "encoder.onnx").write_bytes(export_encoder(encoder))
        crowded = [number >= plan.batches * 2 // 3 for number in range(plan.batches)]
        tasks = [(work, options.noise, options.rooms, plan.seed, each) for each in crowded]
        _make(work / "batches", ".npz", _make_batch, tasks, options.jobs)

    def stored(number: int) -> Batch:
        return load_batch(work / "batches" / f"{number:04}.npz")

    head = train_head(plan, encoder.width * len(encoder.taps), stored, work / "head.pt")
    encoder = tune(plan, encoder, head, training, work / "tuning.pt")
    encoder.calibrate(typical)
    network = np.frombuffer(export_model(encoder, head.cpu()), np.uint8)
    save_archive(options.output, neural.FILE_KIND, neural.FILE_VERSION, {}, {"network": network})
    print(f"{options.output}: {options.output.stat().st_size / 1e6:.1f} MB")

    model = neural.NeuralModel(options.output)
    for name, trials in conditions(held_out, _MEASURED_UTTERANCES).items():
        print(f"phone errors of held-out speakers, {name}: {phone_error_rate(model, trials):.1%}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python -m build.neural",
        description="Train the neural acoustic model. Run it again to go on after a break.",
    )
    add = parser.add_argument
    add("speech", type=Path, help="a manifest with audio, text and speaker")
    add("--noise", type=Path, required=True, help="a folder of noises, named KIND[-NUMBER...]")
    add("--rooms", type=Path, required=True, help="a folder of room impulse responses")
    add("--sentences", type=Path, help="requests for synthetic voices to speak, one a line")
    add("--work", type=Path, required=True, help="a folder for what is made on the way")
    add("-o", "--output", type=Path, default=neural.SHIPPED, help="default: the shipped file")
    add("--encoder", default="openai/whisper-tiny", help="default: %(default)s")
    add(
        "--batches", type=int, default=Plan.batches, help="of 48 s and 3.6 MB; default: %(default)s"
    )
    add("--epochs", type=int, default=Plan.epochs, help="default: %(default)s")
    add("--tuning-batches", type=int, default=Plan.tuning_batches, help="default: %(default)s")
    add("--seed", type=int, default=Plan.seed, help="default: %(default)s")
    add("--jobs", type=int, default=1, help="cores to use; default: %(default)s")
    return parser


def _claim(work: Path, inputs: object) -> None:
    """Refuse to go on from files that other inputs made."""
    work.mkdir(parents=True, exist_ok=True)
    stamp, digest = work / "inputs.sha256", hashlib.sha256(repr(inputs).encode()).hexdigest()
    if stamp.exists() and stamp.read_text() != digest:
        raise EarmarkError(f"{work}: holds a run with other inputs or settings; name a new folder")
    stamp.write_text(digest)


def _parts[T](items: Sequence[T]) -> list[tuple[T, ...]]:
    return list(batched(items, _PART_SIZE, strict=False))


def _make[T](
    folder: Path, suffix: str, write: Callable[[Path, T], None], tasks: Sequence[T], jobs: int
) -> list[Path]:
    """Make a numbered file for each task, unless it is there already."""
    folder.mkdir(exist_ok=True)
    paths = [folder / f"{number:04}{suffix}" for number in range(len(tasks))]
    missing = {path: task for path, task in zip(paths, tasks, strict=True) if not path.exists()}
    if missing:
        with ProcessPoolExecutor(jobs) as pool:
            done = (pool.map if jobs > 1 else map)(write, missing, missing.values())
            for _ in track(done, folder.name, len(missing)):
                pass
    return paths


@cache
def _sources(work: Path, noise: Path, rooms: Path) -> tuple[Sources, Sources]:
    real, spoken = (utterances(sorted(work.glob(f"{n}/*.json"))) for n in ("speech", "synthetic"))
    return split_sources(real, spoken, noise, rooms)


@cache
def _encoder_session(work: Path) -> Any:
    return neural.open_session((work / "encoder.onnx").read_bytes())


def _make_batch(path: Path, task: tuple[Path, Path, Path, int, bool]) -> None:
    work, noise, rooms, seed, crowded = task
    rng = np.random.default_rng([seed, int(path.stem)])
    save_batch(path, _encoder_session(work), _sources(work, noise, rooms)[0], rng, crowded)


if __name__ == "__main__":
    try:
        main()
    except EarmarkError as error:
        sys.exit(f"error: {error}")
