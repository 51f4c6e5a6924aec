"""One audio stream: chunks of any size in, events out."""

import math
from collections.abc import Buffer, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .acoustic.interface import Scores
from .background import EDGE_S, Background
from .detector import Detector
from .engine import Engine
from .errors import SettingError
from .events import Event
from .labels import ASIDE, REFUSAL, SPONTANEOUS, Mark
from .meaning import Interpreter
from .network import Network
from .samples import Blocker
from .search import PATIENCE_S, Search, make_rules
from .transcriber import Transcriber
from .wordgraph import WordGraph


class Stream:
    """Feed it from one thread at a time. Its results do not depend on how audio is chunked."""

    def __init__(self, engine: Engine, sample_rate: int, context: Mapping[str, Any]) -> None:
        self._engine, self._model = engine, engine.model
        self._blocker = Blocker(sample_rate, self._model.sample_rate, self._model.block_samples)
        self._scorer = self._model.scorer()
        self._background = Background(
            self._model.topology, self._model.frame_s, engine.calibration, engine.settings
        )
        self._disabled: set[str] = set()
        self._bonus: dict[str, float] = {}
        self._stale_s = 0.0
        self._finished = False
        network, outlook = engine.current
        self._interpreter = Interpreter(outlook, context, engine.clock, self._disabled, self._bonus)
        self._listener = self._start(network, _listener_for(network.graph.route))
        self._search = self._listener.search
        # Detection follows too few words to make a word graph, so that takes a second search.
        self._transcriber = self._listener if isinstance(self._listener, Transcriber) else None
        if engine.settings.word_graphs and not self._transcriber:
            self._transcriber = self._start(network, Transcriber)
        if engine.settings.strict:
            self._reprice()

    @property
    def samples_awaited(self) -> int:
        """Feeding fewer samples than this cannot decide anything."""
        return self._blocker.samples_awaited

    def feed(self, chunk: Buffer | NDArray[Any]) -> list[Event]:
        """Take mono audio, as int16 bytes or a numpy array, and return the events it decides."""
        if self._finished:
            raise SettingError("this stream is finished; open another")
        events: list[Event] = []
        for block, now_s in self._blocker.feed(chunk):
            self._adopt_lists()
            events += self._hear(self._scorer.score(block, self._search.network.units), now_s)
        return events

    def finish(self) -> list[Event]:
        """End the audio, and return the events still owed."""
        if self._finished:
            return []
        self._finished = True
        blocks, rest, now_s = self._blocker.finish()
        units = self._search.network.units
        scores = [self._scorer.score(block, units) for block in blocks]
        return self._hear(np.concatenate([*scores, self._scorer.flush(rest, units)]), now_s, True)

    def word_graph(self) -> WordGraph:
        """Return the word graph of the audio so far. It needs the setting `word_graphs`."""
        if not (self._transcriber and self._engine.settings.word_graphs):
            raise SettingError("word graphs are kept only with the setting word_graphs=True")
        return self._transcriber.word_graph()

    def enable(self, *names: str) -> None:
        """Listen again for these intents or slots."""
        self._disabled -= self._known(names)
        self._reprice()

    def disable(self, *names: str) -> None:
        """Stop listening for these intents or slots."""
        self._disabled |= self._known(names)
        self._reprice()

    def favour(self, name: str, weight: float = 10.0) -> None:
        """Make an intent or slot `weight` times as likely. A weight of 1 undoes that."""
        if not 1e-6 <= weight <= 1e6:
            raise SettingError(f"a weight must be from 0.000001 to 1,000,000, not {weight}")
        self._bonus |= dict.fromkeys(self._known((name,)), math.log(weight))
        self._reprice()

    def _hear(self, scores: Scores, now_s: float, final: bool = False) -> list[Event]:
        ratios, frames = self._background.compare(scores, self._search.network.units)
        if self._transcriber and self._transcriber is not self._listener:
            self._transcriber.hear(ratios, frames, now_s, final)
        return self._listener.hear(ratios, frames, now_s, final)

    def _start[L: Detector | Transcriber](self, network: Network, listener: type[L]) -> L:
        calibration, settings = self._engine.calibration, self._engine.settings
        frame_s, transcribe = self._model.frame_s, issubclass(listener, Transcriber)
        rules = make_rules(network, frame_s, calibration, settings, transcribe)
        return listener(Search(network, rules, frame_s), self._interpreter, calibration, settings)

    def _known(self, names: tuple[str, ...]) -> set[str]:
        forms = self._search.network.graph.forms
        known = {name for form in forms for name in (form.intent, *form.sources)}
        if unknown := sorted(set(names) - known):
            raise SettingError(f"the grammar has no intent or slot named {unknown[0]!r}")
        return set(names)

    def _reprice(self) -> None:
        """A disabled intent stays in the search, so that its words are not taken for another's."""
        network = self._search.network
        costs = network.default_costs.copy()
        for number, mark in network.marks.items():
            if mark[0] in (Mark.CALL, Mark.OPEN):
                off = mark[2] in self._disabled
                costs[number] += np.inf if off else -self._bonus.get(mark[2], 0.0)
            elif self._engine.settings.strict and _is_spontaneous(mark):
                costs[number] = np.inf
            elif mark[0] == Mark.FORMS:
                intents = [network.graph.forms[form].intent for form in mark[1:]]
                costs[number] = -max((self._bonus.get(name, 0.0) for name in intents), default=0)
        self._search.label_costs = costs

    def _adopt_lists(self) -> None:
        """Move to the recogniser's newest lists, at a moment when no command is under way."""
        network, outlook = self._engine.current
        if network is self._search.network:
            return
        self._stale_s += self._model.block_samples / self._model.sample_rate
        paused = self._search.status["quiet"] * self._model.frame_s >= EDGE_S
        if not self._listener.busy and (paused or self._stale_s > PATIENCE_S):
            for listener in filter(None, (self._listener, self._transcriber)):
                listener.search.switch_to(network)
            self._interpreter.outlook, self._stale_s = outlook, 0.0
            self._reprice()


def _is_spontaneous(mark: tuple[Any, ...]) -> bool:
    """A veto is not: a pause after "don't" would leave a whole command standing alone."""
    if mark[0] == Mark.VISIT:
        return mark[1] in (ASIDE, REFUSAL)
    return mark[0] in SPONTANEOUS and mark[0] != Mark.NEGATION


def _listener_for(route: str) -> type[Detector | Transcriber]:
    if route == "islands":
        from .islands.listener import IslandListener

        return IslandListener
    return Detector if route == "detection" else Transcriber
