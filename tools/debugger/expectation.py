"""Why the sentence that a user expected was not the result."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from decoder.events import Reading, Utterance
from decoder.graph import Graph
from decoder.meaning import Command
from decoder.search import Search
from decoder.spoken import readings
from decoder.wordgraph import WordGraph

from ..display import quoted
from ..drawing.sentence import Visit, commands_in, listed, unknown_words, visits
from .finishes import Finish, Finishes, Word
from .forcing import Forced
from .phones import Phone
from .tracing import Watcher

if TYPE_CHECKING:
    from ..recognizer import Recognizer

_TIE = 0.05  # Scores this close, in nats, are one path's


class Cause(StrEnum):
    HEARD = "heard"
    GRAMMAR = "not in the grammar"
    PRONUNCIATION = "pronunciation"
    PRUNED = "pruned"
    OUTSCORED = "outscored"
    THRESHOLD = "under the threshold"


@dataclass(frozen=True, slots=True)
class Verdict:
    cause: Cause
    reason: str
    words: Sequence[Word] = ()  # Where the expected words fit best

    def __str__(self) -> str:
        return f"{self.cause.capitalize()}: {self.reason}."


class Expectation:
    """Give its `watchers` to a traced search, and then ask for the verdict."""

    def __init__(
        self, recognizer: Recognizer, search: Search, text: str, context: Mapping[str, Any]
    ) -> None:
        self._recognizer, self._rules, self._text = recognizer, search.rules, text
        self._graph = graph = recognizer.graph
        self._readings = [] if recognizer.transcribes else recognizer.parse(text, context)
        self._commands: list[Command] = []
        if graph.route == "detection":
            self._commands = commands_in(graph, text, recognizer.settings.strict, context)
        self._meant = [command for command in self._commands if command.intent]
        self._paths = [visits(graph, command.steps) for command in self._meant]
        self._forced = [Forced(search, recognizer.model.topology, path) for path in self._paths]
        self._rivals = Finishes(search, search.rules)
        self.watchers: list[Watcher] = [self._rivals, *self._forced] if self._forced else []

    def verdict(
        self, results: Sequence[Utterance], phones: Sequence[Phone], words: WordGraph | None
    ) -> Verdict:
        if words is not None:
            return self._by_word_graph(results, words)
        if not self._readings:
            return Verdict(Cause.GRAMMAR, self._why_no_command())
        missing = _unheard(self._readings, results)
        command = self._meant[missing or 0]
        finish, timed_out = self._forced[missing or 0].best()
        aligned = finish.words if finish else []
        ignored = self._ignored()
        if ignored and (missing is None or not command.complete):
            return Verdict(Cause.GRAMMAR, self._why_ignored(ignored), aligned)
        if missing is None:
            return Verdict(Cause.HEARD, _agreement(self._readings, results), aligned)
        if unsayable := _unsayable(self._graph, self._paths[missing]):
            return Verdict(Cause.GRAMMAR, f"dictation has no word {listed(unsayable)}")
        if command.said.forms is None:
            return Verdict(Cause.GRAMMAR, "the sentence stops before its command is whole")
        if finish is None:
            return Verdict(Cause.THRESHOLD, "the recording is too short or too quiet to hold it")
        return Verdict(*self._why_lost(command, finish, timed_out, results, phones), aligned)

    def _why_lost(
        self,
        command: Command,
        finish: Finish,
        timed_out: bool,
        results: Sequence[Utterance],
        phones: Sequence[Phone],
    ) -> tuple[Cause, str]:
        accept = float(self._rules["accept_above"])
        span = finish.words[0].start, finish.words[-1].end
        rivals = (rival for rival in self._rivals.ranked() if rival.overlaps(*span))
        rival = next((r for r in rivals if r.text != finish.text and r.ratio > accept), None)
        failing = [word for word in finish.words if word.evidence < word.floor]
        worst = min(finish.words, key=lambda word: word.evidence)
        margin = rival.score - finish.score if rival else 0.0

        rest = sum(word.evidence for word in finish.words if word not in failing)
        if failing and 2 * len(failing) <= len(finish.words) and rest > 0:
            word = min(failing, key=lambda word: word.evidence)
            # Where the winner has a word that fits those sounds, the speaker said that one.
            middle = (word.start + word.end) / 2
            others = [w for w in (rival.words if rival else ()) if w.start <= middle <= w.end]
            if word.text in self._recognizer.guesses or not any(w.evidence > 0 for w in others):
                return Cause.PRONUNCIATION, self._mispronounced(word, phones)
        if rival and margin > _TIE:
            return Cause.OUTSCORED, f"{_difference(rival, finish)} scored {margin:.1f} nats more"
        if finish.ratio <= accept:
            reason = f"its ratio was {finish.ratio:.1f} at best, and a command needs {accept:.1f}"
            if failing and worst.text in self._recognizer.guesses:
                return Cause.PRONUNCIATION, self._mispronounced(worst, phones)
            return Cause.THRESHOLD, f"{reason}; {quoted(worst.text)} fitted worst"
        if failing:
            return Cause.PRONUNCIATION, self._mispronounced(failing[0], phones)

        would = f"it would have passed with a ratio of {finish.ratio:.1f}"
        early = (result for result in results if span[0] < result.end < span[1] - _TIE)
        if ended := next(early, None):
            return Cause.PRUNED, f"{would}, but the pause at {ended.end:.2f} s ended the command"
        if timed_out:
            return Cause.PRUNED, f"{would}, but it timed out; a longer --timeout may keep it"
        if not any(r.text == finish.text and r.ratio > accept for r in self._rivals.ranked()):
            return Cause.PRUNED, f"{would}, but the search dropped it while others led"
        if command.missing:
            lacks = listed(command.missing, "and")
            return Cause.THRESHOLD, f"without {lacks} it needs more evidence, or pauses around it"
        return Cause.OUTSCORED, f"{would}, but the words around it overruled it"

    def _mispronounced(self, word: Word, phones: Sequence[Phone]) -> str:
        heard = [
            phone for phone, start, end in phones if word.start <= (start + end) / 2 <= word.end
        ]
        guess = self._recognizer.guesses.get(word.text)
        return (
            f"{quoted(word.text)}{f', guessed as {guess},' if guess else ''} fits the sounds "
            f"{_when(word)} too badly ({word.evidence:.1f}, where {word.floor:.1f} is the least); "
            + (f"they are more like {' '.join(heard)}" if heard else "no speech was heard there")
        )

    def _why_no_command(self) -> str:
        if self._meant:
            return "the sentence lacks the wake phrase"
        if any(command.said.negated or command.said.denied for command in self._commands):
            return "the sentence negates its command"
        if unknown := unknown_words(self._graph, self._text):
            return f"it has no word {listed(unknown)}"
        return "it has all these words, but no sentence with them in this order and context"

    def _ignored(self) -> list[str]:
        """Return the written words that the grammar passes over as stray talk."""
        steps = [step for command in self._commands for step in command.steps]
        matched = Counter(step.label for step in steps if isinstance(step.label, str))
        ignored = []
        for written in self._text.split():
            bare = written.strip(".,;:!?")
            ways = (Counter(way) for way in (*readings(written), (bare.lower(),)))
            if (way := next((way for way in ways if way <= matched), None)) is None:
                ignored.append(bare)
            else:
                matched -= way
        return ignored

    def _why_ignored(self, ignored: list[str]) -> str:
        matched = quoted(" ".join(reading.text for reading in self._readings))
        if unknown := unknown_words(self._graph, " ".join(ignored)):
            return f"it has no word {listed(unknown)}, and matches only {matched}"
        return f"it has no place there for {listed(ignored)}, and matches only {matched}"

    def _by_word_graph(self, results: Sequence[Utterance], graph: WordGraph) -> Verdict:
        """Word graphs have no sequential test, so a sentence is either in them or not."""
        vocabulary = {graph.vocabulary[n] for n in graph.word.tolist()}
        ways = (readings(written) for written in self._text.split())
        words = [w for each in ways for w in max(each, key=vocabulary.issuperset)]
        if self._recognizer.transcribes:
            heard = " ".join(result.text for result in results).split() == words
        else:
            heard = bool(self._readings) and _unheard(self._readings, results) is None
        if heard:
            return Verdict(Cause.HEARD, _agreement(self._readings, results))
        if unknown := unknown_words(self._graph, self._text):
            return Verdict(Cause.GRAMMAR, f"it has no word {listed(unknown)}")
        if not (self._readings or self._recognizer.transcribes):
            return Verdict(Cause.GRAMMAR, "the parser finds no request in these words")
        if errors := graph.error(words):
            absent = list(dict.fromkeys(word for word in words if word not in vocabulary))
            if guessed := [word for word in absent if word in self._recognizer.guesses]:
                guess = f"{quoted(guessed[0])}, guessed as {self._recognizer.guesses[guessed[0]]},"
                return Verdict(Cause.PRONUNCIATION, f"{guess} is nowhere in the word graph")
            nearest = f"its nearest path differs in {errors} word{'s' * (errors > 1)}"
            lacks = f"lacks {listed(absent, 'and')}" if absent else "has its words, but"
            return Verdict(Cause.PRUNED, f"the word graph {lacks}{';' * bool(absent)} {nearest}")
        winner = quoted(" ".join(result.text for result in results)) if results else "no command"
        return Verdict(Cause.OUTSCORED, f"it is a path of the word graph, but {winner} won")


def _unheard(expected: Sequence[Reading], results: Sequence[Utterance]) -> int | None:
    """Return the place of the first expected command that is not among the results."""
    meanings = [(result.intent, result.slots) for result in results]
    for place, reading in enumerate(expected):
        if (reading.intent, reading.slots) not in meanings:
            return place
        meanings.remove((reading.intent, reading.slots))
    return None


def _agreement(expected: Sequence[Reading], results: Sequence[Utterance]) -> str:
    meanings = [(reading.intent, reading.slots) for reading in expected]
    if others := [r.text for r in results if r.intent and (r.intent, r.slots) not in meanings]:
        return f"the expected meaning is among the results, but so is {listed(others, 'and')}"
    return "the result means the same as the expected sentence"


def _unsayable(graph: Graph, path: Visit) -> list[str]:
    """Typed dictation takes any word, but spoken dictation only those of its N-gram."""
    return [
        label
        for visit in path.all()
        for label in visit.labels
        if isinstance(label, str) and label not in graph.pieces[visit.piece].word_numbers
    ]


def _difference(rival: Finish, expected: Finish) -> str:
    """Name a rival by where it differs, if that is one place."""
    matcher = SequenceMatcher(None, rival.text.split(), expected.text.split(), autojunk=False)
    match [change for change in matcher.get_opcodes() if change[0] != "equal"]:
        case [("replace", first, stop, own_first, own_stop)]:
            theirs, ours = (
                Finish(rival.words[first:stop]),
                Finish(expected.words[own_first:own_stop]),
            )
            return f"{quoted(theirs.text)} in place of {quoted(ours.text)} {_when(*theirs.words)}"
        case [("insert", _, _, own_first, own_stop)]:
            return f"the reading without {quoted(Finish(expected.words[own_first:own_stop]).text)}"
    return quoted(rival.text)


def _when(*words: Word) -> str:
    return f"at {words[0].start:.2f}-{words[-1].end:.2f} s"
