"""Plain transcription and its word graphs, on scripted speech and on a synthetic language."""

import numpy as np
import pytest

from decoder.slf import read_slf, write_slf
from decoder.wordgraph import PAUSE, UNKNOWN
from earmark import Recognizer
from tests.benchmarks.word_graphs import write_bigram
from tests.scripted import RATE, hear, say
from tests.tools import toy_language

SENTENCES = "go to the sea", "i see the boat", "the goat can see", "go to the coat", "oh", "o"


def bigram(folder, sentences):
    sentences = [sentence.split() for sentence in sentences]
    write_bigram(folder / "words.arpa", sentences, {word for each in sentences for word in each})
    return folder / "words.arpa"


@pytest.fixture
def recognizer(scripted, tmp_path):
    return scripted(bigram(tmp_path, SENTENCES), word_graphs=True, nbest=4)


def heard_graph(recognizer, audio):
    hear(stream := recognizer.stream(), audio)
    return stream.word_graph()


def test_bigram_tells_homophones_apart_and_a_pause_ends_an_utterance(recognizer):
    events = hear(recognizer, say("i sea the boat 2 go to the see"))
    assert [(e.intent, e.text) for e in events] == [(None, SENTENCES[1]), (None, SENTENCES[0])]
    assert events[0].start == pytest.approx(0.4, abs=0.03)
    assert events[0].decided_at < events[1].start
    texts, scores = zip(*((each.text, each.score) for each in events[0].alternatives), strict=True)
    assert texts[:2] == ("i see the boat", "i sea the boat")
    assert len(set(texts)) == len(texts)
    assert list(scores) == sorted(scores, reverse=True)


def test_words_that_sound_and_score_alike_go_to_the_first_listed(recognizer):
    for seed in range(5):
        audio = say("oh", noise=1, rng=np.random.default_rng(seed))
        assert [event.text for event in hear(recognizer, audio)] == ["o"]


def test_graph_keeps_a_spoken_word_that_lost(recognizer):
    audio = (say("go to the goat", clarity=14) + say("go to the coat", clarity=14)) / 2
    graph = heard_graph(recognizer, audio)
    assert graph.best_path().text == "go to the coat"
    assert graph.error(["go", "to", "the", "goat"]) == 0
    assert graph.density(4) <= 10


def test_unknown_words_and_pauses_have_arcs(recognizer):
    graph = heard_graph(recognizer, say("i see 0.5 the 0.4 refrigerator"))
    *known, (unknown, start, _) = graph.best_path().words[:4]
    assert [word for word, _, _ in known] == ["i", "see", "the"]
    assert unknown == UNKNOWN
    assert start > known[-1][2] + 0.3
    pauses = np.flatnonzero(graph.word == graph.vocabulary.index(PAUSE))
    spans = np.column_stack([graph.times[graph.start[pauses]], graph.times[graph.end[pauses]]])
    assert [known[1][2], known[2][1]] in spans.tolist()


def test_graph_is_readable_mid_stream_without_changing_the_result(recognizer, tmp_path):
    audio = say("i see the boat 2 go to the sea", noise=1.5, rng=np.random.default_rng(0))
    stream, events, growing = recognizer.stream(), [], []
    for at in range(0, len(audio), 777):
        events += stream.feed(audio[at : at + 777])
        growing.append(stream.word_graph().best_path().text)
    assert events + stream.finish() == hear(recognizer, audio)
    assert {"", "i see", "i see the boat go to"} <= set(growing)
    write_slf(stream.word_graph(), tmp_path / "graph.slf")
    assert read_slf(tmp_path / "graph.slf").best_path().text == "i see the boat go to the sea"


@pytest.mark.parametrize("seconds", [0, 5])
def test_silence_has_no_words(recognizer, seconds):
    assert hear(recognizer, np.zeros(seconds * RATE, np.float32)) == []


def test_talk_with_no_pause_is_cut_into_utterances(recognizer):
    events = hear(recognizer, say("i see the boat " * 60))
    assert len(events) > 1
    assert abs(sum(len(event.words) for event in events) - 240) <= 2


def test_nonword_models_mark_a_word_left_out(tmp_path):
    arpa = bigram(tmp_path, ["mu schi", "schi mu"])
    recognizer = Recognizer(arpa, model=toy_language.STORED_MODEL, word_graphs=True)
    for said, heard in ("mu schi mu", "mu schi mu"), ("imaö", UNKNOWN):
        hear(stream := recognizer.stream(toy_language.RATE), toy_language.say(said, seed=99))
        assert stream.word_graph().best_path().text == heard
