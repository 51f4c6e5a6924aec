"""Wang's experiment: classification against detection, on plain and on cluttered speech.

    python -m tests.benchmarks.detection [--every N]

A semantic object is an intent or a slot. Their accuracy is the share that is right, less the
substitutions, false accepts and false rejects, which is how the paper counts.
"""

import argparse
from collections import Counter, defaultdict
from datetime import datetime
from itertools import cycle

import numpy as np

import earmark
from tests.benchmarks.speech import COFFEE, RATE, audio, hear_with_each, rows, stray_speech
from tests.benchmarks.synthetic import speak
from wfst.readers import read_grammar
from wfst.sample import sample

SYSTEMS = {
    "classification": {"mode": "classify"},
    "detection": {},
    "the paper's pure form": {"mode": "pure", "false_accept": 0.05, "miss": 0.05},
}
NOW = datetime(2027, 1, 4, 9)
STRAY_S, INSIDE_S, MARGIN_S = 3.0, 1.0, 0.1


def orders(every):
    """Yield (condition, samples, intent, slots, each slot's end) for the real orders."""
    rng = np.random.default_rng(0)
    for row in rows("barista")[::every]:
        samples = audio(row)
        ends = {name: end for name, (_, end) in (row.slot_times or {}).items()}
        yield "coffee, plain", samples, row.intent, row.slots, ends
        if not row.word_times:
            continue
        start_s = max(row.word_times[0][1] - MARGIN_S, 0)
        order = samples[round(start_s * RATE) : round((row.word_times[-1][2] + MARGIN_S) * RATE)]
        before, after = (stray_speech(STRAY_S, order.std(), rng) for _ in range(2))
        ends = {name: end - start_s + STRAY_S for name, end in ends.items()}
        yield "coffee, talk around", np.concat([before, order, after]), row.intent, row.slots, ends

        cut_s = rng.choice([start for start, _ in row.slot_times.values()]) - start_s
        first, second = np.split(order, [round(cut_s * RATE)])
        spliced = np.concat(
            [before, first, stray_speech(INSIDE_S, order.std(), rng), second, after]
        )
        ends = {name: end + INSIDE_S * (end > cut_s + STRAY_S) for name, end in ends.items()}
        yield "coffee, talk around and inside", spliced, row.intent, row.slots, ends


def requests(every):
    """The same for sentences drawn from `organizer`, with no dictation, in synthetic voices."""
    rng = np.random.default_rng(0)
    parser = earmark.Recognizer("organizer", speech=False, clock=lambda: NOW)
    drawn = sample(read_grammar("organizer"), 1000, now=NOW)
    chosen = [each for each in drawn if not each.dictated and len(each.text.split()) <= 14]
    for each, voice in zip(chosen[:60:every], cycle(("ljspeech", "john"))):
        samples, meant = speak(each.text, voice), parser.parse(each.text)[0]
        yield "organizer (synthetic), plain", samples, meant.intent, meant.slots, {}
        before, after = (stray_speech(STRAY_S, samples.std(), rng) for _ in range(2))
        cluttered = np.concat([before, samples, after])
        yield "organizer (synthetic), talk around", cluttered, meant.intent, meant.slots, {}


def objects(intent, slots):
    return Counter([("intent", intent), *((name, str(value)) for name, value in slots.items())])


def object_errors(wanted, utterances):
    """Return substitutions plus false accepts plus false rejects."""
    found = sum((objects(each.intent, each.slots) for each in utterances), Counter())
    missed, extra = (
        Counter(name for name, _ in side.elements()) for side in (wanted - found, found - wanted)
    )
    return (missed | extra).total()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="take one recording in N")
    every = parser.parse_args().every
    counts, delays, results = defaultdict(Counter), defaultdict(list), defaultdict(list)
    for grammar, cases in ((COFFEE, orders), ("organizer", requests)):
        recognizers = [
            earmark.Recognizer(grammar, clock=lambda: NOW, **s) for s in SYSTEMS.values()
        ]
        for condition, samples, intent, slots, ends in cases(every):
            wanted = objects(intent, slots)
            for system, heard in zip(SYSTEMS, hear_with_each(recognizers, samples), strict=True):
                errors = object_errors(wanted, heard)
                exact = errors == 0 and len(heard) == 1
                counts[condition, system].update(takes=1, exact=exact, errors=errors)
                counts[condition, system]["objects"] += wanted.total()
                marks = heard[0].landmarks if exact else ()
                delays[condition, system] += [
                    m.decided_at - ends[m.name] for m in marks if m.name in ends
                ]
                if marks and ends and (condition, system) == ("coffee, plain", "detection"):
                    kind = "more can follow" if heard[0].expected else "nothing can follow"
                    for each in (kind, "all"):
                        results[each].append(heard[0].decided_at - max(ends.values()))
    print("| Speech | System | Takes | Objects right | Exactly right | Median slot latency |")
    print("|---|---|--:|--:|--:|--:|")
    for (condition, system), count in sorted(counts.items()):
        accuracy, exact = 1 - count["errors"] / count["objects"], count["exact"] / count["takes"]
        latency = f"{np.median(delay):.2f} s" if (delay := delays[condition, system]) else ""
        figures = f"{count['takes']} | {accuracy:.1%} | {exact:.1%} | {latency}"
        print(f"| {condition} | {system} | {figures} |")
    slowest = np.percentile(delays["coffee, plain", "detection"], 95)
    print(f"\nPlain orders, 95th percentile of slot latency: {slowest:.2f} s")
    for kind, delay in results.items():
        print(f"Median wait for the result, {kind}: {np.median(delay):.2f} s of {len(delay)}")


if __name__ == "__main__":
    main()
