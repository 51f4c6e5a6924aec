"""Earmark beside PocketSphinx, Kaldi's FasterDecoder and hassil, in CPU time on one thread.

    python -m tests.benchmarks.speed [TABLE...] [--hours H] [--share S] [--cases NAME...]

With every case and all its audio, it writes the tables of docs/speed.md, and docs/speed.svg.
"""

import argparse
import os
import sys
import tempfile
import time
from collections import defaultdict
from functools import cache, partial
from itertools import product
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import yaml

import earmark
from tests.benchmarks import home_assistant, text
from tests.benchmarks.timing import interfaces, stages
from tests.benchmarks.timing.cases import CASES, MODELS
from tests.benchmarks.timing.clock import timed
from tests.benchmarks.timing.report import ms, plot, publish, table
from tests.benchmarks.timing.search import Contest

PEER = "PocketSphinx"
SYSTEMS = {model: f"Earmark, {model}" for model in MODELS} | {PEER: PEER}
SENTENCES = 300


class Benchmark:
    """Each of `TABLES` is a method that returns it."""

    TABLES = ("speech", "search", "stages", "interfaces", "quiet", "files", "text", "start")

    def __init__(self, cases, share, hours):
        self._names, self._share, self._hours = cases, share, hours
        self._case = cache(lambda name: CASES[name](share))
        self.writes = share == 1 and set(cases) == set(CASES)

    def _with_models(self, names):
        return [(case, model) for case in map(self._case, names) for model in MODELS]

    def speech(self):
        rows, cpu = [], {}
        for case in map(self._case, self._names):
            systems = {SYSTEMS[model]: case.earmark(model) for model in MODELS}
            systems[PEER] = case.pocketsphinx()
            heard, spent = defaultdict(list), dict.fromkeys(systems, 0)
            for hear in systems.values():
                hear(case.takes[0][0][:16_000])  # Compiles the graph and loads the kernels
            for (samples, _), (name, hear) in product(case.takes, systems.items()):
                words, cpu_s = timed(hear, samples)
                heard[name].append(words)
                spent[name] += cpu_s / case.seconds
            cpu[case.name] = spent
            print(f"{case.name}: done after {time.process_time():.0f} s of CPU", file=sys.stderr)
            cells = [
                f"{ms(spent[name])} ({case.word_errors(heard[name]):.0%})"
                for name in SYSTEMS.values()
            ]
            shares = [f"{spent[name] / spent[PEER]:.2f}" for name in systems if name != PEER]
            rows.append([case.name, f"{case.seconds:.0f} s", *cells, ", ".join(shares)])
        if self.writes:
            plot(cpu)
        return table(["Grammar", "Audio", *SYSTEMS.values(), "Shares of its time"], rows)

    def search(self):
        rows = []
        # Flattened, Home Assistant holds a copy of each list for each of its thousands of slots.
        for case, model in self._with_models(name for name in self._names if name != "home"):
            contest = Contest(case, model)
            trials = contest.at_equal_accuracy()
            ours, theirs = trials["earmark"], trials["kaldi"]
            skipping = trials.get("kaldi, blanks dropped")
            errors = max(trial.errors for trial in trials.values())
            times = [f"{ms(t.cpu)} ({t.setting[0]})" if t else "" for t in (theirs, skipping, ours)]
            row = [case.name, model, f"{contest.kaldi.states:,}", f"{errors:.0%}", *times]
            rows.append([*row, f"{ours.cpu / theirs.cpu:.2f}", ms(contest.as_shipped())])
        head = ["Grammar", "Model", "Flat states", "Word errors", "Kaldi", "Kaldi, blanks dropped"]
        return table([*head, "Earmark", "Share of Kaldi's", "Earmark as shipped"], rows, 2)

    def stages(self):
        rows, columns = [], [*stages.STAGES, "rest", "limit"]
        for case, model in self._with_models(("coffee", "names")):
            spent = stages.split(case, model)
            cells = [ms(spent[column]) for column in columns]
            rows.append([case.name, model, *cells, f"{spent['scoring'] / spent['limit']:.1f}"])
        head = ["Grammar", "Model", *map(str.title, columns[:-1]), "Scoring's limit", "Times that"]
        rates = " and ".join(f"{r / 1e9:.0f} in {kind}" for kind, r in stages.peak_rates().items())
        return f"{table(head, rows, 2)}\n\nThe peaks, in billions a second, were {rates}."

    def interfaces(self):
        case, figures = self._case("coffee"), {}
        for model in MODELS:
            case.earmark(model)(case.takes[0][0])
            figures[model] = interfaces.chunkings(case, model) | interfaces.server(case, model)
            for count in 10, 100:
                cpu = interfaces.many_streams(case, model, count)
                figures[model][f"API, {count} streams in turn"] = cpu
        rows = [
            [way, *(f"{ms(f[way])} ({f[way] / f['API, whole']:.2f})" for f in figures.values())]
            for way in sorted(figures[model], key=lambda way: way.startswith("Server"))
        ]
        return table(["Interface", *MODELS], rows)

    def quiet(self):
        rows, words = [], self._case("four_words")
        for model in MODELS:
            right = interfaces.words_after_quiet(words, model)
            cpu = interfaces.quiet_room(self._case("coffee"), model)
            rows.append([model, ms(cpu), *(f"{count} of {len(words.takes)}" for count in right)])
        return table(["Model", "CPU in quiet", "Words right", "Without the gate"], rows)

    def files(self):
        rows, case = [], self._case("coffee")
        for seconds in 1, 360 * self._hours, 3600 * self._hours:
            uses = [interfaces.long_file(case, model, seconds) for model in MODELS]
            rows.append(
                [f"{seconds:,g} s", *(f"{u.cpu_s:.1f} s, {u.peak_mb:.0f} MB" for u in uses)]
            )
        return table(["Audio", *MODELS], rows)

    def text(self):
        rows = []
        with tempfile.TemporaryDirectory() as folder:
            (small := Path(folder, "small.yaml")).write_text(text.SMALL)
            for name, document, build in (
                ("4 intents", yaml.safe_load(text.SMALL), partial(earmark.Recognizer, small)),
                ("Home Assistant", None, home_assistant.recognizer),
            ):
                peer = home_assistant.Hassil(document)
                ours = (build(speech=False, strict=strict) for strict in (True, False))
                parsers = [peer.parse, *(partial(home_assistant.meaning, each) for each in ours)]
                sentences = list(peer.sentences(round(SENTENCES * self._share)))
                spent = [text.timed(parse, sentences)[1] / 1000 for parse in parsers]
                shares = ", ".join(f"{cpu_s / spent[0]:.2f}" for cpu_s in spent[1:])
                rows.append([name, *map(ms, spent), shares])
        return table(
            ["Grammar", "hassil", "Earmark, strict", "Earmark", "Shares of its time"], rows
        )

    def start(self):
        rows = [
            [name, f"{use.cpu_s:.2f}", f"{use.wall_s:.2f}", f"{use.peak_mb:.0f}"]
            for name, use in interfaces.start_up().items()
        ]
        return table(["Command", "CPU, s", "Wall clock, s", "Peak memory, MB"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", nargs="*", choices=Benchmark.TABLES, help="default: all")
    parser.add_argument("--hours", type=float, default=1, help="the longest file's length")
    parser.add_argument("--share", type=float, default=1, help="of each case's audio and text")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    args = parser.parse_args()
    benchmark = Benchmark(args.cases, args.share, args.hours)
    for name in args.tables or Benchmark.TABLES:
        figures = getattr(benchmark, name)()
        print(figures, end="\n\n", flush=True)
        if benchmark.writes:
            publish(name, figures)


if __name__ == "__main__":
    main()
