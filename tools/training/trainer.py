"""The two passes of training, from a manifest to a model's folder."""

import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from decoder.acoustic import MODEL_FILE
from decoder.acoustic.filterbank import FRAME_S
from decoder.acoustic.frontend import STACKED
from decoder.acoustic.normalise import Normalisation, average_speech
from decoder.acoustic.trained import FILTERBANKS, STATES, TrainedModel, trained_front_end
from decoder.errors import EarmarkError

from ..manifest import read_manifest
from . import steps
from .corpus import Corpus
from .examples import Material, gather_examples
from .hmms import Hmms
from .nonwords import NONWORD_STATES, add_nonwords
from .workspace import Checkpoint, open_workspace

MIN_AUDIO_S = 30
MIN_WORDS = 30
_MAX_UNITS, _MAX_DENSITIES = 1000, 2048
_FRAMES_PER_DENSITY = 100
_SCHEDULE = (
    "flat start", *["first pass"] * 8, "tying and LDA", *["second pass"] * 2,
    "checking transcripts", "tying and LDA", "growing the codebook", "second pass",
    "growing the codebook", *["second pass"] * 3, "plain phones", "non-word models",
)  # fmt: skip


@dataclass(frozen=True)
class Recipe:
    """The last three exist to measure what each gains."""

    sample_rate: int = 16_000
    seed: int = 0
    lda: bool = True
    context: bool = True
    normalisation: Normalisation = field(default_factory=Normalisation)


def train(
    manifest: Path,
    output: Path,
    lexicon: Path | None,
    recipe: Recipe,
    report: Callable[[str], None],
) -> TrainedModel:
    """Train and save a model, resuming an interrupted run. `report` takes lines for the user."""

    def skip(place: str, reason: str) -> None:
        report(f"{place}: skipped: {reason}")

    material = gather_examples(read_manifest(manifest), lexicon, skip)
    prior = average_speech(FILTERBANKS[recipe.sample_rate])
    stacking = np.eye(STACKED, dtype=np.float32)
    front_end = trained_front_end(recipe.sample_rate, prior, recipe.normalisation, stacking)
    threads = os.process_cpu_count() or 1
    with (
        open_workspace(output, material, (recipe, _SCHEDULE)) as workspace,
        threadpool_limits(1),
        ThreadPoolExecutor(threads) as pool,
    ):
        corpus = Corpus(material.examples, workspace, pool, threads, skip, label="features")
        corpus.extract(front_end, material.pause_count)
        checkpoint = Checkpoint.load(workspace)
        if checkpoint.steps_done:
            report(f"resuming after step {checkpoint.steps_done} of {len(_SCHEDULE)}")
        corpus.drop(checkpoint.unaligned)
        _require_enough(corpus, manifest)
        for number, name in list(enumerate(_SCHEDULE, 1))[checkpoint.steps_done :]:
            corpus.label = f"{number}/{len(_SCHEDULE)} {name}"
            if not sys.stderr.isatty():  # A log gets no progress bar.
                report(f"step {corpus.label}")
            if name == "checking transcripts":
                assert checkpoint.hmms
                checkpoint.unaligned = steps.misfits(corpus, checkpoint.hmms)
                corpus.drop(checkpoint.unaligned)
                _require_enough(corpus, manifest)
            else:
                rng = np.random.default_rng([recipe.seed, number])
                checkpoint.hmms = _step(name, corpus, checkpoint.hmms, material, recipe, rng)
            checkpoint.steps_done = number
            checkpoint.save(workspace)
        assert checkpoint.hmms
        model = _assemble(checkpoint.hmms, material, recipe, prior)
        model.save(output / MODEL_FILE)
    _summarise(corpus, model, report)
    return model


def _step(
    name: str,
    corpus: Corpus,
    hmms: Hmms | None,
    material: Material,
    recipe: Recipe,
    rng: np.random.Generator,
) -> Hmms:
    if hmms is None:
        return steps.flat_start(corpus, len(material.phones), rng)
    match name:
        case "tying and LDA":
            return steps.restructure(corpus, hmms, _MAX_UNITS * recipe.context, lda=recipe.lda)
        case "growing the codebook":
            size = min(corpus.frames.total() // _FRAMES_PER_DENSITY, _MAX_DENSITIES)
            return steps.grow(corpus, hmms, size, rng)
        case "plain phones":
            return steps.add_plain_phones(corpus, hmms)
        case "non-word models":
            return add_nonwords(corpus, hmms)
    return steps.count(corpus, hmms, codebook=name == "second pass").estimate()


def _require_enough(corpus: Corpus, manifest: Path) -> None:
    seconds = corpus.frames.total() * FRAME_S
    words = sum(len(corpus.examples[index].words) for index in corpus.frames)
    if seconds < MIN_AUDIO_S or words < MIN_WORDS:
        raise EarmarkError(
            f"{manifest}: too little to train on: the usable rows hold {seconds:.0f} s and "
            f"{words} words. The least is {MIN_AUDIO_S} s and {MIN_WORDS} words, and a good model "
            "needs 20 minutes or more"
        )


def _assemble(hmms: Hmms, material: Material, recipe: Recipe, prior: np.ndarray) -> TrainedModel:
    appended = np.arange(hmms.units.max() + 1, len(hmms.parents), dtype=np.int32)
    phone_units = appended.reshape(-1, STATES)
    # A pause has no context, and the search knows it by one set of units.
    phone_units[: material.pause_count] = hmms.units[hmms.table[0, 0, : material.pause_count, 0]]
    return TrainedModel(
        sample_rate=recipe.sample_rate,
        normalisation=recipe.normalisation,
        phones=material.phones,
        pause_count=material.pause_count,
        nonword_states=NONWORD_STATES,
        lexicon=material.lexicon,
        prior=prior,
        projection=hmms.projection[0],
        means=hmms.means[0],
        variances=hmms.variances[0],
        weights=hmms.weights[0],
        stay=hmms.stay,
        phone_units=phone_units,
        table=hmms.table,
        hmms=hmms.units,
    )


def _summarise(corpus: Corpus, model: TrainedModel, report: Callable[[str], None]) -> None:
    words = (ways for index in corpus.frames for ways in corpus.examples[index].words)
    heard = {0} | {phone for ways in words for way in ways for phone in way}
    if unheard := [name for phone, name in enumerate(model.phones) if phone not in heard]:
        report(f"in no transcript, so words with them will be misheard: {' '.join(unheard)}")
    report(
        f"trained on {len(corpus.frames)} recordings, {corpus.frames.total() * FRAME_S / 60:.1f} "
        f"minutes: {len(model.phones)} phones, {model.hmms.max() + 1} tied states, "
        f"{len(model.means)} Gaussians"
    )
