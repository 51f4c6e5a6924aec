"""Meaning from text: the cheapest way through the same word automata that speech follows.

The search is Dijkstra's, so a text that fits the grammar never pays for the ways round it.
"""

import string
from collections import deque
from dataclasses import dataclass
from functools import lru_cache, partial
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from .errors import EarmarkError
from .graph import Graph
from .keys import key_words
from .labels import JOINTS, Mark, Role
from .meaning import Command, Interpreter, standing
from .number_words import CARDINALS
from .phrases import Step
from .spoken import readings
from .text_places import Move, Place, Places

MAX_WORDS = 2_000

# The template's own words beat a slot's, which beat dictated ones, which beat ignored ones.
_SLOT_LETTER_COST = 0.25
_READING_RANK_COST = 1.0
_COMMAND_COST = 10.0
_DICTATED_COST = 12.0
_GARBAGE_COST = 14.0
_IGNORED_COST = 20.0
_STRAY_COST = 21.0  # Inside a command, so that of two values the nearer one is taken
_BROKEN_OFF_COST = 50.0
# Dropping a command with an impossible value costs less than ignoring a word of that value.
_VOID_COST = 6.0
# A command amid other talk pays more for each word than dictation does, and less than ignoring it.
# So in "remind me to delete my calendar" nothing is deleted.
_EMBEDDED_WORD_COST = 13.0
_EMBEDDED_FREE_WORD_COST = 5.5

_MAX_STRAY_WORDS = 6
# Paths followed through each place, once a context rule has refused the best one.
_SECOND_CHANCES = 4
# A command of fewer letters must stand alone, as a short spoken one needs pauses around it.
_STANDS_OUT_LETTERS = 6
# Text has no times, so each word and each comma takes this long.
_WORD_S = 0.3
_PAUSES = tuple(",.;:!?")
_PUNCTUATION = string.punctuation.replace("%", "")

# As written, its readings, its start, and whether a pause comes before it.
type _Token = tuple[str, tuple[tuple[str, ...], ...], float, bool]
# The way to a place, last token first: its position, its words (none in a gap), and the moves.
type _Trail = tuple[int, tuple[str, ...], tuple[Move, ...], _Trail] | None


class _Before(NamedTuple):
    """What precedes a command."""

    commands: tuple[Command, ...]
    apart: bool  # A pause, another command, or nothing
    embedded: bool  # Anything but the text's start, or a command and then a pause or a joint


@dataclass(slots=True)
class _Ending:
    """A command whose meaning has still to be checked."""

    move: Move
    is_finished: bool


# Cost, a tie-break, position, where (None between commands), stray words just passed, and history.
type _Path = tuple[float, int, int, Place | _Ending | None, int, _Trail, _Before]

_NOTHING_BEFORE = _Before((), True, False)
_step = partial(tuple.__new__, Step)  # Twice as fast as calling the class


class TextParser:
    """Shared by threads; it keeps only what it has learnt about the graph."""

    def __init__(self, graph: Graph, strict: bool) -> None:
        self._keys = bool(graph.extra.get("dtmf"))
        self._strict = strict or self._keys
        self._places = Places(graph, self._strict)

    def parse(self, text: str, interpreter: Interpreter) -> list[Command]:
        tokens = _key_tokens(text) if self._keys else _tokens(text)
        commands = _Search(tokens, self._places.start(), interpreter, self._strict).run()
        return list(standing(commands) if commands[1:] else commands)


class _Search:
    """The cost of starting a command is paid on leaving the last, which puts off early endings."""

    def __init__(
        self, tokens: list[_Token], start: Place, interpreter: Interpreter, strict: bool
    ) -> None:
        self.tokens, self.start, self.interpreter, self.strict = tokens, start, interpreter, strict
        self.top, self.order = start.piece, count()
        self.paths: list[_Path] = []

    def run(self) -> tuple[Command, ...]:
        paths, last = self.paths, len(self.tokens)
        visits: dict[tuple[int, Place | None, bool], int] = {}
        passed_over: list[_Path] = []
        # Every detour costs at least as much as a new command, so none is built before its time.
        detours: deque[_Path] = deque()
        chances = 1
        paths.append((0.0, -1, 0, None, 0, None, _NOTHING_BEFORE))
        while paths or detours:
            if detours and not (paths and paths[0][0] < detours[0][0] + _COMMAND_COST):
                self._add_detours(detours.popleft())
                continue
            _, _, position, where, _, trail, before = path = heappop(paths)
            if isinstance(where, _Ending):
                steps = self._steps(trail, where.move)
                previous = before.commands[-1] if before.commands else None
                if (command := self.interpreter.command(steps, previous)) is None:
                    if self.interpreter.is_impossible(steps):
                        self._go_on(path[0] + _VOID_COST, position, before.commands)
                    chances = _SECOND_CHANCES
                    while passed_over:
                        heappush(paths, passed_over.pop())
                elif self.strict or self._stands_out(command, path, where.is_finished):
                    commands = (*before.commands, command)
                    if position == last:
                        return commands
                    self._go_on(path[0], position, commands)
            elif where is None and position == last:
                return before.commands
            elif (seen := visits.get(key := (position, where, before.embedded), 0)) < chances:
                visits[key] = seen + 1
                self._add_direct(path, where or self.start)
                detours.append(path)
            elif chances == 1:
                passed_over.append(path)
        return ()

    def _go_on(self, cost: float, position: int, commands: tuple[Command, ...]) -> None:
        """Look for what follows a command that ends at `position`."""
        embedded = position < len(self.tokens) and not self.tokens[position][3]
        if embedded and self.tokens[position][0].lower() in JOINTS:
            # After dictation, "and" is more likely part of it.
            words = commands[-1].words if commands else []
            embedded = bool(words) and words[-1].piece.role == Role.DICTATION
        after = _Before(commands, True, embedded)
        heappush(self.paths, (cost, next(self.order), position, None, 0, None, after))

    def _add_direct(self, path: _Path, place: Place) -> None:
        """Read the next token in each of its ways, or end the command with the text."""
        cost, _, position, _, strays, trail, before = path
        if position == len(self.tokens):
            for move in () if strays else place.endings:
                self._end(path, move.cost, _Ending(move, True))
            return
        written, ways_to_say, _, _ = self.tokens[position]
        if before.embedded:
            # Half of a command's cost comes back, so that one word can still be a command.
            cost += _EMBEDDED_WORD_COST - (0 if trail else _COMMAND_COST / 2)
        for reading in ways_to_say:
            for moves in place.read(reading):
                total = cost
                for move in moves:
                    total += move.cost
                if moves[0].place.piece is not self.top:
                    total += _SLOT_LETTER_COST * len(written)
                longer = (position, reading, moves, trail)
                onward = (total, next(self.order), position + 1, move.place, 0, longer, before)
                heappush(self.paths, onward)
            cost += _READING_RANK_COST

    def _add_detours(self, path: _Path) -> None:
        """End the command early, or take the next token as dictation or as stray talk."""
        _, _, position, where, strays, trail, before = path
        place = where if isinstance(where, Place) else self.start
        if position == len(self.tokens):
            if not (self.strict or strays) and (back := place.break_off):
                self._end(path, back.cost + _BROKEN_OFF_COST, _Ending(back, False))
            return
        if where is None and not self.strict:
            is_last = position + 1 == len(self.tokens)
            cost = path[0] + _IGNORED_COST - _COMMAND_COST * is_last
            after = _Before(before.commands, is_last or self.tokens[position + 1][3], True)
            heappush(self.paths, (cost, next(self.order), position + 1, None, 0, None, after))
        for move in place.endings if trail and not strays else ():
            # In strict mode only a wake phrase, which ends as no form, may come before the end.
            if not self.strict or len(move.marks[-1][1]) == 1:
                self._end(path, move.cost + _COMMAND_COST, _Ending(move, True))
        extra = _EMBEDDED_FREE_WORD_COST * before.embedded
        for move in place.dictations:
            self._pass(path, _DICTATED_COST + extra, move, (self.tokens[position][0].lower(),))
        for kind, move in place.gaps:
            if kind == Mark.GARBAGE:
                self._pass(path, _GARBAGE_COST + extra, move)
            elif strays < _MAX_STRAY_WORDS:
                # Nor is a farther value taken because the nearer is out of bounds.
                cost = _STRAY_COST + _VOID_COST * (not strays and self._is_number(position, place))
                self._pass(path, cost, move, strays=strays + 1)

    def _is_number(self, position: int, place: Place) -> bool:
        """Tell whether a slot can take this token as a number. "Oh" and "one" are often none."""
        ways = self.tokens[position][1]
        return any(way[0] in CARDINALS and way != ("one",) and place.read(way) for way in ways)

    def _end(self, path: _Path, step: float, ending: _Ending) -> None:
        cost, _, position, _, _, trail, before = path
        heappush(self.paths, (cost + step, next(self.order), position, ending, 0, trail, before))

    def _pass(
        self, path: _Path, step: float, move: Move, words: tuple[str, ...] = (), strays: int = 0
    ) -> None:
        cost, _, position, _, _, trail, before = path
        cost, trail = cost + step + move.cost, (position, words, (move,), trail)
        heappush(
            self.paths, (cost, next(self.order), position + 1, move.place, strays, trail, before)
        )

    def _steps(self, trail: _Trail, last: Move) -> list[Step]:
        links = []
        while trail:
            links.append(trail)
            trail = trail[3]
        steps, time = [], 0.0
        for position, words, moves, _ in reversed(links):
            written, _, start, _ = self.tokens[position]
            for index, move in enumerate(moves):
                for piece, mark in move.marks:
                    steps.append(_step((piece, mark, time, time, None, -1)))
                if words:
                    time = start + _WORD_S / len(words)
                    steps.append(_step((move.place.piece, words[index], start, time, written, -1)))
                    start, written = time, ""
        for piece, mark in last.marks:
            steps.append(_step((piece, mark, time, time, None, -1)))
        return steps

    def _stands_out(self, command: Command, path: _Path, is_finished: bool) -> bool:
        """Tell whether a command is too clear to be an accident of the talk around it."""
        _, _, position, _, _, trail, before = path
        phrases = command.said.phrases
        alone = before.apart and (position == len(self.tokens) or self.tokens[position][3])
        if not is_finished:
            while trail and trail[1]:
                trail = trail[3]
            listed = (
                p for p, _ in command.values if p.words and p.words[-1].piece.role != Role.DICTATION
            )
            if trail or not (alone and command.intent and any(listed)):
                return False
        if alone:
            return any(phrase.words for phrase in phrases)
        letters = sum(len(word.label) for phrase in phrases for word in phrase.words)
        filled = command.intent is not None and bool(command.values)
        return letters >= _STANDS_OUT_LETTERS and (command.complete or filled)


def _tokens(text: str) -> list[_Token]:
    if len(words := text.split()) > MAX_WORDS:
        raise EarmarkError(f"the text has more than the limit of {MAX_WORDS:,} words")
    tokens: list[_Token] = []
    time, pause = 0.0, True
    for written, spoken, pauses in map(_read, words):
        if spoken:
            tokens.append((written, spoken, time, pause))
            time, pause = time + _WORD_S, False
        if pauses:
            time, pause = time + _WORD_S, True
    return tokens


@lru_cache(maxsize=4096)
def _read(written: str) -> tuple[str, tuple[tuple[str, ...], ...], bool]:
    """Return a word less its punctuation, its readings, and whether a pause follows."""
    spoken = tuple(filter(None, readings(written)))
    return written.strip(_PUNCTUATION), spoken, written.endswith(_PAUSES)


def _key_tokens(text: str) -> list[_Token]:
    """Text that is not all keys becomes a token that nothing can read."""
    if len(text) > MAX_WORDS:
        raise EarmarkError(f"the text has more than the limit of {MAX_WORDS:,} keys")
    if (keys := key_words(text)) is None:
        return [(text, (), 0.0, True)]
    return [(key[0], (key[:1],), _WORD_S * index, False) for index, key in enumerate(keys)]
