"""False commands in unrelated talk, single words at two false-accept rates, and confidence.

python -m tests.benchmarks.rejection [--every N]
"""

import argparse
import tempfile
from collections import Counter
from itertools import pairwise, product
from pathlib import Path

import numpy as np

import earmark
from earmark.audio import read_audio
from earmark.evaluation.trials import Condition, Noise
from tests.benchmarks.speech import COFFEE, DATA, RATE, audio, hear_with_each, rows, stray_speech

WORDS = ("down", "go", "left", "no", "right", "stop", "up", "yes")
WORD_SETS = (WORDS[:4], WORDS[4:], WORDS[::2], WORDS[1::2], WORDS)
RATES = (0.05, 0.01)
CONFIDENCE_BANDS = (0, 0.6, 0.9, 0.99, 1.01)


def word_grammar(folder, words):
    (path := Path(folder, "-".join(words) + ".txt")).write_text("\n".join(words))
    return path


def not_commands(every):
    for name in ("unrelated", "held-out"):
        yield from ((name, audio(row)) for row in rows(name)[::every])
    for name in ("kitchen.flac", "train/coffee-shop.opus", "train/city.opus"):
        yield "noise and babble", read_audio(DATA / "noise" / name, RATE)[0]
    rng = np.random.default_rng(0)
    for voices in [2, 3, 4, 6] * (15 // every):
        yield "noise and babble", sum(stray_speech(8, 0.03, rng) for _ in range(voices))


def false_commands(folder, every):
    grammars = {"the Rhino coffee grammar": COFFEE, "`coffee`": "coffee", "`home`": "home"}
    grammars |= {"`organizer`": "organizer", "eight single words": word_grammar(folder, WORDS)}
    recognizers = [earmark.Recognizer(grammar) for grammar in grammars.values()]
    found, seconds = Counter(), Counter()
    for name, samples in not_commands(every):
        seconds[name] += len(samples) / RATE
        for grammar, heard in zip(grammars, hear_with_each(recognizers, samples), strict=True):
            found[grammar, name] += len(heard)
    sets = [f"{name}, {length / 60:.0f} min" for name, length in seconds.items()]
    print(f"| False commands | {' | '.join(sets)} |\n|---|" + "--:|" * len(sets))
    for grammar in grammars:
        print(f"| {grammar} | {' | '.join(str(found[grammar, name]) for name in seconds)} |")


def single_words(folder, every):
    """Return (confidence, right) for each word accepted at the default rate."""
    systems = list(product(RATES, WORD_SETS))
    recognizers = [earmark.Recognizer(word_grammar(folder, w), false_accept=p) for p, w in systems]
    counts, judged = {system: Counter() for system in systems}, []
    for row in rows("words")[::every]:
        for system, heard in zip(systems, hear_with_each(recognizers, audio(row)), strict=True):
            right = [each.text for each in heard] == [row.text]
            if row.text in system[1]:
                counts[system].update(own=1, accepted=right)
            else:
                counts[system].update(other=1, mistaken=bool(heard))
            if heard and system[0] == RATES[-1]:
                judged.append((heard[0].confidence, right))
    print("\n| Grammar | False-accept rate | Its words accepted | Other words accepted |")
    print("|---|--:|--:|--:|")
    for (rate, words), count in counts.items():
        others = f"{count['mistaken'] / count['other']:.1%}" if count["other"] else ""
        print(
            f"| {', '.join(words)} | {rate} | {count['accepted'] / count['own']:.1%} | {others} |"
        )
    return judged


def noisy_orders(every):
    recognizer = earmark.Recognizer(COFFEE)
    condition = Condition(6, Noise(DATA / "noise" / "kitchen.flac"))
    for row in rows("barista")[::every]:
        (heard,) = hear_with_each(
            [recognizer], condition.apply(audio(row), RATE, str(row.audio))[0]
        )
        yield from ((each.confidence, each.slots == row.slots) for each in heard)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="take one recording in N")
    every = parser.parse_args().every
    with tempfile.TemporaryDirectory() as folder:
        judged = {"single words": single_words(folder, every)}
        judged["orders at 6 dB"] = list(noisy_orders(every))
        print("\n| Speech | Results | Mean confidence | Right |\n|---|--:|--:|--:|")
        for (name, pairs), (low, high) in product(judged.items(), pairwise(CONFIDENCE_BANDS)):
            if band := [pair for pair in pairs if low <= pair[0] < high]:
                confidence, right = np.mean(band, axis=0)
                print(f"| {name} | {len(band)} | {confidence:.1%} | {right:.1%} |")
        print(flush=True)
        false_commands(folder, every)


if __name__ == "__main__":
    main()
