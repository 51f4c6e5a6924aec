"""The two error rates really decide: they move errors and decision times as Wald predicts."""

import numpy as np
import pytest

import earmark
from decoder.settings import Settings
from earmark import Landmark
from tests.scripted import hear, say, utterances

GRAMMAR = """
lists:
  city: [baltimore, birmingham, bangalore]
intents:
  fly: {sentences: ["fly me to {city} tomorrow morning"]}
"""
DIRECTIONS = "intents:\n  north: {sentences: [north]}\n  south: {sentences: [south]}\n"


def test_thresholds_are_walds():
    settings = Settings(false_accept=0.05, miss=0.1)
    assert np.exp([settings.accept_above, settings.reject_below]) == pytest.approx([18, 0.1 / 0.95])


@pytest.mark.parametrize("name", ["false_accept", "miss"])
@pytest.mark.parametrize("rate", [0, 0.5, -1, float("nan")])
def test_a_rate_outside_its_range_is_refused(name, rate):
    with pytest.raises(earmark.SettingError, match=r"above 0 and below 0\.5"):
        earmark.Recognizer("coffee", **{name: rate})


def test_a_lower_false_accept_rate_decides_later(scripted):
    audio = say("fly me to baltimore tomorrow morning")
    times = []
    for rate in (0.1, 1e-6, 1e-11, 1e-16):
        events = hear(scripted(GRAMMAR, false_accept=rate), audio)
        committed = [e for e in events if getattr(e, "status", None) == "committed"]
        times.append(committed[0].decided_at)
    assert times == sorted(times)
    assert times[-1] - times[0] > 0.5


def test_a_lower_false_accept_rate_accepts_fewer_other_words(scripted):
    rng = np.random.default_rng(1)
    words = ["mouth", "fourth", "sound", "nor", "forth", "month"] * 10
    takes = [say(word, clarity=5, noise=1.5, rng=rng, after=0.6) for word in words]
    accepted = []
    for rate in (0.3, 0.01, 0.0003):
        recognizer = scripted(DIRECTIONS, false_accept=rate)
        accepted.append(sum(bool(utterances(hear(recognizer, take))) for take in takes))
    assert accepted[0] > accepted[1] > accepted[2]


def test_a_higher_miss_rate_gives_up_on_more_true_commands(scripted):
    rng = np.random.default_rng(2)
    sentence = "fly me to baltimore tomorrow morning"
    takes = [say(sentence, clarity=4.5, noise=2, rng=rng, after=0.6) for _ in range(40)]
    missed = []
    for rate in (0.4, 0.1, 1e-6):
        recognizer = scripted(GRAMMAR, miss=rate)
        missed.append(sum(not utterances(hear(recognizer, take)) for take in takes))
    assert missed[0] > missed[1] > missed[2]


def test_the_timeout_ends_an_undecided_trial_but_not_one_that_gains(scripted):
    grammar = "intents:\n  a: {sentences: [go telescope observation programme for tomorrow]}\n"
    words = "telescope observation programme for tomorrow"
    settings = {"false_accept": 1e-5, "timeout_s": 1.0}
    assert utterances(hear(scripted(grammar, **settings), say(f"go 0.6 {words}")))
    assert not utterances(hear(scripted(grammar, **settings), say(f"go 1.4 {words}")))


def test_the_order_weighs_rivals(scripted):
    """At order 1 several weak rivals add up; at a high order only the strongest counts."""
    grammar = "lists:\n  x: [bat, cat, fat, hat, mat, pat, rat, sat]\n"
    grammar += "intents:\n  a: {sentences: ['show me a {x} tomorrow morning']}\n"
    takes = [say("show me a bat tomorrow morning", clarity=c) for c in np.arange(4, 12, 0.5)]

    def early_decisions(order):
        recognizer = scripted(grammar, order=order, false_accept=0.2)
        events = [event for take in takes for event in hear(recognizer, take)]
        marks = [event for event in events if isinstance(event, Landmark) and event.name == "x"]
        return sum(m.status == "committed" and m.decided_at < m.end + 1 for m in marks)

    assert early_decisions(8) > early_decisions(1)
