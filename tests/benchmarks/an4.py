"""Train on AN4 and test on it: the figures of docs/training.md.

python -m tests.benchmarks.an4 model [FOLDER]   errors, and words left out of the lexicon
python -m tests.benchmarks.an4 gains [STEP]     each part's gain, on every STEP-th recording
python -m tests.benchmarks.an4 cost [TIMES]     CPU and memory, on TIMES copies of the audio
"""

import json
import re
import resource
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import soundfile

from decoder.acoustic.normalise import Normalisation
from decoder.wordgraph import UNKNOWN
from earmark import Recognizer
from earmark.audio import read_audio, resample
from earmark.channels import TELEPHONE_RATE, telephone
from earmark.manifest import read_manifest
from earmark.training.trainer import Recipe, train
from tests.benchmarks.word_graphs import DATA, earmark_decoder, measure

LEXICON, NGRAM = DATA / "an4" / "an4.dic", DATA / "an4" / "an4.lm"
VARIANTS = {
    "everything": {},
    "differences in place of LDA": {"lda": False},
    "level normalised, spectrum not": {
        "normalisation": Normalisation(prior_frames=1e9, pause_share=0.0)
    },
    "no context": {"context": False},
}
LEFT_OUT = {"rubout", "erase", "enter", "repeat", "nineteen", "seven", "zero", "w", "help", "start"}


def read_takes(manifest):
    return [(read_audio(row.audio)[0], row.text.split()) for row in read_manifest(manifest)]


def errors(model, takes):
    return measure(earmark_decoder(Recognizer(NGRAM, model=model, word_graphs=True)), takes)


def marks(recognizer, takes):
    """Count, over utterances, the unknown-word marks that words left out of the lexicon get."""
    decode, counts = earmark_decoder(recognizer), Counter()
    for samples, words in takes:
        graph, missing = decode(samples)[1], sum(word in LEFT_OUT for word in words)
        marked = graph.best_path().text.split().count(UNKNOWN)
        blanked = [UNKNOWN if word in LEFT_OUT else word for word in words]
        counts["left out"] += missing
        counts["marked on the best path"] += min(marked, missing)
        counts["marked in the graph"] += graph.error(words) - graph.error(blanked)
        counts["known"] += len(words) - missing
        counts["false marks"] += max(marked - missing, 0)
    return dict(counts)


def without_left_out(path):
    lines = NGRAM.read_text().splitlines()
    kept = [line for line in lines if not (line[:1] == "-" and line.lower().split()[1] in LEFT_OUT)]
    fewer = len(lines) - len(kept)
    text = re.sub(r"(?<=ngram 1=)\d+", lambda size: str(int(size[0]) - fewer), "\n".join(kept))
    path.write_text(text)
    return path


def cost(scratch, times=1):
    rows = read_manifest(DATA / "an4-train.jsonl") * int(times)
    lines = (json.dumps({"audio": str(row.audio), "text": row.text}) for row in rows)
    (manifest := scratch / "rows.jsonl").write_text("\n".join(lines))
    train(manifest, scratch / "model", LEXICON, Recipe(), print)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"training: {time.process_time():.0f} s of CPU, {megabytes} MB")


def model_figures(scratch, model=None):
    if model is None:
        cost(scratch)
        model = scratch / "model"
    takes = read_takes(DATA / "an4-test.jsonl")
    print(errors(model, takes))
    ngram = without_left_out(scratch / "fewer.lm")
    print(marks(Recognizer(ngram, model=model, word_graphs=True), takes))


def gains(scratch, step=1):
    training = read_takes(DATA / "an4-train.jsonl")[:: int(step)]
    takes = read_takes(DATA / "an4-test.jsonl")
    for rate, channel in (16_000, lambda samples, _: samples), (TELEPHONE_RATE, telephone):
        with (manifest := scratch / "rows.jsonl").open("w") as rows:
            for number, (samples, words) in enumerate(training):
                soundfile.write(scratch / f"{number}.wav", channel(samples, 16_000), rate)
                print(json.dumps({"audio": f"{number}.wav", "text": " ".join(words)}), file=rows)
        heard = [(resample(channel(x, 16_000), rate, 16_000), words) for x, words in takes]
        for name, options in VARIANTS.items():
            train(manifest, scratch / "model", LEXICON, Recipe(rate, **options), lambda _: None)
            print(f"{rate} Hz, {name}: {errors(scratch / 'model', heard)}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        jobs = {"model": model_figures, "gains": gains, "cost": cost}
        jobs[sys.argv[1]](Path(folder), *sys.argv[2:])
