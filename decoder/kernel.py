"""Frame-synchronous token passing, with Wald's test on every hypothesis (Wang, section 3).

Scores are ratios against the background, so a trial can begin at any frame and frames outside
commands count for nothing. Nothing here allocates or checks bounds: `Graph.load` and `Network`
check the indices, and `Search` owns the arrays.
"""

import math
from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from .jit import kernel
from .records import LINK, RULES, TRANSCRIPT_RULES

type Records = NDArray[Any]
type Record = Any

# Kinds of label. The four kinds of word come first.
CONTENT, SLIGHT, CUE, DICTATED, PASS, VISIT, CALL, NOTE, FORMS, CLOSE, AGAIN, DENY = range(12)
# The labels of links that no arc carries.
BEGIN, RETURN = -1, -2

# Casts that fix a variable's machine type.
_int = cast(Callable[[Any], int], np.int64)
_float = cast(Callable[[Any], float], np.float32)
_at = cast(Callable[[Any], int], np.uint32)  # An index that needs no test for being negative
_intrinsic: Callable[..., Any] = intrinsic  # Its own type counts an argument that calls omit

# numba's symbols name record types by their order of first use in a process. Were that left to
# chance, two processes could cache both kinds of search under one name.
RECORD_TYPES = [numba.from_dtype(record) for record in (LINK, RULES, TRANSCRIPT_RULES)]

_NEVER = _float(-1e30)
_STACK_BITS = 31
_BINS = 64
_SHORT_COMMAND = 4  # Phones


# Without numba's run time, passing an array costs no reference counting.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
_INLINE: dict[str, Any] = {
    "forceinline": True,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}


def _compiled[F: Callable[..., Any]](function: F) -> F:
    return kernel(function, _nrt=False)


def _brief[F: Callable[..., Any]](function: F) -> F:
    return kernel(function, _nrt=False, nogil=False)


def _inlined[F: Callable[..., Any]](function: F) -> F:
    return cast(F, numba.njit(**_OPTIONS, **_INLINE)(function))


@_intrinsic
def _transcribes(_: Any, rules: Any) -> Any:
    """Known from the rules' type, so that each kind of search is compiled without the other."""
    known = "transcribes" in rules.fields
    return numba.boolean(rules), lambda context, *_: context.get_constant(numba.boolean, known)


@_inlined
def _is_later(link: Record, status: Record, rules: Record) -> bool:
    return not _transcribes(rules) and link.start >= status.later_from


@_inlined
def _in_dictated_slot(link: Record, rules: Record) -> bool:
    return not _transcribes(rules) and link.in_ngram


@_inlined
def _mix(digest: int, label: int) -> int:
    return ((digest + label + 3) * 0x9E3779B1 >> 7) & 0x7FFFFFFF


@_inlined
def _claim(
    tokens: Records,
    table: NDArray[np.int32],
    status: Record,
    rules: Record,
    state: int,
    stack: int,
    meaning: int,
    score: float,
) -> int:
    """Return the token that a path may take over, or -1 if better ones hold its place.

    A state keeps its best few meanings, where plain Viterbi would lose the rivals.
    """
    mask = len(table) - 1
    place = ((state + stack * 0x2545F491) * 0x9E3779B1 >> 15) & mask
    siblings, weakest = 0, -1
    while table[_at(place)] >= status.stamp:
        index = table[_at(place)] - status.stamp
        other = tokens[_at(index)]
        if other.state == state and other.stack == stack:
            if other.meaning == meaning:
                return index if score > other.score else -1
            if score < other.score - rules.rival_beam:
                return -1
            siblings += 1
            if weakest < 0 or other.score < tokens[weakest].score:
                weakest = index
        place = (place + 1) & mask
    if siblings >= rules.rivals:
        return weakest if score > tokens[weakest].score else -1
    # The last half of the room is kept for ever better paths, so that the best are never shut out.
    room = len(tokens) - status.tokens
    if 2 * room < len(tokens):  # noqa: SIM102 - The common case stays one comparison.
        if room == 0 or score < status.best - rules.beam * (0.2 + 1.6 * room / len(tokens)):
            return -1
    table[_at(place)] = status.stamp + status.tokens
    status.tokens += 1
    return status.tokens - 1


@_inlined
def _edge_price(link: Record, rules: Record, talk: float) -> float:
    """A short command may be part of another word, so talk beside it tells the most."""
    dilution = 1 + rules.edge_fade * max(link.sounds - _SHORT_COMMAND, 0)
    return min(min(talk, rules.running_talk) / dilution, rules.edge_cost)


@_inlined
def _handicap(rules: Record, talk: float, most: float) -> float:
    """Among readings, talk at an edge has a limit, or words would be invented to cover it."""
    return _float(np.inf) if talk > rules.strict_edge else min(talk, most)


@_inlined
def _pool(link: Record, rules: Record) -> None:
    """Set the log ratio of a command so far.

    The background is dear, so that a badly spoken slot is kept. Then any talk earns a little for
    its length, which a long command must give back. A very short one cannot earn enough, and is
    given credit.
    """
    credit = rules.short_credit * max(_SHORT_COMMAND - link.sounds, 0)
    credit -= rules.length_cost * math.log(max(link.sounds / _SHORT_COMMAND, 1))
    credit -= _edge_price(link, rules, link.lead)
    link.ratio = link.evidence - link.free + rules.isolation + credit
    link.least = link.ratio - _edge_price(link, rules, np.inf)


@_inlined
def _judge(ending: Record, link: Record, rules: Record) -> None:
    ending.net = ending.score - _handicap(rules, ending.tail, rules.tail_handicap)
    ending.ratio = 0 if _transcribes(rules) else link.ratio - _edge_price(link, rules, ending.tail)


@_inlined
def _end_command(
    endings: Records, links: Records, status: Record, rules: Record, score: float, meaning: int
) -> bool:
    """Enter the command that the next free link ends, unless better endings crowd it out."""
    place, weakest = -1, 0
    for index in range(status.endings):
        other = endings[index]
        near = status.frame - links[other.link].frame <= rules.edge_frames // 2
        if other.meaning == meaning and near:
            if score <= other.score:
                return False
            place = index
        if other.net < endings[weakest].net:
            weakest = index
    if place < 0 and status.endings < len(endings):
        place = status.endings
        status.endings += 1
    elif place < 0:
        if score <= endings[weakest].net:
            return False
        place = weakest
    ending = endings[place]
    ending.score, ending.tail, ending.link, ending.meaning = score, 0, status.links, meaning
    _judge(ending, links[status.links], rules)
    return True


@_inlined
def _draft_link(
    links: Records,
    labels: Records,
    status: Record,
    rules: Record,
    token: Record,
    label: int,
    kind: int,
    score: float,
) -> None:
    """Write a token's next label into the first free link, which the caller may then keep."""
    before = links[token.link]
    links[status.links] = before
    link = links[status.links]
    link.previous, link.label, link.frame, link.length = token.link, label, status.frame, 0
    link.evidence = score - before.base
    if label == RETURN:
        link.in_ngram = False
    elif kind == CALL:
        link.in_ngram = labels[label].dictates
        link.phrase, link.opened = _mix(0, label), token.score - before.base
        link.filled |= labels[label].slot_bit
    elif kind == DENY:
        link.negates = True
    elif kind <= DICTATED:
        link.word_frame = status.frame
        if token.onset >= 0:
            link.length = status.frame - before.frame - token.onset
        link.heard += token.word
        link.after_dictated = kind == DICTATED
        if _transcribes(rules):
            return
        gain = link.evidence - before.evidence
        if kind == DICTATED:
            # Dictation takes any talk, so the words beside it lack a pause of their own.
            link.free += gain + (0 if before.after_dictated else rules.dictation_cost)
        elif kind == CUE:
            link.free += max(gain, _float(0))
        else:
            # All but the word's own sound: its cost in the grammar, and stray talk before it.
            link.free += rules.grammar_doubt * (token.word - gain)
            link.sounds += labels[label].sounds
            if kind == CONTENT:
                # The rest of a short command must not pay for a word that was not said.
                link.free -= rules.weak_word * min(token.word + rules.word_slack, _float(0))
            if labels[label].telling:
                link.phrase = _mix(link.phrase, label)
        if link.evidence > link.peak or kind == DICTATED:
            link.peak, link.gain_frame = link.evidence, status.frame
    if not _transcribes(rules):
        _pool(link, rules)


@_compiled
def _follow_labels(
    states: Records,
    arcs: Records,
    labels: Records,
    label_costs: NDArray[np.float32],
    tokens: Records,
    spare: Records,
    table: NDArray[np.int32],
    pending: NDArray[np.int32],
    links: Records,
    endings: Records,
    status: Record,
    rules: Record,
) -> None:
    """Take every arc that consumes no frame: word ends, calls, returns and command ends."""
    # The budget stops cycles of negative cost, which favouring can make.
    for _ in range(4 * len(tokens)):
        if status.pending == 0:
            break
        status.pending -= 1
        # A copy, since a rival may take over the token while its arcs are followed.
        spare[0] = tokens[pending[status.pending]]
        token = spare[0]
        before = links[token.link]
        best = status.best_later if _is_later(before, status, rules) else status.best
        state = states[token.state]
        returns = state.final < np.inf and token.stack != 0
        for position in range(state.first, state.emitting + returns):
            stack, meaning = _int(token.stack), _int(token.meaning)
            if position == state.emitting:
                number, score = _int(RETURN), token.score - state.final
                kind = _int(NOTE if stack & 1 else PASS)
                target = ((stack & (2**_STACK_BITS - 1)) >> 1) - 1
                stack >>= _STACK_BITS
            else:
                arc = arcs[position]
                number, target = _int(arc.output), _int(arc.target)
                label = labels[number]
                kind = _int(label.kind)
                score = token.score - arc.cost - label_costs[number]
                if kind == CONTENT and token.word < rules.word_floor:
                    continue
                if kind == CUE and label.sounds and token.word < rules.cue_floor * label.sounds:
                    continue
                if before.filled & label.slot_bit:
                    score -= rules.repeat_cost
                elif kind == CALL and before.label >= 0 and labels[before.label].kind == AGAIN:
                    continue
                if label.callee >= 0:
                    aside = kind == VISIT and not _transcribes(rules)
                    if aside and (before.after_dictated or score < best - rules.visit_beam):
                        continue
                    if stack >> _STACK_BITS:
                        continue
                    stack = stack << _STACK_BITS | (target + 1) << 1 | (kind == CALL)
                    target = _int(label.callee)
                elif kind == CLOSE:
                    number = _int(RETURN)
                if _transcribes(rules) and kind <= DICTATED:
                    meaning = number
                elif label.telling:
                    meaning = _mix(meaning, number)
            width = rules.ngram_beam if _in_dictated_slot(before, rules) else rules.beam
            if not score >= best - width:
                continue

            linked = kind != PASS and kind != VISIT
            if linked:
                if status.links == len(links):
                    continue
                _draft_link(links, labels, status, rules, token, number, kind, score)
                if kind == FORMS:
                    # Talk after the last word is the tail's to judge, so it cannot come first.
                    if before.word_frame == status.frame > before.start:
                        status.links += _end_command(endings, links, status, rules, score, meaning)
                    continue
            index = _claim(tokens, table, status, rules, target, stack, meaning, score)
            if index >= 0:
                moved = tokens[index]
                moved.state, moved.stack, moved.meaning, moved.score = target, stack, meaning, score
                moved.link = status.links if linked else token.link
                moved.word, moved.onset = 0, -1
                if status.pending < len(pending):
                    pending[status.pending] = index
                    status.pending += 1
            # A word graph wants the words that lose their place, too.
            if linked and (index >= 0 or (_transcribes(rules) and kind <= DICTATED)):
                status.links += 1
    status.pending = 0


@_inlined
def _overrules(ending: Record, other: Record, links: Records, rules: Record) -> bool:
    """A negation is no evidence, so its reading could fail where a worse one without it passes."""
    link = links[ending.link]
    near = abs(links[other.link].frame - link.frame) <= rules.edge_frames // 2
    return link.negates and near and ending.net > other.net


@_inlined
def _begin_trial(
    tokens: Records,
    table: NDArray[np.int32],
    pending: NDArray[np.int32],
    links: Records,
    endings: Records,
    status: Record,
    rules: Record,
    lead: float,
) -> None:
    """Start listening for a command, after the best one that has already passed its test."""
    base, previous, meaning, talk = _float(0), _int(-1), _int(0), lead
    best, chosen = _NEVER, -1
    for index in range(status.endings):
        ending = endings[index]
        last = links[ending.link]
        fresh = status.frame - last.frame < rules.edge_frames
        if fresh and last.after_dictated:
            continue  # Without a pause, even a command is more dictation.
        if (last.least if fresh else ending.ratio) > rules.accept_above and ending.net > best:
            best, chosen = ending.net, index
            talk = min(lead, ending.tail) if fresh and ending.tail < rules.edge_cost else lead
    if chosen >= 0:
        for index in range(status.endings):
            if _overrules(endings[index], endings[chosen], links, rules):
                chosen = index
        ending = endings[chosen]
        previous, meaning = _int(ending.link), ending.meaning
        base = max(ending.net - rules.chain_cost, _float(0))
    score = base - _handicap(rules, talk, rules.lead_handicap)
    if not score > _NEVER:
        return
    index = _claim(tokens, table, status, rules, _int(rules.start_state), _int(0),
                   _int(meaning), score)  # fmt: skip
    if index < 0:
        return
    link = links[status.links]
    link.previous, link.label, link.length, link.phrase, link.filled = previous, BEGIN, 0, 0, 0
    link.sounds, link.after_dictated, link.in_ngram, link.negates = 0, False, False, False
    link.frame = link.start = link.word_frame = link.gain_frame = status.frame
    link.base, link.evidence, link.peak = base, score - base, _NEVER
    link.heard, link.free, link.opened, link.lead = 0, score - base, 0, talk
    _pool(link, rules)
    token = tokens[index]
    token.state, token.stack, token.meaning, token.score = rules.start_state, 0, meaning, score
    token.link, token.word, token.onset = status.links, 0, -1
    status.links += 1
    if _transcribes(rules):
        status.best = score
    else:
        status.best_later = max(status.best_later, score)
    pending[0], status.pending = index, 1


@_inlined
def _timed_out(token: Record, link: Record, status: Record, rules: Record) -> bool:
    if token.onset >= 0:
        age = status.frame - link.frame - token.onset
        return age > rules.timeout_frames or min(age, status.quiet) >= rules.broken_word_frames
    only_cues = link.sounds == 0 and link.word_frame > link.start
    if only_cues or link.ratio > rules.accept_above:
        return status.frame - link.word_frame > rules.patience_frames
    return status.frame - link.gain_frame > rules.timeout_frames


@_inlined
def _narrowed_beam(
    tokens: Records, links: Records, bins: NDArray[np.int32], status: Record, rules: Record
) -> float:
    """Return the beam that leaves about `max_tokens` tokens."""
    if status.tokens <= rules.max_tokens:
        return rules.beam
    for index in range(_BINS):
        bins[index] = 0
    for index in range(status.tokens):
        token = tokens[index]
        best = status.best_later if _is_later(links[token.link], status, rules) else status.best
        bins[int(min(max((best - token.score) / rules.beam * _BINS, 0), _BINS - 1))] += 1
    kept = 0
    for index in range(_BINS):
        kept += bins[index]
        if kept > rules.max_tokens:
            return _float(rules.beam * max(index, 1) / _BINS)
    return rules.beam


@_inlined
def _foresee(
    ratios: NDArray[np.float32], states: Records, arcs: Records, token: Record, floor: float
) -> float:
    """Return the best score that a token will reach in this frame."""
    best = _NEVER
    for position in range(states[token.state].emitting, states[token.state + 1].first):
        ratio = ratios[arcs[position].input]
        if ratio >= floor:
            best = max(best, token.score + ratio - arcs[position].cost)
    return best


@_inlined
def _floor(token: Record, link: Record, rules: Record) -> float:
    """The word must stay above ln B, and so must all the command's words together."""
    if _transcribes(rules):
        return _float(-np.inf)
    return rules.reject_below - min(link.heard, _float(0)) - token.word


@_inlined
def _consume_frame(
    ratios: NDArray[np.float32],
    states: Records,
    arcs: Records,
    sounds: NDArray[np.bool_],
    old: Records,
    new: Records,
    table: NDArray[np.int32],
    pending: NDArray[np.int32],
    links: Records,
    status: Record,
    rules: Record,
) -> None:
    """Move each token that survives the beam, the timeout and Wald's lower bound by one frame."""
    beam = _narrowed_beam(old, links, pending, status, rules)
    count, old_best, old_best_later = status.tokens, status.best, status.best_later
    if status.stamp > 2**30:
        for place in range(len(table)):
            table[place] = 0
        status.stamp = 1
    status.stamp += count
    status.tokens = 0
    best, best_later, leader = _NEVER, _NEVER, -1
    # The leaders go first, so that the beam is tight for all the others.
    sure = sure_later = _NEVER
    for source in range(count):
        token = old[_at(source)]
        if token.score == old_best or token.score == old_best_later:
            link = links[token.link]
            if _transcribes(rules) or not _timed_out(token, link, status, rules):
                score = _foresee(ratios, states, arcs, token, _floor(token, link, rules))
                sure = max(sure, score)
                if _is_later(link, status, rules):
                    sure_later = max(sure_later, score)
    for source in range(count):
        token = old[_at(source)]
        link = links[_at(token.link)]
        later = _is_later(link, status, rules)
        width = min(beam, rules.ngram_beam) if _in_dictated_slot(link, rules) else beam
        if token.score < (old_best_later if later else old_best) - width:
            continue
        if not _transcribes(rules) and _timed_out(token, link, status, rules):
            continue
        floor = _floor(token, link, rules)
        cutoff = (max(best_later, sure_later) if later else max(best, sure)) - width
        for position in range(
            states[_at(token.state)].emitting, states[_at(token.state + 1)].first
        ):
            arc = arcs[_at(position)]
            ratio = ratios[_at(arc.input)]
            score = token.score + ratio - arc.cost
            if ratio < floor or not score > cutoff:
                continue
            target = _int(arc.target)
            index = _claim(new, table, status, rules, target, _int(token.stack),
                           _int(token.meaning), score)  # fmt: skip
            if index < 0:
                continue
            new[_at(index)] = token
            moved = new[_at(index)]
            moved.state, moved.score = target, score
            if arc.input < rules.first_gap:
                moved.word += ratio
            if token.onset < 0 and sounds[_at(arc.input)]:
                moved.onset = min(status.frame - link.frame, 2**30)
            if score > best:
                best, leader = score, token.link
            if later:
                best_later = max(best_later, score)
    status.best, status.best_later = best, best_later
    if leader >= 0 and not _transcribes(rules):
        later_from = max(links[leader].gain_frame, links[leader].start + 1)
        if later_from != status.later_from:
            status.later_from, status.best_later = later_from, _NEVER
            for index in range(status.tokens):
                if links[new[index].link].start >= later_from:
                    status.best_later = max(status.best_later, new[index].score)
    waiting = _int(status.pending)
    for index in range(status.tokens):
        state = states[_at(new[_at(index)].state)]
        pending[_at(waiting)] = index
        waiting += (state.emitting > state.first) | (state.final < np.inf)
    status.pending = waiting


@_inlined
def _age_endings(
    endings: Records, links: Records, status: Record, rules: Record, talk: float
) -> None:
    """Charge each ending for the talk just after it, and drop those that have failed."""
    kept = 0
    for index in range(status.endings):
        ending = endings[index]
        link = links[ending.link]
        age = status.frame - link.frame
        if age < rules.edge_frames or _transcribes(rules):
            ending.tail += talk
            _judge(ending, link, rules)
        failed = not ending.ratio > rules.accept_above and age > 3 * rules.edge_frames
        if ending.net > _NEVER and not failed:
            endings[kept] = ending
            kept += 1
    status.endings = kept


@_compiled
def advance(
    ratios: NDArray[np.float32],
    frames: Records,
    states: Records,
    arcs: Records,
    labels: Records,
    sounds: NDArray[np.bool_],
    label_costs: NDArray[np.float32],
    sides: Records,
    spare: Records,
    table: NDArray[np.int32],
    pending: NDArray[np.int32],
    links: Records,
    endings: Records,
    statuses: Records,
    rule_sets: Records,
) -> int:
    """Search the frames, and return how many were done before the links ran low."""
    status, rules = statuses[0], rule_sets[0]
    for done in range(len(frames)):
        if len(links) - status.links < sides.shape[1]:
            return done
        frame = frames[done]
        searched = not (frame.blank and status.idle)
        if searched:
            tokens = sides[status.side]
            if not _transcribes(rules) or status.tokens == 0:
                _begin_trial(tokens, table, pending, links, endings, status, rules, frame.lead)
                _follow_labels(states, arcs, labels, label_costs, tokens, spare, table, pending,
                               links, endings, status, rules)  # fmt: skip
            status.side = 1 - status.side
            _consume_frame(ratios[done], states, arcs, sounds, tokens, sides[status.side], table,
                           pending, links, status, rules)  # fmt: skip
        _age_endings(
            endings, links, status, rules, -frame.pause if _transcribes(rules) else frame.talk
        )
        if frame.quiet == 0:
            if status.speech == 0:
                status.speech_start = status.frame
            status.speech += frame.talk
            status.speech_end = status.frame + 1
        status.frame += 1
        status.quiet, status.idle = frame.quiet, frame.blank
        if searched:
            _follow_labels(states, arcs, labels, label_costs, sides[status.side], spare, table,
                           pending, links, endings, status, rules)  # fmt: skip
    return len(frames)


@_inlined
def _has_phrase(links: Records, index: int, phrase: int, since: int) -> bool:
    while index >= 0 and links[index].frame > since:
        if links[index].label == RETURN and links[index].phrase == phrase:
            return True
        index = links[index].previous
    return False


@_inlined
def _as_token(
    tokens: Records, endings: Records, status: Record, index: int
) -> tuple[float, float, int, int]:
    """Return (score, word evidence, link, meaning) of a token or, past those, of an ending."""
    if index < status.tokens:
        token = tokens[index]
        return token.score, token.word, token.link, token.meaning
    ending = endings[index - status.tokens]
    return ending.net, _float(0), ending.link, ending.meaning


@_inlined
def _uphold_negations(endings: Records, links: Records, status: Record, rules: Record) -> None:
    for index in range(status.endings):
        ending = endings[index]
        for rival in range(status.endings):
            if _overrules(ending, endings[rival], links, rules):
                ending.ratio = max(ending.ratio, endings[rival].ratio)


@_brief
def examine(
    sides: Records,
    links: Records,
    endings: Records,
    statuses: Records,
    rule_sets: Records,
    rivals: Records,
    verdicts: Records,
) -> None:
    """Uphold negations, find the leader, and test its slots against their rivals (eq. 5 and 7)."""
    status, rules = statuses[0], rule_sets[0]
    tokens = sides[status.side]
    _uphold_negations(endings, links, status, rules)
    best, heard, status.leader, status.verdicts = _NEVER, _float(0), -1, 0
    ended, best_ending = -1, _NEVER
    for index in range(status.endings):
        if endings[index].net > best_ending:
            ended, best_ending = links[endings[index].link].frame, endings[index].net
    status.progress = _NEVER
    for index in range(status.tokens + status.endings):
        score, word, link, _ = _as_token(tokens, endings, status, index)
        if index < status.tokens:
            token = tokens[index]
            if _timed_out(token, links[link], status, rules):
                continue
            sounding = token.onset >= 0 and status.quiet < rules.edge_frames // 2
            # The ending's own last word may end a little later too, with its closing costs unpaid.
            further = links[link].word_frame > ended + rules.edge_frames // 5
            if sounding or (token.onset < 0 and further):
                status.progress = max(status.progress, score)
        if score >= best:
            best, heard, status.leader = score, links[link].heard + word, link

    landmark = status.leader
    while landmark >= 0 and status.verdicts < len(verdicts):
        closing = links[landmark]
        if closing.label == RETURN:
            count = 0
            for index in range(status.tokens + status.endings):
                score, word, link, meaning = _as_token(tokens, endings, status, index)
                if score < best - rules.rival_beam:
                    continue
                if _has_phrase(links, link, closing.phrase, closing.frame - rules.edge_frames):
                    continue
                # ln(P(rival) / P(leader)) + n ln(P(x | rival) / P(x | leader))
                term = score - best + (rules.order - 1) * (links[link].heard + word - heard)
                place = 0
                while place < count and rivals[place].link != meaning:
                    place += 1
                if place < count:
                    rivals[place].ratio = max(rivals[place].ratio, term)
                elif count < len(rivals):
                    rivals[count].link, rivals[count].ratio = meaning, term
                    count += 1
            # The background over the same span is a rival too.
            top = background = rules.order * (closing.opened - closing.evidence)
            for place in range(count):
                top = max(top, rivals[place].ratio)
            total = math.exp(background - top)
            for place in range(count):
                total += math.exp(rivals[place].ratio - top)
            verdict = verdicts[status.verdicts]
            verdict.link, verdict.ratio = landmark, -(top + math.log(total)) / rules.order
            status.verdicts += 1
        landmark = closing.previous


@_brief
def collect(
    sides: Records, links: Records, endings: Records, statuses: Records, moved: NDArray[np.int32]
) -> None:
    """Drop the links that no token or ending leads back to. `moved` starts as zeros."""
    status = statuses[0]
    tokens = sides[status.side]
    for index in range(status.tokens):
        moved[tokens[index].link] = 1
    for index in range(status.endings):
        moved[endings[index].link] = 1
    for index in range(status.links - 1, -1, -1):
        if moved[index] and links[index].previous >= 0:
            moved[links[index].previous] = 1
    kept = 0
    for index in range(status.links):
        if moved[index]:
            moved[index] = kept
            links[kept] = links[index]
            if links[kept].previous >= 0:
                links[kept].previous = moved[links[kept].previous]
            kept += 1
    status.links = kept
    for index in range(status.tokens):
        tokens[index].link = moved[tokens[index].link]
    for index in range(status.endings):
        endings[index].link = moved[endings[index].link]
