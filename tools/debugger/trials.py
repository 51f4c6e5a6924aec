"""Each landmark's log ratio over time, and how its trial ended."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from decoder import kernel
from decoder.events import Event, Landmark, Utterance
from decoder.labels import Mark, Role, is_mark
from decoder.landmarks import COMMAND
from decoder.search import Search

from . import rules
from .tracing import words_in_progress

# Trials begin at every frame. One is followed once it leads its lane with this ratio, in nats.
_NOTABLE = 3.0
_NEAR_S = 0.15
_RENAMED_EVERY = 8  # Frames; a slot that leads can still grow a word
_FRAME_BITS = 40

type _Last = tuple[np.void, np.void, np.void]  # A trial's best token, its link and the status


@dataclass(slots=True)
class Trial:
    lane: str  # A slot's name, or "command"
    frames: list[int] = field(default_factory=list)
    ratios: list[float] = field(default_factory=list)
    words: str = ""
    peak: float = -np.inf
    led: int = 0  # Frames in the leading hypothesis
    last_frame: int = 0
    outcome: str = "open"  # Or accepted, rejected, timed out, outscored

    def rise(self) -> tuple[int, int]:
        """Return the frames between which it gains most of its evidence."""
        reached = (np.argmax(np.greater_equal(self.ratios, s * self.peak)) for s in (0.2, 0.9))
        first, last = (self.frames[index] for index in reached)
        return first, last


class _Best(NamedTuple):
    """The best hypothesis of every trial that is alive."""

    key: NDArray[np.int64]  # The lane, and the frame where the trial opened
    ratio: NDArray[np.float32]
    holder: NDArray[np.intp]  # A token or, past those, an ending
    closed: NDArray[np.bool_]


class Trials:
    """A watcher. A slot's ratio is against the background until it closes in the leading
    hypothesis, and from then on against its rivals too: the ratio that its test decides on.
    """

    def __init__(self, search: Search) -> None:
        self._search = search
        self._lane_of = np.zeros(len(search.network.labels), np.int64)
        slots: dict[str, int] = {}
        for number, mark in search.network.marks.items():
            if is_mark(mark, Mark.CALL, Mark.OPEN):
                self._lane_of[number] = slots.setdefault(mark[2] or mark[1], len(slots) + 1)
        self._lanes = [COMMAND, *slots]
        self._followed: dict[int, Trial] = {}
        self._last: dict[int, _Last | None] = {}  # Of the live ones
        self._history: list[tuple[NDArray[np.int64], NDArray[np.float32]]] = []

    def __call__(self, ratios: NDArray[np.float32], frames: NDArray[np.void]) -> None:
        search = self._search
        ended = np.array([(end.link, end.score, end.ratio) for end in search.endings()])
        ended = ended.reshape(-1, 3)
        link = np.append(search.tokens["link"], ended[:, 0]).astype(np.intp)
        best = self._best(link, ended)
        best, led = self._with_verdicts(best)
        self._history.append((best.key, best.ratio))

        places = {key: place for place, key in enumerate(best.key.tolist())}
        for key in self._last.keys() - places.keys():
            self._close(self._followed[key], self._last.pop(key), ratios[0])
        order = np.lexsort((-best.ratio, best.key >> _FRAME_BITS))
        tops = order[np.unique(best.key[order] >> _FRAME_BITS, return_index=True)[1]]
        notable = {*best.key[tops[best.ratio[tops] >= _NOTABLE]].tolist(), *led}
        status = search.status.copy()
        for key in notable | self._last.keys():
            trial = self._followed.setdefault(key, Trial(self._lanes[key >> _FRAME_BITS]))
            place = places[key]
            holder, ratio = int(best.holder[place]), float(best.ratio[place])
            trial.led += key in led
            if led.get(key, -1) >= 0 and trial.led % _RENAMED_EVERY == 1:
                trial.words = self._words(led[key])
            elif key >> _FRAME_BITS and ratio > trial.peak and not trial.led:
                trial.words = self._words(int(link[holder]), holder)
            trial.peak = max(trial.peak, ratio)
            is_token = holder < len(search.tokens) and led.get(key, -1) < 0
            last = (
                (search.tokens[holder].copy(), search.links[link[holder]].copy(), status)
                if is_token
                else None
            )
            self._last[key] = None if best.closed[place] else last
            # Silence is not searched, so a token that times out there lingers until the next sound.
            if last and status["idle"] and self._timed_out(last):
                trial.outcome = "timed out"
            else:
                trial.outcome, trial.last_frame = "open", len(self._history)

    def finish(self, events: Sequence[Event]) -> list[Trial]:
        """Return the trials worth showing: of those over the same sounds, only the strongest."""
        if not self._followed:
            return []
        keys, ratios = (np.concatenate(column) for column in zip(*self._history, strict=True))
        frames = np.repeat(np.arange(len(self._history)) + 1, [len(k) for k, _ in self._history])
        order = np.argsort(keys, kind="stable")
        ordered = keys[order]
        for key, trial in self._followed.items():
            own = order[np.searchsorted(ordered, key) : np.searchsorted(ordered, key, "right")]
            own = own[frames[own] <= max(trial.last_frame, frames[own[0]])]
            trial.frames, trial.ratios = frames[own].tolist(), ratios[own].tolist()
            trial.peak = max(trial.ratios)

        spans = defaultdict(list)
        for utterance in (event for event in events if isinstance(event, Utterance)):
            slots: list[Landmark] = [mark for mark in utterance.landmarks if mark.name != COMMAND]
            spans[COMMAND].append((utterance.start, utterance.end))
            for mark in slots:
                spans[mark.name].append((mark.start, mark.end))
        near = _NEAR_S / self._search.frame_s
        kept: list[tuple[Trial, int, int]] = []
        for trial in sorted(self._followed.values(), key=lambda t: (-t.led, -t.peak)):
            first, last = trial.rise()
            rivals = (each for each in kept if each[0].lane == trial.lane)
            if any(a - near <= last and first <= b + near for _, a, b in rivals):
                continue
            start_s, end_s = first * self._search.frame_s, last * self._search.frame_s
            for span in spans[trial.lane]:
                if span[0] <= end_s and start_s <= span[1]:
                    trial.outcome = "accepted"
                    spans[trial.lane].remove(span)
                    break
            if trial.peak >= _NOTABLE or trial.outcome == "accepted":
                kept.append((trial, first, last))
        return sorted((trial for trial, _, _ in kept), key=lambda trial: trial.frames[0])

    def _best(self, link: NDArray[np.intp], ended: NDArray[np.float64]) -> _Best:
        links, count = self._search.links, len(self._search.tokens)
        score = np.append(self._search.tokens["score"], ended[:, 1]) - links["base"][link]
        pooled = links["ratio"][link] + score - links["evidence"][link]
        pooled[count:] = ended[:, 2]
        # An ending speaks for its command until a token gets clearly further.
        merit = score + (np.arange(len(link)) >= count)

        distinct, index = np.unique(link, return_inverse=True)
        opening, closing = (each[index] for each in self._brackets(distinct))
        slot = np.flatnonzero(opening >= 0)
        opening, closing = opening[slot], closing[slot]
        reached = np.where(closing >= 0, links["evidence"][closing], score[slot])
        own = reached - links["opened"][opening]

        key = np.append(links["start"][link], self._keys(opening))
        order = np.lexsort((-np.append(merit, own), key))
        chosen = order[np.unique(key[order], return_index=True)[1]]
        holder = np.append(np.arange(len(link)), slot)
        closed = np.append(np.zeros(len(link), bool), closing >= 0)
        ratio = np.append(pooled, own).astype(np.float32)
        return _Best(key[chosen], ratio[chosen], holder[chosen], closed[chosen])

    def _keys(self, opening: NDArray[np.intp]) -> NDArray[np.int64]:
        links = self._search.links
        return self._lane_of[links["label"][opening]] << _FRAME_BITS | links["frame"][opening]

    def _brackets(self, link: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Return the links that open and close each history's latest slot, or -1."""
        labels, previous = self._search.links["label"], self._search.links["previous"]
        opening, closing = np.full(len(link), -1), np.full(len(link), -1)
        seeking = np.arange(len(link))
        while len(link):
            label = labels[link]
            closing[seeking[label == kernel.RETURN]] = link[label == kernel.RETURN]
            opens = (label >= 0) & (self._lane_of[label] > 0)
            opening[seeking[opens]] = link[opens]
            onward = ~opens & (label != kernel.BEGIN)
            seeking, link = seeking[onward], previous[link[onward]]
        return opening, closing

    def _with_verdicts(self, best: _Best) -> tuple[_Best, dict[int, int]]:
        """Put in the tested ratios of the leader's slots. Also return its trials' closing links."""
        search, leader = self._search, int(self._search.status["leader"])
        if leader < 0 or search.links["evidence"][leader] <= 0:
            return best, {}
        verdicts = search.verdicts()
        keys = self._keys(self._brackets(np.array(list(verdicts), np.intp))[0])
        tested: tuple[NDArray, ...] = (
            keys,
            np.array([*verdicts.values()], np.float32),
            np.zeros_like(keys),
            np.ones_like(keys, bool),
        )
        columns = [np.append(column, best[n]) for n, column in enumerate(tested)]
        chosen = np.unique(columns[0], return_index=True)[1]
        led = {int(search.links["start"][leader]): -1}
        led |= dict(zip(keys.tolist(), verdicts, strict=True))
        return _Best(*(column[chosen] for column in columns)), led

    def _words(self, link: int, holder: int | None = None) -> str:
        """Return the words of a history's latest slot, with the one that a token is saying."""
        search = self._search
        words: list[str] = []
        for step in reversed(search.history(link)[-1].steps):
            if is_mark(step.label, Mark.CALL):
                break
            if is_mark(step.label, Mark.RETURN):
                words, holder = [], None
            elif isinstance(step.label, str) and step.piece.role != Role.FILLER:
                words.insert(0, step.label)
        if holder is not None and holder < len(search.tokens):
            token = search.tokens[holder]
            if token["onset"] >= 0:
                words.append("|".join(words_in_progress(search.network, token["state"])[:2]) + "…")
        return " ".join(words)

    def _close(self, trial: Trial, last: _Last | None, ratios: NDArray) -> None:
        """Ask of a trial's last token which of the search's rules dropped it."""
        if trial.outcome == "timed out" or (last and self._timed_out(last)):
            trial.outcome = "timed out"
        else:
            trial.outcome = "rejected" if last and self._rejected(last, ratios) else "outscored"

    def _timed_out(self, last: _Last) -> bool:
        return rules.timed_out(*last, self._search.rules)

    def _rejected(self, last: _Last, ratios: NDArray[np.float32]) -> bool:
        """Tell whether every way on would have taken its word below ln B."""
        token, link, _ = last
        network = self._search.network
        state, following = network.states[token["state"] : token["state"] + 2]
        sounds = network.arcs["input"][state["emitting"] : following["first"]]
        best = token["word"] + min(link["heard"], 0) + ratios[sounds].max(initial=-np.inf)
        return bool(len(sounds) and best < self._search.rules["reject_below"])
