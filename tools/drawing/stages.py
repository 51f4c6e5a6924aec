"""One stage of compiling, piece by piece, with names for its labels."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from decoder.acoustic.interface import AcousticModel, Position, Topology
from decoder.graph import Automaton, Graph, Piece
from decoder.labels import GAPS, SPONTANEOUS, TOP, WAKE, Label, Mark, Role, is_mark

from ..cache import require_pynini
from .sentence import is_swapped
from .walks import Mask, Routes

LEXICON = "<lexicon>"
BLANK = "_"


@dataclass(frozen=True, eq=False)
class Machine:
    """A piece at one stage. Its outputs are the piece's labels."""

    automaton: Automaton
    labels: Sequence[Label]
    plain: Mask  # [arc] -> it is the grammar's own, not an allowance for spontaneous speech
    sound: Callable[[int], str] | None = None  # Names an input, or "" for none; G has no sounds

    @cached_property
    def routes(self) -> Routes:
        return Routes(self.automaton, self.plain)

    def labels_on(self, arcs: Mask) -> list[Label]:
        return [self.labels[n] for n in np.unique(self.automaton.arcs["output"][arcs]).tolist()]


class Stage:
    """Makes a piece's machine when it is first asked for, since big lists are slow to compose."""

    def __init__(
        self,
        graph: Graph,
        name: str = "G",
        model: AcousticModel | None = None,
        intent: str = "",
        exact: bool = False,
    ) -> None:
        """With `exact`, G's arcs keep the numbers that they have in the graph."""
        self._exact = exact
        self.graph, self.name, self.intent = graph, name, intent
        self._model = model
        self.machine = cache(self._machine)

    def has(self, piece: str) -> bool:
        """Before HCLG, the graph does not hold a dictated slot's N-gram."""
        dictated = piece != TOP and self.graph.pieces[piece].role == Role.DICTATION
        return self.name == "HCLG" or not dictated

    def callees(self, piece: str = TOP) -> list[str]:
        """Return the pieces that a piece's plain paths call, likeliest first."""
        machine = self.machine(piece)
        calls = np.array([is_mark(label, Mark.CALL, Mark.VISIT) for label in machine.labels])
        outputs = machine.automaton.arcs["output"]
        arcs = np.flatnonzero(calls[outputs] & machine.routes.useful)
        ranked = outputs[arcs[np.argsort(machine.routes.cost[arcs], kind="stable")]]
        return list(dict.fromkeys(machine.labels[number][1] for number in ranked.tolist()))

    def words(self) -> list[str]:
        """Return the words of the plain paths through the top piece and its callees."""
        machines = [self.machine(piece) for piece in (TOP, *self.callees())]
        labels = (label for each in machines for label in each.labels_on(each.routes.useful))
        return list(dict.fromkeys(label for label in labels if isinstance(label, str)))

    def lexicon(self, words: Sequence[str]) -> Machine:
        """Return L for some words. One L serves every piece."""
        require_pynini()
        from wfst import hclg
        from wfst.arrays import to_arrays

        topology = self.model.topology
        fst = hclg.lexicon_fst(words, self._pronunciations(words), topology).connect()
        automaton = to_arrays(fst)
        plain = np.ones(len(automaton.arcs), bool)
        sounds = _phones(topology, hclg.FIRST_SOUND)
        return Machine(automaton, [(Mark.EMPTY,), *words], plain, lambda n: sounds.get(n, "#"))

    @property
    def model(self) -> AcousticModel:
        assert self._model, "only G can be drawn without a model"
        return self._model

    def _machine(self, name: str) -> Machine:
        piece = self.graph.pieces[name]
        automaton, sound = piece.words, None
        if self.name == "HCLG" and piece.search:
            automaton, sound = piece.search, _units(self.model.topology)
        elif self.name in ("LG", "CLG"):
            automaton, sound = self._composed(piece)
        elif name == TOP and not self._exact:
            automaton = _without_waits(automaton, piece.labels)
        shown = np.array([self._is_plain(label) for label in piece.labels])
        plain = shown[automaton.arcs["output"]]
        if self.name == "HCLG":
            # Stray talk is no label here, but an input after the model's units.
            gaps = 1 + self.model.topology.unit_count + np.flatnonzero(np.isin(GAPS, SPONTANEOUS))
            plain &= ~np.isin(automaton.arcs["input"], gaps)
        return Machine(automaton, piece.labels, plain, sound)

    def _is_plain(self, label: Label) -> bool:
        if is_mark(label, Mark.FORMS) and self.intent:
            return self.intent in intents_of(self.graph, label)
        if is_mark(label, Mark.OPEN, Mark.SWAPPED):
            return is_swapped(self.graph, label[1]) == is_mark(label, Mark.SWAPPED)
        if is_mark(label, Mark.VISIT):
            return label[1] == WAKE and self.graph.needs_wake
        return not is_mark(label, *SPONTANEOUS)

    def _composed(self, piece: Piece) -> tuple[Automaton, Callable[[int], str]]:
        require_pynini()
        from wfst import hclg
        from wfst.arrays import to_arrays

        topology = self.model.topology
        pronunciations = self._pronunciations(piece.word_numbers)
        fst = hclg.compose_lg(piece.words, piece.labels, pronunciations, topology)
        sounds = _phones(topology, hclg.FIRST_SOUND)
        if self.name == "CLG" and topology.triphones:
            is_slot = piece.role in (Role.VALUES, Role.TYPED)
            fst, _ = hclg.compose_clg(
                fst, topology, hclg.Joint.EDGE if is_slot else hclg.Joint.PAUSE
            )
            phones = _phones_of_hmms(topology)
            sounds = {
                hclg.FIRST_SOUND + hmm: f"{topology.phones[phone]}{hmm}"
                for hmm, phone in enumerate(phones.tolist())
            }
        return to_arrays(fst.arcsort()), lambda number: sounds.get(number, "")

    def _pronunciations(self, words: Iterable[str]) -> dict[str, list[list[int]]]:
        from wfst.pronounce import pronounce

        overrides = self.graph.extra.get("pronunciations", {})
        known, _ = pronounce(words, overrides, self.model.lexicon)
        number = self.model.topology.phones.index
        return {word: [list(map(number, way)) for way in ways] for word, ways in known.items()}


def _without_waits(words: Automaton, labels: Sequence[Label]) -> Automaton:
    """Merge each state that only waits for a slot's repeat into the state after it."""
    sources, arcs = words.sources(), words.arcs.copy()
    repeats = np.array([is_mark(label, Mark.REPEAT) for label in labels])[arcs["input"]]
    waits = np.isin(sources, sources[repeats]) & (np.diff(words.first) == 2)[sources]
    skips = waits & (arcs["input"] == 0)
    merged = np.arange(len(words.final))
    merged[sources[skips]] = arcs["target"][skips]
    arcs["target"] = merged[arcs["target"]]
    sources, arcs = merged[sources[~skips]], arcs[~skips]
    order = np.argsort(sources, kind="stable")
    first = np.searchsorted(sources[order], np.arange(len(merged) + 1)).astype(np.int32)
    return words._replace(first=first, arcs=arcs[order])


def intents_of(graph: Graph, ending: Collection[Any]) -> list[str]:
    """Return the intents that a command can have when it ends in a FORMS mark."""
    _, *forms = ending
    return list(dict.fromkeys(graph.forms[form].intent for form in forms))


def label_text(graph: Graph, label: Label) -> str:
    """Write a label as a grammar would, where it can."""
    match label:
        case str():
            return label
        case (Mark.EMPTY | Mark.PASSED | Mark.SWAPPED, *_):
            return ""
        case (Mark.INLINED, _, word):
            return str(word)
        case (Mark.OPEN, *slot):
            return label_text(graph, (Mark.CALL, *slot)).removesuffix("}")
        case (Mark.CLOSE,):
            return "}"
        case (Mark.CALL, piece, slot, _):
            source = "dictation" if graph.pieces[piece].role == Role.DICTATION else piece
            return f"{{{source}}}" if slot in (None, source) else f"{{{source}:{slot}}}"
        case (Mark.VISIT, piece):
            return str(piece)
        case (Mark.TAG, slot, value, _):
            return f"{slot}={value}"
        case (Mark.FORMS, *_):
            return " | ".join(intents_of(graph, label)) or "<end>"
    return f"<{label[0]}>"


def _phones(topology: Topology, first: int) -> dict[int, str]:
    """Name the inputs of L and LG. An HMM's phones are marked with their place in the word."""
    marks = dict.fromkeys(Position, "")
    if topology.triphones:
        marks |= {Position.BEGIN: "_B", Position.END: "_E", Position.SINGLE: "_S"}
    names = [phone + marks[position] for position in Position for phone in topology.phones]
    return {0: "", **dict(enumerate(names, first))}


def _phones_of_hmms(topology: Topology) -> np.ndarray:
    assert topology.triphones
    triphones = topology.triphones()
    phones = np.zeros(len(triphones.units), int)
    for phone in range(len(topology.phones)):
        phones[triphones.table[:, :, phone]] = phone
    return phones


def _units(topology: Topology) -> Callable[[int], str]:
    """Name HCLG's inputs: a phone, with the unit's number where a phone has several."""
    phones = np.zeros(topology.unit_count, int)
    if topology.triphones:
        phones[topology.triphones().units] = _phones_of_hmms(topology)[:, None]
    phones[topology.phone_units] = np.arange(len(topology.phones))[:, None]
    numbered = topology.blank is None
    names = [f"{topology.phones[p]}{unit if numbered else ''}" for unit, p in enumerate(phones)]
    if topology.blank is not None:
        names[topology.blank] = BLANK
    return ["", *names, *(f"<{gap}>" for gap in GAPS)].__getitem__
