"""The grammars, from 4 words to 100,000 names, and what is said to each."""

import random
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np
import platformdirs

import earmark
from decoder.spoken import readings
from decoder.wordgraph import WordGraph
from tests.benchmarks import home_assistant, word_graphs
from tests.benchmarks.pocketsphinx_peer import PocketSphinx
from tests.benchmarks.speech import COFFEE, RATE, audio, rows
from tests.benchmarks.synthetic import speak
from wfst import tree
from wfst.lexicon import english
from wfst.readers import read_grammar

MODELS = ("neural", "sphinx")
DIRECTIONS = ("up", "down", "left", "right")
HOME_COMMANDS = (
    "turn on the front lamp", "turn off the back fan", "open the corner blinds",
    "lock the main door", "set a timer for ten minutes", "what time is it",
    "turn off the lights in the bedroom", "pause the big speaker", "cancel the timer",
    "set the spare lamp to fifty percent", "is the north plug on", "start the little vacuum",
)  # fmt: skip


@dataclass(eq=False)
class Case:
    name: str
    grammar: Path
    takes: list[tuple[np.ndarray, list[str]]]  # Samples, and the words in them
    lists: dict = field(default_factory=dict)
    context: dict | None = None

    @property
    def seconds(self):
        return sum(len(samples) for samples, _ in self.takes) / RATE

    @cache  # noqa: B019  A case lasts as long as the run
    def recognizer(self, model):
        return earmark.Recognizer(self.grammar, model=model, lists=self.lists)

    def earmark(self, model):
        """Return a function from samples to the words of the commands found in them."""

        def hear(samples):
            stream = self.recognizer(model).stream(RATE, self.context)
            events = stream.feed(samples) + stream.finish()
            return [w for e in events if isinstance(e, earmark.Utterance) for w in e.text.split()]

        return hear

    def pocketsphinx(self):
        if self.grammar.suffix == ".arpa":
            decode = word_graphs.pocketsphinx_decoder(self.grammar, fwdflat=False)
            return lambda samples: decode(samples)[0]
        grammar = read_grammar(self.grammar, self.lists)
        # Its grammars cannot hold an N-gram, so it is spared the slots of free text.
        free = {n: tree.Values() for n, s in grammar.lists.items() if isinstance(s, tree.Dictation)}
        peer = PocketSphinx(replace(grammar, lists={**grammar.lists, **free}))
        return lambda samples: peer.transcribe(samples).split()

    def word_errors(self, heard):
        """Return the share of wrong words, given what was heard in each take."""
        pairs = zip(heard, self.takes, strict=True)
        errors = sum(WordGraph.from_words(found).error(said) for found, (_, said) in pairs)
        return errors / sum(len(said) for _, said in self.takes)


def _folder():
    """A lasting place, so that the graph cache knows these grammars again."""
    return platformdirs.user_cache_path("earmark-benchmarks", ensure_exists=True)


def _grammar(name, sentence):
    (path := _folder() / f"{name}.yaml").write_text(
        f'language: en\nintents: {{{name}: {{data: [{{sentences: ["{sentence}"]}}]}}}}\n'
    )
    return path


def _synthetic(sentences):
    return [(speak(text), text.split()) for text in sentences]


def four_words(share):
    chosen = [row for row in rows("words") if row.text in DIRECTIONS][:: round(5 / share)]
    takes = [(audio(row), [row.text]) for row in chosen]
    return Case("4 words", _grammar("go", "{way}"), takes, {"way": list(DIRECTIONS)})


def coffee(share):
    chosen = [row for row in rows("barista") if row.word_times][:: round(24 / share)]
    return Case("Coffee", COFFEE, [(audio(r), [w for w, *_ in r.word_times]) for r in chosen])


def home(share):
    takes = _synthetic(HOME_COMMANDS[:: round(1 / share)])
    lists, context = home_assistant.LISTS, home_assistant.CONTEXT
    return Case("Home Assistant", home_assistant.GRAMMAR, takes, lists, context)


def names(share):
    """A name is two words of the dictionary, one of 2,000 and one of 20,000."""
    rng, count = random.Random(0), round(100_000 * share**2)
    plain = [word for word in sorted(english()) if word.isalpha() and 4 < len(word) < 9]
    words = [word for word in rng.sample(plain, 22_000) if readings(word) == ((word,),)]
    book = [f"{rng.choice(words[:2000])} {rng.choice(words[2000:])}" for _ in range(count)]
    takes = _synthetic(f"call {name}" for name in book[: round(12 * share)])
    grammar = _grammar("call", "call {name}")
    return Case(f"{count:,} names", grammar, takes, {"name": book})


def dictation(share):
    takes = word_graphs.prepare(bigram := _folder() / "bigram.arpa", tuning=False)
    return Case("Dictation, 800 words", bigram, takes[:: round(2 / share)])


CASES = {case.__name__: case for case in (four_words, coffee, home, names, dictation)}
