"""The whole recipe: a grammar to a graph, and a list to a piece of one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from decoder.acoustic.interface import AcousticModel
from decoder.errors import GrammarError
from decoder.graph import Automaton, Graph, Piece
from decoder.labels import SPONTANEOUS, TOP, Role, is_mark, word_of
from decoder.settings import Calibration, calibration_for
from decoder.wordgraph import UNKNOWN

from . import hclg, tree
from .categorial.reader import is_categorial, read_domain
from .confusable import confusions
from .grammars import locate
from .inline import inlined
from .language import Language, Places, grammar_to_g, ngram_piece, values_piece
from .pronounce import pronounce
from .readers import read_grammar, read_list
from .transcription import is_arpa, ngram_to_g, unknown_word_search

type Overrides = Mapping[str, Sequence[Sequence[str]]]
type ListSource = Path | list[Any]


def compile_file(
    source: str | Path, model: AcousticModel | None, lists: Mapping[str, ListSource] | None = None
) -> tuple[Graph, tuple[Path, ...]]:
    """Return a grammar file's graph, and the files that it was made from."""
    path = locate(source)
    files: tuple[Path, ...]
    if is_arpa(path):
        from .ngram import dictation_fst

        language, files = ngram_to_g(dictation_fst(tree.Dictation(arpa=path)), {}, {}), (path,)
    elif is_categorial(path):
        from .categorial.bigram import domain_to_g

        domain = read_domain(path, lists)
        language, files = domain_to_g(domain), domain.grammar.files
    else:
        grammar = read_grammar(path, lists)
        language, files = grammar_to_g(grammar), grammar.files
    return language.graph if model is None else with_sounds(language, model), files


def compile_list(
    source: ListSource, model: AcousticModel | None, overrides: Overrides, role: Role = Role.VALUES
) -> Graph:
    """Return a graph that holds one list, for `Recognizer.set_list`."""
    places: Places = {}
    graph = Graph({"list": values_piece(read_list(source), places, role)})
    graph.extra["pronunciations"] = overrides
    return graph if model is None else with_sounds(Language(graph, places, {}), model)


def with_sounds(language: Language, model: AcousticModel) -> Graph:
    """Compose every piece with L, C and H."""
    graph, places, dictation = language
    pieces = dict(graph.pieces)
    if dictation:
        from .ngram import dictation_fst

        pieces |= {name: ngram_piece(dictation_fst(source)) for name, source in dictation.items()}
    if model.topology.triphones and TOP in pieces and graph.route == "detection":
        pieces[TOP] = inlined(graph.top, pieces)
    words = {word for piece in pieces.values() for word in piece.word_numbers}
    known, guessed = pronounce(words, graph.extra.get("pronunciations", {}), model.lexicon)
    pronunciations = _numbered(known, places, model)
    if TOP in pieces and graph.route == "detection":
        notes = [*graph.extra.get("notes", ()), *confusions(graph, known, places)]
        graph = replace(graph, extra=graph.extra | {"notes": notes})
    for name, piece in pieces.items():
        heard = _with_search(piece, pronunciations, model)
        guesses = sorted(guessed & places.keys() & piece.word_numbers.keys())
        pieces[name] = replace(
            heard,
            words=graph.pieces[name].words,
            sounds=[min(map(len, known.get(word_of(each) or "", [()]))) for each in piece.labels],
            guesses={word: " ".join(known[word][0]) for word in guesses},
        )
    return replace(graph, pieces=pieces, model_name=model.name, model_identity=model.identity)


def _with_search(piece: Piece, pronunciations: hclg.Pronunciations, model: AcousticModel) -> Piece:
    if piece.labels[1:2] == [UNKNOWN]:
        return replace(piece, search=unknown_word_search(model))
    words = piece.words
    if piece.role == Role.DICTATION:
        words = _weighed(words, calibration_for(model.topology))
    elif piece.role in (Role.COMMAND, Role.VALUES, Role.TYPED):
        words = _softened(piece, calibration_for(model.topology).grammar_weight)
    lg = hclg.compose_lg(words, piece.labels, pronunciations, model.topology)
    is_slot = piece.role in (Role.VALUES, Role.TYPED)
    outside = hclg.Joint.EDGE if is_slot else hclg.Joint.PAUSE
    clg, hmm_units = hclg.compose_clg(lg, model.topology, outside)
    return replace(piece, search=hclg.compose_hclg(clg, hmm_units, piece.labels, model.topology))


def _weighed(ngram: Automaton, calibration: Calibration) -> Automaton:
    arcs = ngram.arcs.copy()
    arcs["cost"] *= calibration.language_weight
    return ngram._replace(arcs=arcs, final=ngram.final * calibration.language_weight)


def _softened(piece: Piece, weight: float) -> Automaton:
    """Scale the grammar's own costs. Its probabilities are mostly guesses, and rarely a user's."""
    own = np.array([not is_mark(label, *SPONTANEOUS) for label in piece.labels])
    arcs = piece.words.arcs.copy()
    arcs["cost"][own[arcs["input"]]] *= weight
    return piece.words._replace(arcs=arcs, final=piece.words.final * weight)


def _numbered(known: Overrides, places: Places, model: AcousticModel) -> hclg.Pronunciations:
    """Number the phones. Earmark's own words may be unknown to a model, but not the user's."""
    numbers = {phone: number for number, phone in enumerate(model.topology.phones)}
    for word, place in places.items():
        if word not in known:
            raise place.error(f"no pronunciation for {word!r}; give one under `pronunciations`")
    try:
        return {
            word: [[numbers[phone] for phone in phones] for phones in pronunciations]
            for word, pronunciations in known.items()
        }
    except KeyError as error:
        phone = error.args[0]
        word = next(word for word in known if any(phone in phones for phones in known[word]))
        cause = f"{word!r} is pronounced with {phone}, which the model {model.name!r} lacks"
        raise places[word].error(cause) if word in places else GrammarError(cause) from None
