"""The compiled graph: a top piece and the pieces that it calls, as plain arrays and JSON."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .errors import GraphError
from .files import load_archive, save_archive
from .labels import TOP, WAKE, Label, Mark, Role

FORMAT_VERSION = 1
ARC = np.dtype([("input", "<i4"), ("output", "<i4"), ("cost", "<f4"), ("target", "<i4")])


class Automaton(NamedTuple):
    """An FST with costs in nats. Each state's arcs are sorted by input; 0 is epsilon."""

    start: int
    first: NDArray[np.int32]  # Each state's first arc, and one more entry
    arcs: NDArray[np.void]
    final: NDArray[np.float32]  # Infinite where a state is not final

    def leaving(self, state: int) -> list[tuple[int, int, float, int]]:
        """Return a state's arcs as (input, output, cost, target)."""
        return self.arcs[self.first[state] : self.first[state + 1]].tolist()

    def sources(self) -> NDArray[np.int64]:
        """Return the state that each arc leaves."""
        return np.repeat(np.arange(len(self.final)), np.diff(self.first))


class Moves(NamedTuple):
    """The ways out of one state of a piece's word automaton."""

    words: dict[str, list[tuple[float, int]]]  # word -> (cost, target)
    marks: list[tuple[tuple[Any, ...], float, int]]  # (mark, cost, target)
    final: float


@dataclass(frozen=True, eq=False)
class Piece:
    """One separately compiled part of a graph: the commands, a list, a typed slot, dictation."""

    role: Role
    labels: list[Label]
    words: Automaton  # G: an acceptor of labels
    values: Automaton | None = None  # Words to `outputs`, counted from 1
    search: Automaton | None = None  # HCLG: units, counted from 1, to labels
    # A list's [value, context] pairs, or the fragments of a typed slot's text.
    outputs: list[Any] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    sounds: list[int] = field(default_factory=list)  # Each label's phones, at the fewest
    guesses: dict[str, str] = field(default_factory=dict)  # word -> guessed phones

    @cached_property
    def word_numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.labels) if isinstance(word, str)}

    @cached_property
    def _moves(self) -> dict[int, Moves]:
        return {}

    def moves(self, state: int) -> Moves:
        """Return a state's arcs, unpacked on first use so that big lists load at once."""
        if (moves := self._moves.get(state)) is None:
            moves = Moves({}, [], float(self.words.final[state]))
            for number, _, cost, target in self.words.leaving(state):
                if isinstance(label := self.labels[number], str):
                    moves.words.setdefault(label, []).append((cost, target))
                else:
                    moves.marks.append((label, cost, target))
            self._moves[state] = moves
        return moves

    def moves_after(self, words: Iterable[str]) -> list[Moves]:
        """Return the arcs of each state that these words lead to from the start."""
        states = {self.words.start}
        for word in words:
            states = {to for state in states for _, to in self.moves(state).words.get(word, ())}
        return [self.moves(state) for state in states]


@dataclass(frozen=True, slots=True)
class Form:
    """What it means to end a command in one way."""

    intent: str
    fixed: dict[str, Any]
    sources: dict[str, str]  # Each slot that can be spoken -> its piece
    required: list[str]  # Declared by the grammar
    unavoidable: list[str]  # On every path
    requires_context: dict[str, Any]
    excludes_context: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Graph:
    """A compiled grammar. One without a top piece holds a list that was compiled alone."""

    pieces: dict[str, Piece]
    forms: list[Form] = field(default_factory=list)  # Sorted by intent
    model_name: str | None = None  # None where only text can be parsed
    model_identity: str | None = None
    route: str = "detection"  # Or "transcription", or "islands"
    extra: dict[str, Any] = field(default_factory=dict)  # What that route needs
    sources: dict[str, str] = field(default_factory=dict)  # In a cache: file -> digest

    @property
    def top(self) -> Piece:
        return self.pieces[TOP]

    @property
    def needs_wake(self) -> bool:
        """Tell whether commands count only after a wake phrase."""
        return len(self.pieces[WAKE].words.arcs) > 0

    def with_piece(self, name: str, piece: Piece) -> Self:
        swapped = replace(piece, options={**piece.options, "swapped": True})
        return replace(self, pieces={**self.pieces, name: swapped})

    def save(self, path: Path) -> None:
        arrays: dict[str, NDArray[Any]] = {}
        pieces = {}
        for number, (name, piece) in enumerate(self.pieces.items()):
            starts = {}
            for part in _AUTOMATA:
                if (automaton := getattr(piece, part)) is not None:
                    starts[part] = automaton.start
                    arrays |= {f"{number}.{part}.{a}": getattr(automaton, a) for a in _ARRAYS}
            pieces[name] = {key: getattr(piece, key) for key in _PIECE_JSON} | {"starts": starts}
        header = {key: getattr(self, key) for key in _GRAPH_JSON}
        header |= {"pieces": pieces, "forms": [asdict(form) for form in self.forms]}
        save_archive(path, "graph", FORMAT_VERSION, header, arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        header, arrays = load_archive(path, "graph", FORMAT_VERSION)
        with _blaming(path):
            pieces = {
                name: _read_piece(entry, number, arrays)
                for number, (name, entry) in enumerate(header["pieces"].items())
            }
            forms = [Form(**form) for form in header["forms"]]
            graph = cls(pieces, forms, **{key: header[key] for key in _GRAPH_JSON})
            graph._check()
        return graph

    def _check(self) -> None:
        """Kernels do not check bounds, so every index in a file is checked here."""
        for name, piece in self.pieces.items():
            labels = len(piece.labels)
            _check_automaton(piece.words, labels, labels)
            if piece.values:
                _check_automaton(piece.values, labels, len(piece.outputs) + 1)
            if piece.search:
                # The model sets the limit on units, so linking checks those.
                _check_automaton(piece.search, 2**31, labels)
            _require(len(piece.sounds) in (0, labels), name)
            _require((piece.search is None) == (self.model_identity is None), name)
            for label in piece.labels:
                if not isinstance(label, str):
                    self._check_mark(label)

    def _check_mark(self, mark: tuple[Any, ...]) -> None:
        kind = Mark(mark[0])
        if kind == Mark.FORMS:
            _require(all(type(n) is int and 0 <= n < len(self.forms) for n in mark[1:]), "form")
        else:
            _require(len(mark) == _MARK_LENGTHS.get(kind, 1), "mark")
            _require(all(isinstance(part, str | int | float | None) for part in mark), "mark")
        if kind in _MARK_LENGTHS and kind != Mark.TAG and TOP in self.pieces:
            _require(mark[1] in self.pieces, "call")


_MARK_LENGTHS = {Mark.CALL: 4, Mark.OPEN: 4, Mark.TAG: 4, Mark.INLINED: 3}
_MARK_LENGTHS |= {Mark.VISIT: 2, Mark.SWAPPED: 2}
_AUTOMATA = ("words", "values", "search")
_ARRAYS = ("first", "arcs", "final")
_PIECE_JSON = ("role", "labels", "outputs", "options", "sounds", "guesses")
_GRAPH_JSON = ("model_name", "model_identity", "route", "extra", "sources")


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (AttributeError, ArithmeticError, LookupError, TypeError, ValueError) as cause:
        raise GraphError(f"{path}: damaged graph ({cause}); compile it again") from None


def _require(condition: bool | np.bool_, part: str) -> None:
    if not condition:
        raise ValueError(f"bad {part}")


def _read_piece(entry: dict[str, Any], number: int, arrays: Mapping[str, NDArray[Any]]) -> Piece:
    automata: dict[str, Any] = {
        part: Automaton(start, *(arrays[f"{number}.{part}.{array}"] for array in _ARRAYS))
        for part, start in entry["starts"].items()
    }
    return Piece(
        Role(entry["role"]),
        [label if isinstance(label, str) else tuple(label) for label in entry["labels"]],
        outputs=list(entry["outputs"]),
        options=dict(entry["options"]),
        sounds=[min(max(int(count), 0), 99) for count in entry["sounds"]],
        guesses=dict(entry["guesses"]),
        **automata,
    )


def _check_automaton(automaton: Automaton, inputs: int, outputs: int) -> None:
    start, first, arcs, final = automaton
    _require((first.dtype, arcs.dtype, final.dtype) == (np.int32, ARC, np.float32), "array type")
    _require(first.ndim == arcs.ndim == final.ndim == 1, "array shape")
    _require(type(start) is int and 0 <= start < len(final) == len(first) - 1, "start")
    _require(first[0] == 0 and first[-1] == len(arcs) and (first[1:] >= first[:-1]).all(), "state")
    for column, limit in (("input", inputs), ("output", outputs), ("target", len(final))):
        _require(arcs[column].view(np.uint32).max(initial=0) < limit, f"arc {column}")
    _require((np.abs(arcs["cost"]) < 1e6).all() and (final > -1e6).all(), "cost")
