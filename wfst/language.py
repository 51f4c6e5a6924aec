"""G: the grammar tree as word-level pieces, with slots as calls from one to another."""

import hashlib
import json
import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pynini
import pywrapfst

from decoder.errors import GrammarError
from decoder.graph import ARC, Automaton, Form, Graph, Piece
from decoder.labels import (
    ASIDE,
    EMPTY,
    FILLER,
    REFUSAL,
    TOP,
    VETO,
    WAKE,
    Label,
    Mark,
    Role,
    is_mark,
)
from decoder.number_words import CARDINALS

from . import spontaneous, tree
from .arrays import from_arrays, to_arrays
from .builder import END, START, Builder, Labels
from .optimise import optimised_grammar, prefix_tree

type Places = dict[str, tree.Place]

_JOINTS = {"a", "and", "half", "minus", "negative", "nought", "oh", "point"}
_OUT_OF_BOUNDS_COST = 2.0


class Language(NamedTuple):
    """A graph that can parse text, and what is needed to make it hear."""

    graph: Graph
    places: Places  # Where each of the user's words was first written
    dictation: dict[str, tree.Dictation]  # By piece


def grammar_to_g(grammar: tree.Grammar) -> Language:
    places: Places = {}
    names = {name: _piece_name(name, source) for name, source in grammar.lists.items()}
    sources = {names[name]: source for name, source in grammar.lists.items()}
    dictation = {name: s for name, s in sources.items() if isinstance(s, tree.Dictation)}
    amendable = {name: name not in dictation for name in sources}
    forms = sorted(grammar.forms, key=lambda form: form.intent)
    try:
        pieces = {TOP: _top_piece(forms, grammar.rules, names, amendable, places)}
    except GrammarError as error:
        raise (forms[0].place if forms else tree.NOWHERE).error(str(error)) from None
    lists = [name for name in sources if amendable[name]]
    pieces |= helper_pieces(pieces[TOP], grammar.skip_words, lists, places)
    pieces |= {name: source_piece(source, places) for name, source in sources.items()}
    described = [_describe(form, grammar.rules, names) for form in forms]
    extra: dict[str, Any] = {
        "pronunciations": dict(grammar.pronunciations),
        "notes": list(grammar.notes),
    }
    extra |= {"dtmf": grammar.dtmf, "ordered": grammar.ordered}
    return Language(Graph(pieces, described, extra=extra), places, dictation)


def source_piece(source: tree.Source, places: Places) -> Piece:
    """Return the piece that a slot calls."""
    match source:
        case tree.Values():
            return values_piece(source, places)
        case tree.Typed():
            return _typed_piece(source)
    # As text, dictation takes any word, so its automaton is only "before" and "after".
    final = np.array([np.inf, 0], np.float32)
    return Piece(
        Role.DICTATION, [EMPTY], Automaton(0, np.zeros(3, np.int32), np.empty(0, ARC), final)
    )


def values_piece(source: tree.Values, places: Places, role: Role = Role.VALUES) -> Piece:
    labels = Labels()
    builder = Builder(labels)
    values = [value for value in source.values if value.weight > 0]
    total = sum(value.weight for value in values)
    for number, value in enumerate(values, 1):
        builder.add(value.spoken, START, said := builder.state())
        builder.arc(said, END, None, math.log(total / value.weight), output=number)
    places |= labels.places
    outputs = [[value.value, dict(value.context)] for value in values]
    transducer = prefix_tree(builder.fst(acceptor=False))
    words = set(labels.all[1:])
    counts = role == Role.VALUES and words <= CARDINALS | _JOINTS and words & CARDINALS
    return _slot_piece(role, labels, transducer, outputs, "number" if counts else None)


def helper_pieces(
    top: Piece, skip_words: tuple[tree.Node, ...], amendable: list[str], places: Places
) -> dict[str, Piece]:
    """Return the pieces that every grammar has."""
    pieces = {WAKE: values_piece(tree.Values(), places, Role.WAKE)}
    for name, role, build in (
        (FILLER, Role.FILLER, lambda labels: spontaneous.filler_fst(labels, skip_words)),
        (VETO, Role.CUE, spontaneous.veto_fst),
        (ASIDE, Role.CUE, lambda labels: spontaneous.aside_fst(labels, amendable)),
        (REFUSAL, Role.CUE, lambda labels: spontaneous.refusal_fst(labels, amendable, top)),
    ):
        fst = optimised_grammar(build(labels := Labels()))
        pieces[name] = Piece(role, labels.all, to_arrays(fst.arcsort()))
        places |= labels.places
    return pieces


def ngram_piece(fst: pynini.Fst, role: Role = Role.DICTATION) -> Piece:
    """Return a piece whose word automaton is an N-gram's, back-off arcs and all."""
    return Piece(role, [EMPTY, *_symbols(fst.input_symbols())], to_arrays(fst.arcsort()))


def _piece_name(name: str, source: tree.Source) -> str:
    """Dictation is large, so lists with the same model share one piece."""
    if not isinstance(source, tree.Dictation):
        return name
    files = json.dumps([path and path.name for path in (source.arpa, source.text)])
    return f"<dictation {hashlib.sha256((files + repr(source)).encode()).hexdigest()[:8]}>"


def _symbols(table: pywrapfst.SymbolTableView) -> list[str]:
    return [table.find(key) for key in range(1, table.available_key())]


def _typed_piece(source: tree.Typed) -> Piece:
    from .typed import typed_fst

    fst = typed_fst(source).copy()
    labels = Labels()
    for word in _symbols(fst.input_symbols()):
        labels.number(word)
    outputs = _symbols(fst.output_symbols())
    fst.set_input_symbols(None).set_output_symbols(None)
    bounded = source.options.keys() & {"min", "max", "min_length", "max_length"}
    piece = _slot_piece(Role.TYPED, labels, fst, outputs, source.kind if bounded else None)
    return replace(piece, options={"kind": source.kind, "options": dict(source.options)})


@cache
def _all_of_kind(kind: str) -> pynini.Fst:
    from .typed import typed_fst

    return typed_fst(tree.Typed(kind)).project("input")


def _slot_piece(
    role: Role, labels: Labels, transducer: pynini.Fst, outputs: list, part_of: str | None
) -> Piece:
    """A slot that is `part_of` a type listens for all of it, though the rest has no value.

    Otherwise "twenty two" would be heard as 2 where the most is 12.
    """
    heard = pynini.project(transducer, "input")
    if part_of:
        rest = _all_of_kind(part_of).copy()
        pairs = list(enumerate(map(labels.number, _symbols(rest.input_symbols())), 1))
        rest.set_input_symbols(None).set_output_symbols(None).relabel_pairs(pairs, pairs)
        heard.union(pynini.accep("", _OUT_OF_BOUNDS_COST) + rest)
    phrases = to_arrays(optimised_grammar(heard))
    words = to_arrays(spontaneous.with_fillers(phrases, labels).arcsort())
    return Piece(role, labels.all, words, to_arrays(transducer.arcsort()), outputs=outputs)


def _top_piece(
    forms: list[tree.Form],
    rules: Mapping[str, tree.Node],
    pieces: Mapping[str, str],
    amendable: Mapping[str, bool],
    places: Places,
) -> Piece:
    labels = Labels()
    builder = Builder(labels, rules, pieces)
    total = sum(form.weight for form in forms)
    for number, form in enumerate(forms):
        if form.weight > 0:
            builder.add(
                form.sentences, START, said := builder.state(), math.log(total / form.weight)
            )
            builder.arc(said, END, (Mark.FORMS, number))
    commands = _merge_endings(to_arrays(optimised_grammar(builder.fst())), labels)
    places |= labels.places
    fst = spontaneous.with_spontaneous_speech(commands, labels, amendable)
    return Piece(Role.COMMAND, labels.all, to_arrays(fst.arcsort()))


def _merge_endings(commands: Automaton, labels: Labels) -> Automaton:
    """Give each state one ending for all its forms; only their contexts can tell them apart."""
    arcs, sources = commands.arcs.copy(), commands.sources()
    ends = np.array([is_mark(label, Mark.FORMS) for label in labels.all])[arcs["input"]]
    by_state: dict[int, list[int]] = {}
    for arc in np.flatnonzero(ends)[np.argsort(arcs["cost"][ends], kind="stable")].tolist():
        by_state.setdefault(int(sources[arc]), []).append(arc)
    kept = ~ends
    for ending_arcs in by_state.values():
        forms: Label = tuple(labels.all[arcs["input"][arc]][1] for arc in ending_arcs)
        arcs["input"][ending_arcs[0]] = labels.number((Mark.FORMS, *dict.fromkeys(forms)))
        kept[ending_arcs[0]] = True
    arcs = arcs[kept]
    columns = arcs["target"], arcs["input"], arcs["input"], arcs["cost"]
    return to_arrays(from_arrays(sources[kept], *columns, commands.final, commands.start))


def _describe(form: tree.Form, rules: Mapping[str, tree.Node], pieces: Mapping[str, str]) -> Form:
    sources: dict[str, str] = {}

    @cache
    def of_rule(name: str) -> frozenset[str]:
        return unavoidable(rules[name])

    def unavoidable(node: tree.Node) -> frozenset[str]:
        """Return the slots on every path through a node, and note all that it has."""
        match node:
            case tree.Slot(str(name), source):
                sources[name] = pieces[source]
                return frozenset([name])
            case tree.Rule(name):
                return of_rule(name)
            case tree.Sequence(items) | tree.Permutation(items):
                return frozenset().union(*map(unavoidable, items))
            case tree.Choice(items) if items:
                return frozenset.intersection(*map(unavoidable, items))
            case tree.Repeat(item, least):
                return slots if (slots := unavoidable(item)) and least else frozenset()
            case tree.Details(items):
                unavoidable(tree.Sequence(items))
        return frozenset()

    needed = sorted(unavoidable(form.sentences))
    conditions = dict(form.requires_context), dict(form.excludes_context)
    return Form(form.intent, dict(form.slots), sources, list(form.required), needed, *conditions)
