"""The numba search against a plain decoder and against OpenFst, on random scores."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pynini
import pytest

from decoder import kernel
from decoder.acoustic.interface import Topology, Triphones
from decoder.acoustic.neural import PHONES, NeuralModel
from decoder.background import FRAME
from decoder.labels import GAPS, TOP, Mark, is_mark
from decoder.network import Network
from decoder.search import Search, make_rules
from decoder.settings import Settings, calibration_for
from tests.decoder.plain_decoder import decode
from wfst import tree
from wfst.arrays import from_arrays, to_fst
from wfst.compile import with_sounds
from wfst.language import grammar_to_g

FRAMES = 60
CLOSED = (Mark.VISIT, Mark.REPEAT, Mark.SWAPPED)


def phrase(text):
    return tree.Sequence(tuple(map(tree.Word, text.split())))


GRAMMAR = tree.Grammar(
    forms=(
        tree.Form("go", tree.Sequence((phrase("go to"), tree.Slot("place", "places")))),
        tree.Form(
            "set",
            tree.Sequence(
                (
                    tree.Choice((phrase("set"), phrase("see a")), (3, 1)),
                    tree.Repeat(tree.Slot("place", "places"), 0, 1),
                    tree.Choice((phrase("on"), phrase("off"))),
                )
            ),
        ),
    ),
    lists={"places": tree.Values(tuple(tree.Value(phrase(p)) for p in ("bed", "bed two", "zoo")))},
)


def triphone_topology():
    rng = np.random.default_rng(0)
    count = len(PHONES) + 1
    table = np.arange(count)[:, None] * 3 + rng.integers(3, size=(4, count, count, count))
    units = np.arange(3 * count)[:, None] // 3 * 4 + rng.integers(2, size=(3 * count, 2)) + [0, 2]
    return Topology(
        phones=(*PHONES, "SIL"),
        phone_units=units[::3].astype(np.int32),
        stay_cost=rng.uniform(0.2, 1, 4 * count).astype(np.float32),
        leave_cost=rng.uniform(0.2, 2, 4 * count).astype(np.float32),
        pauses=(count - 1,),
        triphones=lambda: Triphones(table.astype(np.int32), units.astype(np.int32)),
    )


@cache
def network_for(kind):
    topology = NeuralModel.topology if kind == "ctc" else triphone_topology()
    model = SimpleNamespace(name=kind, identity=kind, lexicon=None, topology=topology)
    return Network(with_sounds(grammar_to_g(GRAMMAR), model), topology), topology


def random_ratios(topology, seed):
    shape = (FRAMES, 1 + topology.unit_count + len(GAPS))
    ratios = np.random.default_rng(seed).normal(-0.6, 1.5, shape).astype(np.float32)
    ratios[:, -len(GAPS) :] = -np.inf
    return ratios


def search_for(network, topology, transcribe, **rules):
    table = make_rules(network, 0.02, calibration_for(topology), Settings(), transcribe)
    for name, value in {"beam": 1e4, "rival_beam": 1e4, **rules}.items():
        table[name] = value
    search = Search(network, table, 0.02)
    search.label_costs = network.default_costs.copy()
    search.label_costs[[n for n, mark in network.marks.items() if mark[0] in CLOSED]] = np.inf
    return search


def best_of(search):
    ending = search.endings()[0]
    steps = search.history(ending.link)[-1].steps
    return ending.score, tuple(step.label for step in steps if isinstance(step.label, str))


def shortest_path_cost(graph, ratios):
    """Flatten the pieces with OpenFst's own replace, and compose with the frames."""
    call = {name: 10**6 + number for number, name in enumerate(graph.pieces)}
    parts = []
    for name in (TOP, "places"):
        piece = graph.pieces[name]
        search = piece.search._replace(arcs=piece.search.arcs.copy())
        labels = [piece.labels[number] for number in search.arcs["output"]]
        search.arcs["cost"][[is_mark(label, *CLOSED) for label in labels]] = 1e5
        calls = [call[label[1]] if is_mark(label, Mark.CALL) else 0 for label in labels]
        parts.append((call[name], to_fst(search, output=calls)))
    flat = pynini.replace(parts, call_arc_labeling="neither").project("input")
    frame, unit = np.nonzero(np.isfinite(ratios[:, 1:]))
    final = np.append(np.inf, np.zeros(len(ratios)))
    frames = from_arrays(frame, frame + 1, unit + 1, unit + 1, -ratios[frame, unit + 1], final)
    path = pynini.shortestpath(pynini.compose(frames, flat.arcsort()))
    return float(path.paths().weight())


@pytest.mark.parametrize("kind", ["ctc", "triphones"])
@pytest.mark.parametrize("seed", range(4))
def test_best_path_is_openfsts_and_the_plain_decoders(kind, seed):
    network, topology = network_for(kind)
    ratios = random_ratios(topology, seed)
    search = search_for(network, topology, transcribe=True)
    search.advance(ratios, np.zeros(FRAMES, FRAME))
    score, words = best_of(search)
    plain_score, _, plain_words = max(decode(network.graph, ratios, {0: 0.0}))
    assert (score, words) == (pytest.approx(plain_score, abs=1e-3), plain_words)
    assert score == pytest.approx(-shortest_path_cost(network.graph, ratios), abs=1e-2)


@pytest.mark.parametrize("kind", ["ctc", "triphones"])
@pytest.mark.parametrize("seed", range(4))
def test_trials_from_every_frame_under_walds_lower_bound(kind, seed):
    network, topology = network_for(kind)
    ratios = random_ratios(topology, seed)
    frames = np.zeros(FRAMES, FRAME)
    frames["lead"] = np.random.default_rng(seed).uniform(0, 3, FRAMES)
    bounds = {"reject_below": -3.5, "word_floor": -2.5}
    # Nothing passes, so no trial follows another; and the endings outlast the frames.
    rules = {"accept_above": 1e4, "edge_frames": FRAMES, "timeout_frames": FRAMES, "rivals": 1}
    search = search_for(network, topology, transcribe=False, **rules, **bounds)
    search.advance(ratios, frames)
    starts = dict(enumerate((-frames["lead"]).tolist()))
    plain_score, _, plain_words = max(decode(network.graph, ratios, starts, **bounds))
    assert best_of(search) == (pytest.approx(plain_score, abs=1e-3), plain_words)


def test_the_token_limit_holds_and_links_are_recycled():
    network, topology = network_for("triphones")
    rules = make_rules(network, 0.02, calibration_for(topology), Settings(max_tokens=16), False)
    search = Search(network, rules, 0.02)
    room = len(search._links)
    for seed in range(100):
        search.advance(random_ratios(topology, seed), np.zeros(FRAMES, FRAME))
        assert 0 < len(search.tokens) <= 4 * 16
    assert len(search._links) <= 2 * room


def test_the_two_kinds_of_search_have_symbols_of_their_own_in_every_process():
    link, rules, transcript_rules = (each._code for each in kernel.RECORD_TYPES)
    assert (rules - link, transcript_rules - link) == (1, 2)
