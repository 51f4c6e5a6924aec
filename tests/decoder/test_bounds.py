"""A number outside a slot's bounds gives no command, never another number."""

from tests.scripted import hear, meanings, say

GRAMMAR = """
lists:
  gate: {type: number, min: 1, max: 12}
  pin: {type: digits, min_length: 3, max_length: 3}
  share: {type: percent, min: 0, max: 100}
  exit: {type: ordinal, max: 10}
  few: [one, two, three]
intents:
  gate: {sentences: ["go to gate {gate}"]}
  platform: {sentences: ["go to gate {40..50:platform}"]}
  pin: {sentences: ["my pin is {pin}"]}
  volume: {sentences: ["volume to {share}"]}
  exit: {sentences: ["take the {exit} exit"]}
  buy: {sentences: ["buy {few} apples"]}
  level: {sentences: ["choose level {0..20:level}"]}
  book: {sentences: ["book for {date}"]}
"""
CASES = {
    "go to gate twelve": [("gate", {"gate": 12})],
    "go to gate forty two": [("platform", {"platform": 42})],
    "go to gate thirteen": [],
    "go to gate twenty two": [],
    "go to gate one hundred and five": [],
    "go to gate twenty no two": [("gate", {"gate": 2})],
    "go to gate two no twenty": [],
    "go to gate six six": [("gate", {"gate": 6})],
    "go to gate two and buy three apples": [("gate", {"gate": 2}), ("buy", {"few": "three"})],
    "go to gate twenty two and buy two apples": [("buy", {"few": "two"})],
    "my pin is four oh two": [("pin", {"pin": "402"})],
    "my pin is four oh two five": [],
    "volume to two hundred percent": [],
    "take the twenty first exit": [],
    "buy twenty three apples": [],
    "choose level twenty": [("level", {"level": 20})],
    "choose level twenty five": [],
    "choose level two point five": [],
    "choose level minus five": [],
    "go to gate eleven we are six people": [("gate", {"gate": 11})],
    "go to gate eleven we are six": [("gate", {"gate": 11})],
    "go to gate twenty we are six": [],
    "go to gate oh well six": [("gate", {"gate": 6})],
    "go to gate let me see eleven": [("gate", {"gate": 11})],
    "book for the thirty first of february": [],
}


def test_speech_and_text_refuse_what_is_out_of_bounds(scripted):
    recognizer = scripted(GRAMMAR)
    read = {text: [(r.intent, r.slots) for r in recognizer.parse(text)] for text in CASES}
    assert read == CASES
    assert {text: meanings(hear(recognizer, say(text))) for text in CASES} == CASES
