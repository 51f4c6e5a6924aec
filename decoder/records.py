"""The records that the search kernel works on. Scores are in nats; higher is better."""

import numpy as np


def _record(**fields: str) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


# Arcs from `first` to `emitting` consume no frame; the rest, to the next state's `first`, do.
STATE = _record(first="i4", emitting="i4", final="f4")

LABEL = _record(
    kind="i4",  # One of the kinds in kernel.py
    callee="i4",  # The start state of the piece that it calls, or -1
    slot_bit="i8",  # For a slot that a second mention would replace
    sounds="i4",  # A word's phones
    dictates="?",  # It calls an N-gram
    telling="?",  # Paths that differ in this label differ in meaning
)

TOKEN = _record(
    state="i4",
    onset="i4",  # Frames from its link to the current word's first sound, or -1 before that
    stack="i8",  # Up to two states to return to
    score="f4",
    word="f4",  # The current word's acoustic evidence
    link="i4",
    meaning="i4",  # A hash of the telling labels so far
)

# One label of a token's history, with the totals of its command up to there.
LINK = _record(
    previous="i4",
    label="i4",
    frame="i8",  # Frames consumed
    length="i4",  # A word's frames
    phrase="i4",  # A hash of the current slot and its words
    start="i8",  # Where the command's trial began
    word_frame="i8",  # Where its last word ended
    gain_frame="i8",  # Where its evidence last reached a new peak
    filled="i8",  # Slot bits
    base="f4",  # The score of the commands before it
    evidence="f4",  # Its log ratio against the background, language model included
    heard="f4",  # The acoustic part of that
    free="f4",  # The part that says nothing of the command: dictation, fillers, edges
    lead="f4",  # The evidence against a pause before it
    ratio="f4",  # Its pooled evidence, if a pause follows
    least="f4",  # And if talk does
    peak="f4",
    sounds="i4",  # The phones of its tested words
    in_ngram="?",  # A dictated slot is open
    after_dictated="?",  # Its last word was dictated
    negates="?",  # It holds a negation
    opened="f4",  # The evidence where the current slot began
)

# A command that has reached its end.
ENDING = _record(
    score="f4",
    tail="f4",  # The evidence against a pause after it
    net="f4",  # The score, less the price of that tail
    ratio="f4",  # What its sequential test compares with ln A
    link="i4",
    meaning="i4",
)

VERDICT = _record(link="i4", ratio="f4")  # One slot's sequential test

RULES = _record(
    accept_above="f4",
    reject_below="f4",
    word_floor="f4",
    order="f4",
    beam="f4",
    rival_beam="f4",
    visit_beam="f4",  # Only hypotheses this near the best listen for fillers and asides
    ngram_beam="f4",  # In place of `beam` inside a dictated slot, where most tokens would be
    edge_cost="f4",
    edge_fade="f4",
    running_talk="f4",  # The most talk that one edge is charged for, before the fade
    grammar_doubt="f4",
    lead_handicap="f4",
    tail_handicap="f4",
    cue_floor="f4",
    chain_cost="f4",  # For each further command in one breath
    strict_edge="f4",  # More talk than this beside a command rules it out
    isolation="f4",
    length_cost="f4",
    short_credit="f4",
    weak_word="f4",
    word_slack="f4",
    dictation_cost="f4",
    repeat_cost="f4",
    rivals="i4",  # Meanings kept in one state
    max_tokens="i4",
    edge_frames="i8",
    timeout_frames="i8",
    patience_frames="i8",  # The wait for the next word of a command that has passed its test
    broken_word_frames="i8",  # A pause that no word can contain
    start_state="i4",
    first_gap="i4",  # The first input label that is no unit
)
# For one trial that explains every frame, its rivals differing in the last word. The mark comes
# first, or numba would take this for a subtype of RULES.
TRANSCRIPT_RULES = _record(transcribes="?", **{name: RULES[name].str for name in RULES.names or ()})

STATUS = _record(
    frame="i8",
    quiet="i8",
    speech_start="i8",
    speech_end="i8",
    later_from="i8",  # Trials begun from here on follow the leader, and do not compete with it
    speech="f4",  # The evidence that anyone has spoken since the last outcome
    best="f4",
    best_later="f4",
    side="i4",  # Which of the two token arrays is current
    tokens="i4",
    links="i4",
    endings="i4",
    pending="i4",
    stamp="i4",  # Table entries below this belong to earlier frames
    idle="?",  # The last frame was blank, so another changes nothing
    # What `examine` found.
    leader="i4",
    verdicts="i4",
    progress="f4",
)
