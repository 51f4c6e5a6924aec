"""What is heard and what is ignored, on scripted speech. Text must mean the same."""

import pytest

from earmark import Landmark, NoInput, NoMatch, Recognizer, Utterance
from earmark.audio import read_audio
from tests.scripted import hear, meanings, say, utterances

HOME = """
lists:
  colour: [red, green, yellow]
  fruit: [pears, plums]
  room: [kitchen, bedroom]
intents:
  raise: {sentences: ["raise [the] blinds"]}
  boil: {sentences: ["boil [the] kettle"]}
  paint: {sentences: ["({colour})+ paint"]}
  home: {sentences: [go home]}
  water: {sentences: [water the lawn]}
  unlock: {sentences: [unlock the door]}
  quiet: {sentences: [do not disturb]}
  tea: {sentences: ["tea [with] [{lemon}]"]}
  buy: {sentences: ["buy ({number:quantity} {fruit})+"]}
  gate: {sentences: ["gate {number}"]}
  light: {sentences: ["light the {room} lamp"]}
  brew: {sentences: [brew]}
  halt: {sentences: [halt]}
  window: {sentences: [window]}
  aisle: {sentences: [aisle]}
""".replace("  room:", "  lemon: [lemon]\n  room:")
LATTE = {"drink": "latte"}
LARGE = {"size": "large", "drink": "latte"}

HOME_CASES = {
    "glue": [],
    "do not under any circumstances unlock the door": [],
    "don't 0.5 um 0.5 uh unlock the door": [],
    "no need to unlock the door": [],
    "tea but without a slice of lemon": [("tea", {})],
    "you know unlock the door": [("unlock", {})],
    "raise the kettle": [],
    "red go home": [("home", {})],
    "er water um the lawn": [("water", {})],
    "never water the lawn": [],
    "i can't unlock the door": [],
    "he didn't water the lawn": [],
    "don't unlock the door": [],
    "please do not ever unlock the door": [],
    "water the lawn don't unlock the door": [("water", {})],
    "water the lawn and unlock the door": [("water", {}), ("unlock", {})],
    "water the lawn and don't unlock the door": [("water", {})],
    "water the lawn but never unlock the door": [("water", {})],
    "do not under any circumstances unlock the door and water the lawn": [("water", {})],
    "don't water the lawn or unlock the door": [],
    "don't water the lawn but unlock the door": [("unlock", {})],
    "water the lawn then unlock the door": [("water", {}), ("unlock", {})],
    "light the kitchen lamp but light the bedroom lamp": [
        ("light", {"room": "kitchen"}),
        ("light", {"room": "bedroom"}),
    ],
    "i'm not going to bed 0.3 water the lawn": [("water", {})],
    "tea except lemon": [],
    "do not disturb": [("quiet", {})],
    "tea no lemon": [("tea", {})],
    "tea without lemon": [("tea", {})],
    "tea with lemon": [("tea", {"lemon": "lemon"})],
    "buy three pears six plums": [("buy", {"quantity": [3, 6], "fruit": ["pears", "plums"]})],
    "gate thirteen": [("gate", {"number": 13})],
    "gate thirty": [("gate", {"number": 30})],
    "gate forty 0.3 eight": [("gate", {"number": 48})],
    "gate eighteen hundred": [("gate", {"number": 1800})],
    "gate nought point three": [("gate", {"number": 0.3})],
    "light the kitchen lamp no the bedroom": [("light", {"room": "bedroom"})],
    "light the garage lamp": [],
    "halt": [("halt", {})],
    "um halt please": [("halt", {})],
    "the train came to a halt outside": [],
}
COFFEE_CASES = {
    "can i get a large latte": LARGE,
    "well you know can i get a large latte for my sister": LARGE,
    "can i get a large what do they call it latte": LARGE,
    "can i get a large 1.0 latte": LARGE,
    "can i get a large large latte": LARGE,
    "never mind can i get a large latte": LARGE,
    "can i get a small no a large latte": LARGE,
    "can i get a small sorry large latte": LARGE,
    "can i get a small latte no large": LARGE,
    "can i get a latte no sugar": LATTE,
    "can i get a latte with no sugar": LATTE,
    "can i get a latte without sugar": LATTE,
    "can i get a latte without milk or sugar": LATTE,
    "can i get a latte with no cream or sugar": LATTE,
    "can i get a latte i don't want sugar": LATTE,
    "can i get a latte with honey instead of oat milk": LATTE | {"sugar": "honey"},
    "can i get a latte with oat milk instead of milk": LATTE | {"milk": "oat"},
    "can i get a latte with honey and no milk": LATTE | {"sugar": "honey"},
    "can i get a latte with sugar no sugar": LATTE,
    "can i get a latte with honey no sugar": LATTE | {"sugar": "honey"},
    "can i get a latte with soy milk no almond milk": LATTE | {"milk": "almond"},
    "can i get a medium latte": LATTE | {"size": "medium"},
    "can i get a medium roast latte": LATTE | {"roast": "medium"},
    "i don't want a latte": None,
    "i want no latte": None,
    "i would not like a latte": None,
    "no i'd like a latte": LATTE,
}


def as_text(recognizer, script):
    words = " ".join(word for word in script.split() if not word[0].isdigit())
    return [(reading.intent, reading.slots) for reading in recognizer.parse(words)]


@pytest.mark.parametrize(("script", "expected"), HOME_CASES.items())
def test_commands(scripted, script, expected):
    recognizer = scripted(HOME)
    assert meanings(hear(recognizer, say(script))) == expected
    assert as_text(recognizer, script) == expected


@pytest.mark.parametrize(("script", "slots"), COFFEE_CASES.items())
def test_orders(scripted, script, slots):
    recognizer = scripted("coffee")
    expected = [("orderDrink", slots)] if slots else []
    assert meanings(hear(recognizer, say(script))) == expected
    assert as_text(recognizer, script) == expected


@pytest.mark.parametrize(
    ("script", "heard"),
    [
        ("go home", True),
        ("red go home", False),
        ("go home today", False),
        ("water please the lawn", False),
        ("gate well maybe thirty", False),
    ],
)
def test_strict_takes_whole_sentences_only(scripted, script, heard):
    recognizer = scripted(HOME, strict=True)
    assert bool(utterances(hear(recognizer, say(script)))) == heard
    assert bool(recognizer.parse(script)) == heard


def test_good_words_do_not_pay_for_one_that_is_clearly_another(scripted):
    assert meanings(hear(scripted(HOME), say("unlock the car", clarity=12))) == []


def test_dictation_begun_in_stray_talk_does_not_drown_a_command(scripted):
    text = "well put all that aside for now and then check my schedule for tomorrow 0.2 he said"
    assert [intent for intent, _ in meanings(hear(scripted("organizer"), say(text)))] == [
        "check_schedule"
    ]


def test_length_alone_makes_no_command_of_babble(shared):
    """Where the network is unsure, any sentence fits about as well as the background."""
    babble = read_audio(shared / "noise" / "train" / "coffee-shop.opus", 16_000)[0]
    assert utterances(hear(Recognizer("home"), babble)) == []


def test_a_slot_with_a_close_rival_is_tentative_in_good_time(scripted):
    grammar = "lists:\n  x: [bat, pat]\n"
    grammar += "intents:\n  a: {sentences: ['show me a {x} tomorrow morning after breakfast']}\n"
    events = hear(scripted(grammar), say("show me a bat tomorrow morning after breakfast"))
    first, last = (e for e in events if isinstance(e, Landmark) and e.name == "x")
    assert (first.status, last.status) == ("tentative", "committed")
    assert first.decided_at - first.end < 0.5 < last.decided_at - last.end


def test_slots_are_reported_while_the_order_is_spoken(scripted):
    events = hear(scripted("coffee"), say("can i get a large dark roast latte with oat milk"))
    *marks, utterance = events
    slots = {mark.name: mark for mark in reversed(marks)}
    assert slots.keys() == {"command", "size", "roast", "drink", "milk"}
    assert slots["size"].decided_at < slots["roast"].end
    assert slots["drink"].decided_at < utterance.end
    assert "drink" in slots["size"].expected
    assert "size" not in slots["size"].expected
    assert {mark.name: mark.decided_at for mark in utterance.landmarks} == {
        name: mark.decided_at for name, mark in slots.items()
    }


def test_only_the_detected_commands_details_are_expected(scripted):
    events = hear(scripted(HOME), say("light the 0.6 kitchen lamp"))
    assert (events[0].name, events[0].intent, events[0].expected) == ("command", "light", ("room",))


def test_a_correction_retracts(scripted):
    events = hear(scripted("coffee"), say("can i get a small 0.4 no a large latte"))
    sizes = [(e.value, e.status) for e in events if isinstance(e, Landmark) and e.name == "size"]
    assert sizes == [("small", "committed"), ("small", "retracted"), ("large", "committed")]


def test_a_landmark_is_tentative_until_its_command_passes(scripted):
    events = hear(scripted(HOME), say("the weather is yellow 0.5 green paint"))
    yellow = [e.status for e in events if isinstance(e, Landmark) and e.value == "yellow"]
    assert yellow == ["tentative", "committed"]


def test_what_comes_to_nothing_is_retracted(scripted):
    events = hear(scripted(HOME), say("light the kitchen ceiling fixtures tomorrow afternoon"))
    statuses = [e.status for e in events if isinstance(e, Landmark) and e.name == "room"]
    assert (statuses[-1], utterances(events)) == ("retracted", [])


def test_a_missing_part_is_waited_for_and_then_asked_for(scripted):
    (utterance,) = utterances(hear(scripted("coffee"), say("can i get a large")))
    assert (utterance.complete, utterance.expected[0]) == (False, "drink")
    assert utterance.decided_at - utterance.end > 1.4


def test_a_command_that_nothing_can_follow_ends_promptly(scripted):
    (closed,) = utterances(hear(scripted(HOME), say("water the lawn")))
    (open_ended,) = utterances(hear(scripted(HOME), say("gate forty")))
    assert closed.decided_at - closed.end < 0.25 < open_ended.decided_at - open_ended.end < 0.8


@pytest.mark.parametrize("after", [0, 0.1, 0.3, 0.6, 3])
def test_one_result_however_soon_the_stream_closes(scripted, after):
    stream = scripted(HOME).stream()
    assert meanings(hear(stream, say("unlock the door", after=after))) == [("unlock", {})]
    assert stream.finish() == []


def test_silence_and_nonsense_are_different_outcomes(scripted):
    events = hear(scripted(HOME, no_input_s=3), say("nice weather 1.5 halt", before=3.5, after=1))
    outcomes = [type(event) for event in events if not isinstance(event, Landmark)]
    assert outcomes == [NoInput, NoMatch, Utterance]


def test_intents_and_slots_switch_off_and_on_with_no_audio_lost(scripted):
    stream = scripted(HOME).stream()
    stream.disable("aisle", "room")
    audio = say("aisle 1 window 1 light the kitchen lamp")
    assert meanings(stream.feed(audio)) == [("window", {})]
    audio = say("aisle", before=0)
    assert stream.feed(audio[:1500]) == []
    stream.enable("aisle")
    assert meanings(hear(stream, audio[1500:])) == [("aisle", {})]


def test_a_disabled_command_does_not_take_the_one_before_it_along(scripted):
    stream = scripted(HOME).stream()
    stream.disable("unlock")
    assert meanings(hear(stream, say("water the lawn and unlock the door"))) == [("water", {})]


def test_finish_gives_every_command_still_owed(scripted):
    events = hear(scripted(HOME), say("gate forty 0.35 brew", after=0))
    assert meanings(events) == [("gate", {"number": 40}), ("brew", {})]


@pytest.mark.parametrize("wait", [1, 8])
def test_no_before_the_same_command_negates_it(scripted, wait):
    events = hear(scripted(HOME), say(f"tea with lemon {wait} no tea with lemon"))
    assert meanings(events) == [("tea", {"lemon": "lemon"})]


def test_strict_keeps_a_negation_across_a_pause(scripted):
    assert meanings(hear(scripted(HOME, strict=True), say("don't 0.35 unlock the door"))) == []


def test_a_new_list_does_not_cut_off_a_negation(scripted):
    recognizer, audio = scripted(HOME), say("never 1.0 unlock the door")
    stream = recognizer.stream()
    stream.feed(audio[:22_000])
    recognizer.set_list("room", ["cellar"])
    assert meanings(hear(stream, audio[22_000:])) == []


def test_favouring_settles_what_sounds_the_same(scripted):
    recognizer = scripted("intents:\n  a: {sentences: [write it]}\n  b: {sentences: [right it]}\n")
    for intent in "ab":
        stream = recognizer.stream()
        stream.favour(intent)
        assert meanings(hear(stream, say("right it"))) == [(intent, {})]


def test_confidence_falls_with_a_rival(scripted):
    grammar = "intents:\n  a: {sentences: [write it down]}\n  b: {sentences: [%s it down]}\n"
    confidences = [
        utterances(hear(scripted(grammar % rival, nbest=2), say("write it down")))[0].confidence
        for rival in ("shut", "ride", "right")
    ]
    assert confidences == sorted(confidences, reverse=True)
    assert confidences[-1] == pytest.approx(0.5, abs=0.05)


def test_commands_need_the_wake_phrase(scripted):
    recognizer = scripted(HOME, wake="hey kitchen")
    script = "go home 2 hey kitchen water the lawn 3 unlock the door 1 hey kitchen 3 halt"
    assert meanings(hear(recognizer, say(script))) == [("water", {}), ("halt", {})]
    assert recognizer.parse("go home") == []
    assert recognizer.parse("hey kitchen, go home")[0].intent == "home"


@pytest.mark.parametrize("mode", ["classify", "pure"])
def test_the_papers_own_modes(scripted, mode):
    events = hear(scripted("coffee", mode=mode), say("can i get a large latte"))
    assert meanings(events) == [("orderDrink", LARGE)]
    early = [event for event in events if event.decided_at < events[-1].decided_at]
    assert bool(early) == (mode == "pure")


def test_times_keep_to_the_sample_count(scripted):
    stream = scripted(HOME).stream()
    (first,) = utterances(stream.feed(say("go home")))
    stream._search.status["frame"] += (skipped := 2**32)
    (late,) = utterances(stream.feed(say("go home")))
    length_s = len(say("go home")) / 16_000
    assert late.start == pytest.approx(first.start + length_s + skipped * 0.02, abs=1e-3)


def test_a_last_word_that_lingers_does_not_hold_up_the_result(scripted):
    audio = say("send an email to john about a problem with the printer")
    frames = audio.reshape(-1, 320)
    last = frames.any(axis=1).nonzero()[0][-1]
    frames[last + 1] = frames[last] / 2
    (heard,) = utterances(hear(scripted("organizer"), audio))
    assert heard.decided_at - heard.end < 1
