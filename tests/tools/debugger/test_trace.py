from itertools import islice

import numpy as np
import pytest

from decoder.search import Search
from earmark import Recognizer, Utterance
from earmark.audio import read_audio
from earmark.debugger.expectation import Cause
from earmark.debugger.trace import trace
from earmark.manifest import read_manifest
from tests.scripted import say

RATE = 16_000
SAID = "can I get a large dark roast coffee with oat milk and some brown sugar"
ARPA = "\\data\\\nngram 1=7\n\n\\1-grams:\n-99 <s>\n-0.8 </s>\n{}\n\\end\\\n".format(
    "".join(f"-0.8 {word}\n" for word in ("large", "dark", "roast", "coffee", "elephant"))
)


@pytest.fixture(scope="module")
def coffee():
    return Recognizer("coffee")


@pytest.fixture(scope="module")
def traced(coffee, samples):
    return trace(coffee, samples, RATE)


@pytest.fixture
def grammar(tmp_path):
    def write(text, name="grammar.yaml"):
        (path := tmp_path / name).write_text(text)
        return path

    return write


def decode(recognizer, samples):
    stream = recognizer.stream()
    return stream.feed(samples) + stream.finish()


def word_span(traced, first, last):
    (utterance,) = (event for event in traced.events if isinstance(event, Utterance))
    times = {word: (start, end) for word, start, end in utterance.words}
    return round((times[first][0] - 0.06) * RATE), round((times[last][1] + 0.06) * RATE)


@pytest.mark.parametrize(
    "settings", [{}, {"model": "sphinx"}, {"mode": "classify"}, {"strict": True, "nbest": 3}]
)
def test_tracing_changes_no_event(samples, settings):
    if "model" in settings:
        pytest.importorskip("pocketsphinx")
    recognizer = Recognizer("coffee", **settings)
    twice = np.concatenate([samples, np.zeros(RATE, np.float32), samples[: 3 * RATE]])
    events = decode(recognizer, twice)
    assert events
    assert trace(recognizer, twice, RATE, expect="cancel my order").events == events


def test_tracing_changes_no_event_in_real_speech(coffee, shared):
    for name in ("barista.jsonl", "unrelated.jsonl"):
        for row in islice(read_manifest(shared / name), 2):
            audio = read_audio(row.audio, RATE)[0]
            assert trace(coffee, audio, RATE).events == decode(coffee, audio)


def test_tracing_leaves_plain_streams_alone(coffee, traced):
    assert type(coffee.stream()._search) is Search


def test_each_landmark_has_one_accepted_trial_that_rises_while_it_is_spoken(traced):
    (utterance,) = (event for event in traced.events if isinstance(event, Utterance))
    accepted = [trial for trial in traced.trials if trial.outcome == "accepted"]
    assert sorted(trial.lane for trial in accepted) == sorted(["command", *utterance.slots])
    roast = next(trial for trial in accepted if trial.lane == "roast")
    landmark = next(mark for mark in utterance.landmarks if mark.name == "roast")
    assert roast.words == "dark roast"
    assert roast.ratios[0] < traced.accept_above < roast.ratios[-1]
    passed = roast.frames[np.argmax(np.greater(roast.ratios, traced.accept_above))]
    assert landmark.start <= roast.rise()[0] * 0.02 <= passed * 0.02 <= landmark.end


def test_a_trial_that_waits_times_out_and_one_that_is_contradicted_is_rejected(
    grammar, samples, traced
):
    path = grammar(
        "intents: {order: {sentences: ['{drink}']}}\n"
        "lists: {drink: {values: [dark roast elephant trunk umbrella]}}"
    )
    # No rival is near, so only the test and the timeout can end the trial.
    recognizer = Recognizer(path, beam=500)
    start, end = word_span(traced, "dark", "roast")
    paused = np.concatenate([samples[start:end], np.zeros(4 * RATE, np.float32)])

    def outcomes(audio):
        return [
            trial.outcome
            for trial in trace(recognizer, audio, RATE).trials
            if trial.lane == "drink"
        ]

    assert outcomes(paused)[0] == "timed out"
    assert outcomes(samples[start:])[0] == "rejected"


def test_predictions_follow_the_words(traced):
    after_with = [
        m
        for m in traced.moments
        if m.hypotheses and m.hypotheses[0].words[-1:] == [("with", "<top>")]
    ]
    assert after_with
    assert all("oat" in moment.words or "milk" in moment.slots for moment in after_with)
    assert all("size" not in moment.slots for moment in after_with)
    assert {"can", "cancel"} & set(traced.moments[0].words)


@pytest.mark.parametrize(
    ("expect", "settings", "cause", "telling"),
    [
        (SAID, {}, Cause.HEARD, "means the same"),
        (SAID.replace("coffee", "frappuccino"), {}, Cause.GRAMMAR, 'no word "frappuccino"'),
        (f"{SAID} and caramel", {}, Cause.GRAMMAR, '"caramel"'),
        ("order my the", {}, Cause.GRAMMAR, "in this order"),
        ("don't give me a latte", {}, Cause.GRAMMAR, "negates"),
        (SAID, {"wake": "hey barista"}, Cause.GRAMMAR, "wake phrase"),
        (
            SAID.replace("large", "small"),
            {"miss": 1e-12},
            Cause.OUTSCORED,
            '"large" in place of "small"',
        ),
        (SAID, {"false_accept": 1e-200}, Cause.THRESHOLD, "a command needs 460.5"),
        (SAID, {"timeout_s": 0.1}, Cause.PRUNED, "timed out"),
        (SAID, {"beam": 0.3}, Cause.PRUNED, "would have passed"),
    ],
)
def test_the_verdict_names_the_cause(samples, expect, settings, cause, telling):
    verdict = trace(Recognizer("coffee", **settings), samples, RATE, expect=expect).verdict
    assert verdict.cause == cause, verdict
    assert telling in verdict.reason


def test_a_wrong_pronunciation_is_named_with_the_phones_that_were_heard(grammar, samples):
    path = grammar(
        f"intents: {{order: {{sentences: [{SAID}]}}}}\npronunciations: {{coffee: Z UW M B ER SH}}"
    )
    verdict = trace(Recognizer(path), samples, RATE, expect=SAID).verdict
    assert verdict.cause == Cause.PRONUNCIATION, verdict
    assert verdict.reason.startswith('"coffee" fits the sounds')
    assert {"K", "F"} & set(verdict.reason.split("more like")[1].split())


def test_a_long_pause_is_named_when_it_splits_a_command(coffee, samples, traced):
    _, cut = word_span(traced, "milk", "milk")
    paused = np.insert(samples, cut + RATE // 10, np.zeros(3 * RATE))
    verdict = trace(coffee, paused, RATE, expect=SAID).verdict
    assert verdict.cause == Cause.PRUNED, verdict
    assert "ended the command" in verdict.reason


@pytest.mark.parametrize("model", ["neural", "sphinx"])
def test_the_expected_path_is_aligned_as_the_real_search_aligns_it(samples, model):
    if model == "sphinx":
        pytest.importorskip("pocketsphinx")
    recognizer = Recognizer("coffee", model=model)
    utterance = next(event for event in decode(recognizer, samples) if isinstance(event, Utterance))
    found = trace(recognizer, samples, RATE, expect=utterance.text)
    assert [word.text for word in found.verdict.words] == utterance.text.split()
    ends = [end for _, _, end in utterance.words]
    assert [word.end for word in found.verdict.words] == pytest.approx(ends, abs=0.05)
    assert {t.lane for t in found.trials if t.outcome == "accepted"} >= utterance.slots.keys()


def test_dictation_is_followed_and_its_unknown_words_are_named(grammar, samples):
    grammar("large dark roast coffee\nsmall green tea\n", "drinks.txt")
    path = grammar(
        "intents: {order: {sentences: ['can I get a {drink} with oat milk']}}\n"
        "lists: {drink: {dictation: {text: drinks.txt}}}"
    )
    recognizer, sentence = Recognizer(path), "can I get a {} with oat milk".format

    def verdict(drink):
        return trace(recognizer, samples[:53_000], RATE, expect=sentence(drink)).verdict

    assert [word.text for word in verdict("small green tea").words][4:7] == [
        "small",
        "green",
        "tea",
    ]
    assert verdict("quorvale").reason == 'dictation has no word "quorvale"'


def test_an_ngram_gives_a_word_graph_and_verdicts_from_it(grammar, samples, traced):
    recognizer = Recognizer(grammar(ARPA, "words.arpa"))
    audio = np.pad(samples[slice(*word_span(traced, "dark", "coffee"))], RATE // 2)
    found = trace(recognizer, audio, RATE, expect="dark roast coffee")
    assert found.events == decode(recognizer, audio)
    assert found.word_graph.error(["dark", "roast", "coffee"]) == 0
    assert found.verdict.cause == Cause.HEARD
    assert trace(recognizer, audio, RATE, expect="dark tea").verdict.cause == Cause.GRAMMAR
    assert trace(recognizer, audio, RATE, expect="dark elephant").verdict.cause == Cause.PRUNED


def test_a_command_that_was_not_expected_is_named(scripted):
    audio = say("can i get a latte 2.0 cancel my order")
    verdict = trace(scripted("coffee"), audio, RATE, expect="can I get a latte").verdict
    assert 'but so is "cancel my order"' in verdict.reason
