import functools

import pytest

import earmark
from decoder import text_places
from decoder.errors import EarmarkError
from decoder.text import MAX_WORDS

HOUSE = """
intents:
  water: ["water the lawn"]
  unlock: ["unlock the {door}"]
  stop: [stop]
  volume: ["volume {0..10:level}"]
  paint: ["({colour})+ paint"]
  go: ["go home"]
  announce: ["announce {dictation:message}"]
  add: ["put {dictation:item} on my list"]
  move: ["move the {door} to {colour} right now"]
  tea: {command: [brew tea], details: ["{size}", "[with] {extra}"]}
lists:
  door: [front door, R2-D2 hatch]
  colour: [red, blue]
  size: [small, large]
  extra: [lemon]
skip_words: [can you]
"""


@pytest.fixture(scope="module")
def parser(tmp_path_factory):
    @functools.cache
    def parser(grammar=HOUSE, **settings):
        path = tmp_path_factory.mktemp("text") / "grammar"
        path.write_text(grammar)
        recognizer = earmark.Recognizer(path, speech=False, **settings)
        return lambda text: [(found.intent, found.slots) for found in recognizer.parse(text)]

    return parser


WATER, STOP = ("water", {}), ("stop", {})


@pytest.mark.parametrize(
    ("text", "meanings", "is_whole"),
    [
        ("Water the LAWN!", [WATER], True),
        ("can you water the lawn", [WATER], True),
        ("unlock the r2-d2 hatch", [("unlock", {"door": "R2-D2 hatch"})], True),
        ("volume 7", [("volume", {"level": 7})], True),
        ("red blue paint", [("paint", {"colour": ["red", "blue"]})], True),
        ("announce can you stop, Zoë", [("announce", {"message": "can you stop Zoë"})], True),
        ("announce now go home", [("announce", {"message": "now go home"})], True),
        ("announce I will not", [("announce", {"message": "I will not"})], True),
        (
            "announce unlock the front door",
            [("announce", {"message": "unlock the front door"})],
            True,
        ),
        ("er, water, um, the lawn", [WATER], False),
        ("well I said water the lawn today", [WATER], False),
        ("red go home", [("go", {})], False),
        ("water the lawn and go home", [WATER, ("go", {})], False),
        ("right, stop", [STOP], False),
        ("brew tea small, no, large", [("tea", {"size": "large"})], False),
        ("brew tea, no lemon", [("tea", {})], False),
        ("brew tea if you have any large", [("tea", {"size": "large"})], False),
        ("move the front door to red", [("move", {"door": "front door", "colour": "red"})], False),
        ("so they move the front door to red", [], False),
        ("put the old vacuum on", [], False),
        ("the bus stop is near", [], False),
        ("never water the lawn", [], False),
        ("don't ever unlock the front door", [], False),
        ("water home", [], False),
        ("volume 25", [], False),
        ("", [], False),
        ("?!", [], False),
    ],
)
def test_meanings(parser, text, meanings, is_whole):
    assert parser()(text) == meanings
    assert parser(strict=True)(text) == (meanings if is_whole else [])


def test_only_punctuation_starts_a_command_after_dictation(parser):
    assert parser()("announce lunch. Water the lawn") == [("announce", {"message": "lunch"}), WATER]


def test_a_templates_own_words_beat_a_slots_and_then_weights_decide(parser):
    parse = parser("""
intents:
  named: {weight: 9, sentences: ["open {thing}"]}
  door: ["open door"]
  rare: [hello]
  common: {weight: 2, sentences: [hello]}
lists: {thing: [door]}
""")
    assert parse("open door") == [("door", {})]
    assert parse("hello") == [("common", {})]


def test_in_a_home_assistant_file_the_first_block_wins_a_tie(parser):
    parse = parser("""
intents:
  open:
    data:
      - sentences: ["open {area} {kind}"]
      - sentences: ["open {name}"]
lists: {area: [hall, den, attic], kind: [blinds, door], name: [hall blinds]}
""")
    assert parse("open hall blinds") == [("open", {"area": "hall", "kind": "blinds"})]


def test_a_reading_that_the_context_refuses_does_not_hide_another(parser):
    grammar = """
intents:
  dim: {sentences: ["dim {name} [lamp] now"], requires_context: {domain: light}}
lists:
  name:
    - {in: desk, context: {domain: switch}}
    - {in: desk lamp, context: {domain: light}}
"""
    for strict in (False, True):
        assert parser(grammar, strict=strict)("dim desk lamp now") == [
            ("dim", {"name": "desk lamp"})
        ]
        assert parser(grammar, strict=strict)("dim desk now") == []


def test_a_wake_phrase_may_come_before_a_strict_command(parser):
    parse = parser(wake="hey garden", strict=True)
    assert parse("hey garden, water the lawn") == [WATER]
    assert parse("water the lawn") == []


def test_telephone_keys(parser):
    parse = parser('#ABNF 1.0;\nmode dtmf; root $pin; $pin = $key<2> "#"; $key = 0 {0} | 1 {1};')
    assert parse("1 0 #") == parse("10#") == [("pin", {"key": [1, 0]})]
    assert parse("1 0") == parse("1 0 # *") == parse("ten #") == []


def test_a_long_text_is_parsed_and_a_longer_one_refused(parser):
    assert parser()("they talk and then water the lawn " * 200) == [WATER] * 200
    with pytest.raises(EarmarkError, match="limit"):
        parser()("word " * (MAX_WORDS + 1))


def test_what_is_remembered_stays_bounded(monkeypatch):
    monkeypatch.setattr(text_places, "_MAX_REMEMBERED", 100)
    places = text_places.Places(earmark.Recognizer("coffee", speech=False).graph, strict=True)
    for number in range(1000):
        assert not places.start().read((f"word{number}",))
    assert len(places.start()._by_reading) <= 100
    assert places.start().read(("brew",))


def test_a_second_command_is_not_taken_for_more_of_the_first(tmp_path):
    (path := tmp_path / "pharmacy.yaml").write_text("""
intents:
  refill: {command: [refill my], details: ["{drug[]}", "and {drug[]}"]}
  cancel: ["cancel my {drug} prescription"]
lists: {drug: [aspirin, insulin]}
""")
    parse = earmark.Recognizer(path, speech=False).parse
    found = parse("refill my aspirin and cancel my insulin prescription")
    assert [(each.intent, each.slots) for each in found] == [
        ("refill", {"drug": ["aspirin"]}),
        ("cancel", {"drug": "insulin"}),
    ]
    assert [each.slots for each in parse("refill my insulin instead of aspirin")] == [
        {"drug": ["insulin"]}
    ]
    assert parse("dont cancel my insulin prescription") == []


def test_a_refusal_leaves_dictation_and_the_grammars_own_words_alone(tmp_path):
    (path := tmp_path / "lights.yaml").write_text("""
intents:
  all: ["turn off all lights"]
  others: ["turn off all lights except [the] {area}"]
  note: ["note {dictation:text} [for {area}]"]
lists: {area: [kitchen, garage]}
""")
    parse = earmark.Recognizer(path, speech=False).parse
    for text, intent, slots in [
        ("turn off all lights except for the kitchen", "others", {"area": "kitchen"}),
        ("note paint it all except the garage", "note", {"text": "paint it all except the garage"}),
    ]:
        assert [(each.intent, each.slots) for each in parse(text)] == [(intent, slots)]
