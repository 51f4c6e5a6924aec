"""Decides, after each block of frames, which events the search's hypotheses warrant."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .background import EDGE_S
from .events import Event, NoInput, NoMatch, Utterance
from .landmarks import Board, is_settled, landmarks_of
from .meaning import Command, Interpreter, standing
from .nearer import without_overreaching
from .search import PATIENCE_S, Ending, Heard, Search
from .settings import Calibration, Settings

# The pause that ends a command: where nothing can follow, where more can, where more must.
CLOSED_PAUSE_S = 0.16
OPEN_PAUSE_S = 0.5
UNFINISHED_PAUSE_S = 1.5
# Dictation beside a radio never pauses, and each block costs more than the last.
LONGEST_S = 60.0
# How long a wake phrase waits for its command.
WAKE_WINDOW_S = 8.0
# How long "no" can bring in a correction of the last command.
_CORRECTION_WINDOW_S = 5.0
# The evidence for speech, in nats, that makes the outcome "no match" rather than "no input".
_SPEECH = 12.0
_NO_MATCH_PAUSE_S = 0.8
# A reading that its context rules out gives way only to one this close behind.
_FALLBACK = 3.0
# A slot whose test is still open after this long is reported as tentative.
_VERDICT_WAIT_S = 0.3
# A command with a part missing needs this much more evidence than a whole one.
_UNFINISHED_MARGIN = 8.0


class _Hypothesis(NamedTuple):
    commands: list[Command]
    heard: list[Heard]
    ending: Ending


class Detector:
    """Turns one stream's search into landmarks, utterances and their absence."""

    def __init__(
        self, search: Search, interpreter: Interpreter, calibration: Calibration, settings: Settings
    ) -> None:
        self.search, self.interpreter = search, interpreter
        self._calibration, self._settings = calibration, settings
        self._accept = float(search.rules["accept_above"])
        self._board = Board()
        self._previous: Command | None = None
        self._unfinished: tuple[Command, Heard] | None = None
        self._seen: object = None
        self._last_read: tuple[object, list[Heard], list[Command | None]] = None, [], []
        self._awake_until = -1.0
        self._waiting_since = 0.0

    @property
    def busy(self) -> bool:
        """Tell whether a command may be under way."""
        leader = self.search.examine()
        begun = leader >= 0 and self.search.links[leader]["evidence"] > 0
        return bool(begun or self._board.standing or self._passing() or self._unfinished)

    def hear(
        self, ratios: NDArray[np.float32], frames: NDArray[np.void], now_s: float, final: bool
    ) -> list[Event]:
        """Search a block, and return the events owed now that `now_s` of audio is consumed."""
        self.search.advance(ratios, frames)
        leader = self.search.examine()
        events: list[Event] = []
        if leader >= 0 and self._settings.mode != "classify":
            events += self._follow(leader, now_s)
        if self.search.status["endings"]:
            events += self._end_commands(now_s, final)
        while final and self._passing():
            events += self._end_commands(now_s, final)
        return events + self._give_up(now_s, final)

    def _passing(self) -> list[Ending]:
        return [ending for ending in self.search.endings() if ending.ratio > self._accept]

    def _seconds(self, field: str) -> float:
        return int(self.search.status[field]) * self.search.frame_s

    def _interpret(self, heard: Sequence[Heard]) -> list[Command | None]:
        commands, before = [], self._previous
        for each in heard:
            commands.append(before := self.interpreter.command(each.steps, before))
        return commands

    def _asleep(self, commands: Sequence[Command | None], start_s: float) -> bool:
        woken = any(command and command.said.wake for command in commands)
        return self.interpreter.graph.needs_wake and not woken and start_s > self._awake_until

    def _follow(self, leader: int, now_s: float) -> list[Event]:
        """Report those landmarks of the leading hypothesis whose tests have passed."""
        link = self.search.links[leader]
        if link["evidence"] <= 0:
            return []
        verdicts, links = self.search.verdicts(), self.search.links
        passed = {k for k, ratio in verdicts.items() if ratio > self._accept}
        due = self.search.status["frame"] - _VERDICT_WAIT_S / self.search.frame_s
        late = {k for k in verdicts.keys() - passed if links[k]["frame"] <= due}
        seen = link["word_frame"], link["label"], link["phrase"], passed, late
        if self._seen == seen:
            return []
        self._seen = seen
        history = self.search.history(leader)
        *before, command = self._interpret(history)
        if not command or not command.words or command.said.negated or command.said.wake:
            return []
        if self._asleep(before, command.words[0].start):
            return []
        ratio = history[-1].ratio
        filled = command.intent and any(phrase.words for phrase, _ in command.values)
        if filled and ratio > self._accept + _UNFINISHED_MARGIN and not self._settings.strict:
            self._unfinished = command, history[-1]

        expected = self.interpreter.prospect(command).slots
        found = list(landmarks_of(command, now_s))
        leading = [landmark for _, landmark in found]
        leading += [mark for each in before if each for _, mark in landmarks_of(each, now_s)]
        # The command's own test must leave room for talk just after it.
        committed = history[-1].least > self._accept
        events: list[Event] = []
        for phrase, landmark in found:
            overdue = False
            if phrase.words and phrase.words[-1].piece.values:
                decided = phrase.closed_by in passed
                overdue = phrase.closed_by in late
            else:
                decided = ratio > self._accept and is_settled(phrase, command, bool(expected))
            if decided or (overdue and ratio > self._accept) or self._board.find(landmark):
                landmark = replace(landmark, expected=expected)
                sure = committed and not overdue
                status = landmark if sure else replace(landmark, status="tentative")
                events += self._board.post(status, leading)
        return events

    def _end_commands(self, now_s: float, final: bool) -> list[Event]:
        passing = without_overreaching(self.search, self._passing())
        if not passing:
            return []
        best = self._best_valid(passing)
        end_frame = int(self.search.links[passing[0].link]["frame"])
        if best is None:
            over = final or self._seconds("quiet") >= OPEN_PAUSE_S
            over |= self._seconds("frame") - end_frame * self.search.frame_s >= PATIENCE_S
            if over:
                self.search.forget(end_frame)
            return []
        commands, heard, ending = best
        end_frame = int(self.search.links[ending.link]["frame"])
        if final or self._is_over(best, end_frame):
            count = len(commands)
        elif len(commands) > 1 and self._is_sure(ending) and not commands[-1].said.after_no:
            count, end_frame = len(commands) - 1, heard[-1].start_frame
        else:
            return []
        close = float(self.search.rules["rival_beam"])
        endings = self.search.endings()
        by_meaning = {e.meaning: e for e in reversed(endings) if e.net > ending.net - close}
        others = sorted(by_meaning.values(), key=lambda each: -each.net)
        rivals = [hypothesis for each in others if (hypothesis := self._hypothesis(each))]
        events: list[Event] = []
        kept = list(standing(commands))
        for place, command in enumerate(commands[:count]):
            if any(command is other for other in kept):
                ratio = ending.ratio if place == len(commands) - 1 else heard[place].ratio
                events += self._utter(command, heard[place], ratio, place, best, rivals, now_s)
            self._previous = command
        self._unfinished, self._last_read = None, (None, [], [])
        self.search.forget(end_frame)
        return events

    def _read(self, ending: Ending) -> tuple[list[Heard], list[Command | None]]:
        # The same ending leads for block after block while its pause is awaited.
        key = (ending.score, ending.meaning, frozenset(self.interpreter.disabled))
        if self._last_read[0] != key:
            heard = self.search.history(ending.link)
            self._last_read = key, heard, self._interpret(heard)
        return self._last_read[1:]

    def _hypothesis(self, ending: Ending) -> _Hypothesis | None:
        heard, commands = self._read(ending)
        if commands[-1] is None:
            return None
        valid = [(command, each) for command, each in zip(commands, heard, strict=True) if command]
        return _Hypothesis([command for command, _ in valid], [each for _, each in valid], ending)

    def _best_valid(self, endings: Sequence[Ending]) -> _Hypothesis | None:
        """A command that is ruled out must not take those before it along."""
        if best := self._hypothesis(endings[0]):
            return best
        refused = self._read(endings[0])[0][-1]
        impossible = self.interpreter.is_impossible(refused.steps)
        for ending in endings[1:]:
            earlier = self.search.links[ending.link]["frame"] <= refused.start_frame
            close = ending.net >= endings[0].net - _FALLBACK
            if not (earlier or close) or not (other := self._hypothesis(ending)):
                continue
            # The same number may suit another intent, but one that sounds like it will not do.
            if earlier or not impossible or _spoken(other.heard[-1]) == _spoken(refused):
                return other
        return None

    def _is_sure(self, ending: Ending) -> bool:
        """Tell whether a command passes whatever is said just after it."""
        least = self.search.links[ending.link]["least"]
        return bool(least > self._accept) and not self._settings.strict

    def _is_over(self, best: _Hypothesis, end_frame: int) -> bool:
        """Tell whether waiting longer could no longer change the last command."""
        quiet_s = self._seconds("quiet")
        since_s = self._seconds("frame") - end_frame * self.search.frame_s
        if (end_frame - best.heard[-1].start_frame) * self.search.frame_s >= LONGEST_S:
            return True
        if self._settings.mode == "classify":
            return quiet_s >= UNFINISHED_PAUSE_S or since_s >= 10 * PATIENCE_S
        if since_s < EDGE_S and not self._is_sure(best.ending):
            return False
        # Someone who has gone on, with "and" or half a word, is waited for.
        if self.search.status["progress"] > best.ending.net + (1 if quiet_s >= EDGE_S else -2):
            return False
        command = best.commands[-1]
        prospect = self.interpreter.prospect(command)
        if command.missing:
            pause_s = UNFINISHED_PAUSE_S
        elif prospect.slots or prospect.more_words or _can_grow(command):
            pause_s = OPEN_PAUSE_S
        else:
            return quiet_s >= CLOSED_PAUSE_S or since_s >= PATIENCE_S / 2
        return quiet_s >= pause_s or since_s >= PATIENCE_S

    def _utter(
        self,
        command: Command,
        heard: Heard,
        ratio: float,
        place: int,
        best: _Hypothesis | None,
        rivals: Sequence[_Hypothesis],
        now_s: float,
    ) -> list[Event]:
        words = command.words
        if not words:
            return []
        start, end = round(words[0].start, 3), round(words[-1].end, 3)
        if command.said.wake:
            self._awake_until = end + WAKE_WINDOW_S
            self._restart_wait(now_s)
            return []
        if command.intent is None or self._asleep((), start):
            return []
        if not command.complete and command.said.forms is not None:
            alone = max(heard.lead, best.ending.tail if best else 0) < _SPEECH / 2
            if not ((alone or command.values) and ratio > self._accept + _UNFINISHED_MARGIN):
                return []
        self._awake_until = end + UNFINISHED_PAUSE_S if self._awake_until >= 0 else -1.0

        expected = self.interpreter.prospect(command).slots
        final = [replace(mark, expected=expected) for _, mark in landmarks_of(command, now_s)]
        events, landmarks = self._board.settle(final, end, now_s)
        readings = [command.reading()]
        for rival in rivals:
            if best and len(rival.commands) == len(best.commands) and rival.commands[place].intent:
                reading = rival.commands[place].reading(min(rival.ending.net - best.ending.net, 0))
                if all((r.intent, r.slots) != (reading.intent, reading.slots) for r in readings):
                    readings.append(reading)
        shortfalls = [-ratio, *(reading.score for reading in readings[1:])]
        odds = sum(math.exp(each / self._calibration.temperature) for each in shortfalls)
        self._restart_wait(now_s)
        utterance = Utterance(
            *(command.intent, command.slots, readings[0].text, start, end, now_s, command.complete),
            confidence=round(1 / (1 + odds), 4),
            landmarks=landmarks,
            expected=expected,
            alternatives=tuple(readings[: self._settings.nbest]),
            words=tuple((str(w.label), round(w.start, 3), round(w.end, 3)) for w in words),
        )
        return [*events, utterance]

    def _restart_wait(self, now_s: float) -> None:
        self.search.status["speech"], self._waiting_since = 0, now_s

    def _give_up(self, now_s: float, final: bool) -> list[Event]:
        """Close what will come to nothing more: broken-off commands, stray talk and silence."""
        status = self.search.status
        events: list[Event] = []
        if self._passing():
            return events
        quiet_s, heard_s = self._seconds("quiet"), self._seconds("frame")
        if self._previous and heard_s - self._previous.steps[-1].end > _CORRECTION_WINDOW_S:
            self._previous = None
        if self._unfinished and (final or quiet_s >= UNFINISHED_PAUSE_S):
            command, heard = self._unfinished
            self._unfinished = None
            # Only a speaker who stopped has broken off; one who talked on meant something else.
            stopped = self._seconds("speech_end") - command.words[-1].end < OPEN_PAUSE_S
            if stopped and command.said.forms is None:
                events += self._utter(command, heard, heard.ratio, 0, None, (), now_s)
                self.search.forget(int(status["frame"]))
        elif self._unfinished and heard_s - self._unfinished[0].words[-1].end > PATIENCE_S:
            self._unfinished = None

        marks = self._board.standing
        if marks and (final or heard_s - max(mark.end for mark in marks) > PATIENCE_S):
            leader, alive_from = self.search.examine(), math.inf
            if leader >= 0 and not final and self.search.links[leader]["evidence"] > 0:
                alive_from = self.search.history(leader)[0].start_frame * self.search.frame_s
            events += self._board.retract([m for m in marks if m.end <= alive_from], now_s)

        if not (self._board.standing or self._unfinished):
            if status["speech"] and (final or quiet_s >= _NO_MATCH_PAUSE_S):
                if status["speech"] >= _SPEECH:
                    span = (
                        round(self._seconds(edge), 3) for edge in ("speech_start", "speech_end")
                    )
                    events.append(NoMatch(next(span), next(span), now_s))
                    self._waiting_since = now_s
                status["speech"] = 0
            wait_s = self._settings.no_input_s
            if wait_s and not status["speech"] and now_s - self._waiting_since >= wait_s:
                events.append(NoInput(now_s))
                self._waiting_since = now_s
        return events


def _spoken(heard: Heard) -> list[str]:
    return [step.label for step in heard.steps if isinstance(step.label, str)]


def _can_grow(command: Command) -> bool:
    """Tell whether the last slot can take more words, as "forty" can take "eight"."""
    slot = next((phrase for phrase in reversed(command.said.phrases) if phrase.words), None)
    if slot is None or slot.is_run:
        return False
    piece = slot.words[-1].piece
    return piece.values is None or any(moves.words for moves in piece.moves_after(slot.spoken))
