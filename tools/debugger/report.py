"""A trace as one web page that needs no other file."""

import base64
import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import numpy as np

from decoder.acoustic.interface import Samples
from decoder.errors import EarmarkError
from decoder.events import Utterance
from decoder.landmarks import COMMAND
from decoder.wordgraph import PAUSE, WordGraph

from ..audio import resample
from ..drawing.figure import INK, Figure, Panel, figure_of, piece_colours
from ..drawing.picture import render
from ..drawing.stages import Stage
from ..recording import event_json
from . import sound
from .finishes import Word
from .moments import Arc, Moment
from .trace import Trace
from .trials import Trial

if TYPE_CHECKING:
    from ..recognizer import Recognizer

_MAX_LANES = 12
_WORD_GRAPH_ROWS = 7


def report(
    recognizer: Recognizer, found: Trace, samples: Samples, sample_rate: int, names: dict[str, Any]
) -> str:
    """`names` has the `grammar`, the `file` and what to `expect`, as the user wrote them."""
    graph, frame_s = recognizer.graph, recognizer.model.frame_s
    audio = resample(samples, sample_rate, sound.RATE)
    figure = figure_of(Stage(graph, exact=True), wanted=_busiest(found.moments))
    colours = piece_colours(graph)
    sources = {slot: piece for form in graph.forms for slot, piece in form.sources.items()}
    slots = colours | {slot: colours.get(piece, INK) for slot, piece in sources.items()}
    verdict = found.verdict
    data = names | {
        "model": recognizer.model.name,
        "duration": len(samples) / sample_rate,
        "audio": _base64(sound.wav(audio)),
        "spectrogram": {
            "bands": sound.BANDS,
            "levels": _base64(sound.spectrogram(audio).tobytes()),
        },
        "accept": _finite(found.accept_above),
        "reject": _finite(found.reject_below),
        "pieceColours": colours,
        "slotColours": slots | {COMMAND: INK},
        "events": [event_json(event) for event in found.events],
        "phones": found.phones,
        "lanes": _lanes(found) if graph.route == "detection" else [],
        "trials": [_trial(trial, frame_s) for trial in found.trials],
        "moments": _moments(found.moments, figure),
        "wordGraph": _word_rows(found.word_graph) if found.word_graph else [],
        "note": figure.note(),
        "islands": found.islands,
        "verdict": verdict and {**asdict(verdict), "words": _aligned(verdict.words)},
    }
    try:
        pictures = "".join(_picture(figure, panel) for panel in figure.panels)
    except EarmarkError as error:
        pictures, data["note"] = "", f"No picture: {error}."
    return _page(data, pictures)


def _picture(figure: Figure, panel: Panel) -> str:
    picture = render(replace(figure, panels=[panel]), "svg").decode()
    return f'<div id="panel{panel.number}">{picture[picture.index("<svg") :]}</div>'


def _page(data: dict[str, Any], picture: str) -> str:
    def asset(suffix: str) -> str:
        return files(__package__).joinpath("data", f"report.{suffix}").read_text("utf-8")

    parts = {"style": asset("css"), "script": asset("js"), "picture": picture}
    parts["digest"] = _base64(hashlib.sha256(parts["script"].encode()).digest())
    # Without "<", no text can close the element that holds it.
    parts["data"] = json.dumps(data, separators=(",", ":"), default=str).replace("<", "\\u003c")
    return re.sub(r"\{\{(\w+)\}\}", lambda field: parts[field[1]], asset("html"))


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _finite(number: float) -> float | None:
    return round(number, 2) if np.isfinite(number) else None


def _aligned(words: Sequence[Word]) -> list[dict[str, Any]]:
    return [w._asdict() | {"floor": _finite(w.floor), "fails": w.evidence < w.floor} for w in words]


def _lanes(found: Trace) -> list[str]:
    """Return the landmarks to plot: those of the results, then those with the strongest trials."""
    results = (event for event in found.events if isinstance(event, Utterance))
    chosen = [COMMAND, *(mark.name for result in results for mark in result.landmarks)]
    chosen += [trial.lane for trial in sorted(found.trials, key=lambda trial: -trial.peak)]
    shown = list(dict.fromkeys(chosen))[:_MAX_LANES]
    accepted = (trial for trial in reversed(found.trials) if trial.outcome == "accepted")
    order = {trial.lane: trial.rise()[1] for trial in accepted} | {COMMAND: -1}
    return sorted(shown, key=lambda name: order.get(name, np.inf))


def _trial(trial: Trial, frame_s: float) -> dict[str, Any]:
    return {name: getattr(trial, name) for name in ("lane", "words", "peak", "outcome")} | {
        "times": np.round(np.multiply(trial.frames, frame_s), 2).tolist(),
        "ratios": np.round(trial.ratios, 1).tolist(),
    }


def _busiest(moments: list[Moment]) -> dict[str, list[int]]:
    """Return each piece's arcs, those first that the best hypotheses took most."""
    weights: Counter[Arc] = Counter()
    for moment in moments:
        for rank, hypothesis in enumerate(moment.hypotheses):
            weights.update(dict.fromkeys(hypothesis.arcs, 1 if rank else 100))
    wanted = defaultdict(list)
    for (piece, arc), _ in weights.most_common():
        wanted[piece].append(arc)
    return wanted


def _moments(moments: list[Moment], figure: Figure) -> list[dict[str, Any]]:
    """Name each arc by its place in the picture: panel, edge, line and source state."""
    places = {}
    for panel in figure.panels:
        sources = panel.machine.automaton.sources()
        for index, edge in enumerate(panel.sketch.edges):
            for row, line in enumerate(edge.lines):
                for arc in line.arcs:
                    places[panel.piece, arc] = f"{panel.number}-{index}:{row}:{sources[arc]}"

    def placed(arcs: list[Arc]) -> list[str]:
        return [*dict.fromkeys(places[arc] for arc in reversed(arcs) if arc in places)][::-1]

    return [
        {
            "time": moment.time,
            "tokens": moment.tokens,
            "hypotheses": [
                {"words": each.words, "saying": each.saying, "score": each.score}
                for each in moment.hypotheses
            ],
            "slots": moment.slots,
            "words": moment.words,
            "leader": placed([arc for each in moment.hypotheses[:1] for arc in each.arcs]),
            "rival": placed([arc for each in moment.hypotheses[:0:-1] for arc in each.arcs]),
            "ahead": placed(moment.ahead),
        }
        for moment in moments
    ]


def _word_rows(graph: WordGraph) -> list[tuple[str, float, float, float, int]]:
    """Return the best words as (word, start, end, shortfall, row), the best path in row 0."""
    shortfalls = graph.shortfalls()
    rows: list[list[tuple[str, float, float, float, int]]] = [[] for _ in range(_WORD_GRAPH_ROWS)]
    for arc in np.argsort(shortfalls, kind="stable")[: np.isfinite(shortfalls).sum()].tolist():
        word = graph.vocabulary[graph.word[arc]]
        start, end = graph.times[[graph.start[arc], graph.end[arc]]].round(3).tolist()
        beside = [[w for w, a, b, *_ in row if a < end and start < b] for row in rows]
        if word != PAUSE and not any(word in words for words in beside):
            free = (
                n for n, words in enumerate(beside) if not words and (n or shortfalls[arc] < 1e-3)
            )
            if (row := next(free, None)) is not None:
                rows[row].append((word, start, end, round(float(shortfalls[arc]), 1), row))
    return [word for row in rows for word in row]
