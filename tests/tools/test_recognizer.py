"""The streaming API, compiled files, the cache and live lists."""

import itertools
import json
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import example, given
from hypothesis import strategies as st

import earmark
from decoder.files import load_archive, save_archive
from decoder.graph import FORMAT_VERSION
from decoder.samples import Blocker
from tests.scripted import hear, meanings, say, utterances
from wfst.grammars import locate

CLIP = locate("coffee").with_name("coffee-order.flac")
ORDER = {"size": "large", "roast": "dark", "drink": "coffee", "milk": "oat", "sugar": "brown"}
STORED = Path(__file__).with_name("stored")
PAGER = "lists:\n  doctor: [Miller, Garcia]\nintents:\n  page: {sentences: ['page {doctor}']}\n"


@pytest.fixture(scope="module", params=["neural", "sphinx"])
def coffee(request):
    return earmark.Recognizer("coffee", model=request.param)


@pytest.fixture(scope="module")
def clip():
    return soundfile.read(CLIP, dtype="int16")[0]


@pytest.fixture(scope="module")
def graph_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("graph") / "coffee.graph"
    earmark.Recognizer("coffee").save(path)
    return path


def test_the_bundled_clip(coffee, clip):
    assert meanings(hear(coffee, clip)) == [("orderDrink", ORDER)]


@pytest.mark.parametrize("rate", [16_000, 8_000, 44_100])
def test_no_block_ends_before_the_samples_awaited(rate):
    blocker, wakes, blocks = Blocker(rate, 16_000, 6400), 0, 0
    while blocks < 50:
        assert not list(blocker.feed(np.zeros(blocker.samples_awaited - 1, np.int16)))
        blocks += len(list(blocker.feed(bytes(2))))
        wakes += 1
    assert wakes < 4 * blocks


@pytest.mark.parametrize("rate", [16_000, 8_000, 44_100])
def test_any_chunking_gives_the_same_events(coffee, clip, rate):
    data = soxr.resample(clip, 16_000, rate).tobytes()
    whole = hear(coffee.stream(rate), data)
    assert utterances(whole)
    for sizes in ([320], [0, 1, 7, 4001, 30_000]):
        stream, events, at = coffee.stream(rate), [], 0
        for size in itertools.cycle(sizes):
            if at >= len(data):
                break
            fresh = stream.feed(data[at : at + size])
            assert all(at < round(event.decided_at * rate) * 2 <= at + size for event in fresh)
            events, at = events + fresh, at + size
        assert events + stream.finish() == whole


def test_bytes_integers_and_floats_are_the_same_audio(coffee, clip):
    kinds = (clip.tobytes(), clip / 32768, clip.astype(np.int32) << 16, clip[:, None])
    assert all(hear(coffee, audio) == hear(coffee, clip) for audio in kinds)


@pytest.mark.parametrize("fault", [np.nan, np.inf, 1e30])
def test_faulty_samples_cannot_poison_a_stream(coffee, clip, fault):
    stream = coffee.stream()
    assert stream.feed(np.full(20_000, fault, np.float32)) == []
    assert meanings(hear(stream, clip)) == [("orderDrink", ORDER)]


@pytest.mark.parametrize("audio", [np.zeros(0), np.zeros(50_000), np.ones(50_000), b"\x01"])
def test_empty_and_silent_audio_give_no_command(coffee, audio):
    assert utterances(hear(coffee, audio)) == []


@pytest.mark.parametrize("chunk", [np.zeros((10, 2)), np.zeros(10, np.uint8), [0, 1], "text"])
def test_what_is_not_mono_audio_is_refused(coffee, chunk):
    with pytest.raises(earmark.AudioError):
        coffee.stream().feed(chunk)


def test_threads_share_a_recognizer(coffee, clip):
    results = []
    threads = [threading.Thread(target=lambda: results.append(hear(coffee, clip))) for _ in "abc"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == [hear(coffee, clip)] * 3


def test_a_list_is_swapped_on_a_running_stream(scripted):
    recognizer = scripted(PAGER)
    stream, top = recognizer.stream(), recognizer.graph.top
    assert meanings(stream.feed(say("page okonkwo"))) == []
    under_way = say("page 0.4 garcia")
    events = stream.feed(under_way[:24_000])
    recognizer.set_list("doctor", ["Okonkwo", "Miller"])
    events += hear(stream, np.concatenate([under_way[24_000:], say("page okonkwo 3 page garcia")]))
    assert [slots["doctor"] for _, slots in meanings(events)] == ["Garcia", "Okonkwo"]
    assert recognizer.graph.top is top
    assert recognizer.parse("page okonkwo")[0].slots == {"doctor": "Okonkwo"}


def test_a_list_that_was_inlined_can_be_swapped(clip):
    recognizer = earmark.Recognizer("coffee", model="sphinx")
    recognizer.set_list("drink", [{"in": "coffee", "out": "filter"}, "tea"])
    assert meanings(hear(recognizer, clip)) == [("orderDrink", ORDER | {"drink": "filter"})]


def test_a_broken_list_leaves_the_old_one(scripted, tmp_path):
    recognizer = scripted(PAGER)
    with pytest.raises(earmark.GrammarError, match=r"missing\.txt"):
        recognizer.set_list("doctor", tmp_path / "missing.txt")
    with pytest.raises(earmark.SettingError, match="its lists are doctor"):
        recognizer.set_list("nurse", ["Ann"])
    with pytest.raises(earmark.GrammarError, match="cannot be a mapping"):
        recognizer.set_list("doctor", {"Ann": 7})
    assert recognizer.parse("page miller")


def test_compiled_graphs_and_lists_need_no_pynini(graph_file, tmp_path):
    earmark.compile_list([{"in": "coffee", "out": "filter"}], tmp_path / "drinks")
    program = f"""
import sys; sys.modules["pynini"] = None
import earmark, soundfile
stream = earmark.Recognizer({str(graph_file)!r}, lists={{"drink": sys.argv[1]}}).stream()
events = stream.feed(soundfile.read({str(CLIP)!r})[0]) + stream.finish()
print(events[-1].slots["drink"])
"""
    command = [sys.executable, "-c", program, tmp_path / "drinks"]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "filter\n"


def test_the_cache_goes_by_content(tmp_path, monkeypatch):
    grammar, names = tmp_path / "pager.yaml", tmp_path / "names.txt"
    grammar.write_text(PAGER)

    def knows(name):
        return bool(earmark.Recognizer(grammar, lists={"doctor": names}).parse(f"page {name}"))

    names.write_text("Ann\n")
    assert knows("ann")
    names.write_text("Bob\n")
    assert (knows("ann"), knows("bob")) == (False, True)
    monkeypatch.setattr("wfst.compile.compile_file", None)
    assert knows("bob")


def test_a_graph_for_another_model_is_refused(graph_file):
    with pytest.raises(
        earmark.GraphError, match=r"coffee\.graph: compiled for .*'neural'.*'sphinx'"
    ):
        earmark.Recognizer(graph_file, model="sphinx")


def test_an_interrupted_save_leaves_the_old_graph(graph_file, tmp_path, monkeypatch):
    def interrupted(file, **_):
        file.write(b"half")
        raise KeyboardInterrupt

    recognizer, target = earmark.Recognizer(graph_file), tmp_path / "old.graph"
    target.write_bytes(b"old")
    monkeypatch.setattr(np, "savez", interrupted)
    with pytest.raises(KeyboardInterrupt):
        recognizer.save(target)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@given(st.integers(0, 10**6), st.booleans())
@example(129, False)  # In an array's header, which NumPy tokenises
def test_a_damaged_file_is_refused_by_name_or_still_whole(graph_file, place, truncate):
    data = bytearray(graph_file.read_bytes())
    data[place % len(data)] ^= 0x55
    damaged = graph_file.with_name("damaged.graph")
    damaged.write_bytes(data[: place % len(data)] if truncate else data)
    try:
        assert earmark.Recognizer(damaged).parse("get me a latte")[0].slots == {"drink": "latte"}
    except earmark.GraphError as error:
        assert "damaged.graph" in str(error)


@given(st.data())
def test_no_graph_takes_the_search_out_of_bounds(graph_file, clip, data):
    """The checksums are right here, so only the loader's own checks stand in the way."""
    header, arrays = load_archive(graph_file, "graph", FORMAT_VERSION)
    cells = arrays[data.draw(st.sampled_from([k for k in arrays if len(arrays[k])]))].view(np.int32)
    value = data.draw(st.integers(-2, 60) | st.integers(-(2**31), 2**31 - 1))
    cells[data.draw(st.integers(0, len(cells) - 1))] = value
    save_archive(forged := graph_file.with_name("forged.graph"), "graph", 1, header, arrays)
    try:
        recognizer = earmark.Recognizer(forged)
        stream = recognizer.stream()
    except earmark.GraphError:
        return
    network = stream._search.network
    assert network.arcs["target"].view(np.uint32).max() < len(network.states) - 1
    assert network.arcs["output"].view(np.uint32).max() < len(network.labels)
    assert network.arcs["input"].view(np.uint32).max() < len(network.sounds)
    hear(stream, clip[:24_000])
    recognizer.parse("can i get a large latte")


def test_a_newer_format_is_refused(graph_file, tmp_path):
    header, arrays = load_archive(graph_file, "graph", FORMAT_VERSION)
    save_archive(tmp_path / "new.graph", "graph", 0, header | {"version": 99}, arrays)
    with pytest.raises(earmark.GraphError, match="needs a newer Earmark"):
        earmark.Recognizer(tmp_path / "new.graph")


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_stored_graphs_still_open(scripted, version):
    recognizer = scripted(STORED / f"pager-{version}.graph")
    assert meanings(hear(recognizer, say("page garcia"))) == [("page", {"doctor": "Garcia"})]


def test_real_orders(shared):
    recognizer = earmark.Recognizer(shared / "barista/coffee_maker.yaml")
    rows = [json.loads(line) for line in (shared / "barista.jsonl").read_text().splitlines()[::8]]
    right = sum(
        meanings(hear(recognizer, soundfile.read(shared / row["audio"])[0]))
        == [(row["intent"], row["slots"])]
        for row in rows
    )
    assert right >= 0.9 * len(rows)


def test_real_unrelated_speech(shared):
    recognizer = earmark.Recognizer(shared / "barista/coffee_maker.yaml")
    for line in (shared / "unrelated.jsonl").read_text().splitlines()[::16]:
        audio = soundfile.read(shared / json.loads(line)["audio"])[0]
        assert utterances(hear(recognizer, audio)) == []
