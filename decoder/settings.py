"""What a user can set, and the constants that fit the search to a kind of acoustic model."""

import math
from dataclasses import dataclass

from .acoustic.interface import Topology
from .errors import SettingError

MODES = ("detect", "classify", "pure")
DEPTHS = ("keywords", "structures", "full")
MAX_ALTERNATIVES = 100


@dataclass(frozen=True, slots=True)
class Settings:
    """How a recogniser listens. docs/api.md describes each field."""

    mode: str = "detect"
    false_accept: float = 0.01
    miss: float = 1e-6
    order: float = 1.0
    timeout_s: float = 1.5
    strict: bool = False
    wake: str | None = None
    no_input_s: float | None = None
    nbest: int = 0
    word_graphs: bool = False
    depth: str = "full"
    time_limit_s: float = 0.5
    beam: float | None = None
    max_tokens: int = 3000

    def __post_init__(self) -> None:
        for name, choices in (("mode", MODES), ("depth", DEPTHS)):
            if (value := getattr(self, name)) not in choices:
                raise SettingError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
        for name in ("false_accept", "miss"):
            if not 0 < (value := getattr(self, name)) < 0.5:
                rate = name.replace("_", "-")
                raise SettingError(f"the {rate} rate must be above 0 and below 0.5, not {value}")
        for name in ("order", "timeout_s", "no_input_s", "time_limit_s", "beam"):
            if (value := getattr(self, name)) is not None and not 0 < value <= 86_400:
                raise SettingError(f"{name} must be above 0 and at most 86,400, not {value}")
        for name, least, most in (("nbest", 0, MAX_ALTERNATIVES), ("max_tokens", 16, 10**6)):
            if not least <= (value := getattr(self, name)) <= most:
                raise SettingError(f"{name} must be from {least} to {most:,}, not {value}")

    @property
    def accept_above(self) -> float:
        """ln A of Wald's test (Wang, eq. 6)."""
        return math.log((1 - self.miss) / self.false_accept)

    @property
    def reject_below(self) -> float:
        """ln B of Wald's test (Wang, eq. 6)."""
        return math.log(self.miss / (1 - self.false_accept))


@dataclass(frozen=True)
class Calibration:
    """Turns a model's scores into log-likelihood ratios that Wald's thresholds apply to."""

    scale: float  # Frames are not independent, so their scores overstate the evidence
    phone_cost: float  # What the background pays for each phone
    doubt: float  # How much of that it is spared where the phone is uncertain
    cue_cost: float  # For each phone past two of a filler or cue, so that it must match well
    cue_floor: float  # The least evidence for each of its phones
    dictated_phone_cost: float  # Or talk would outscore a command inside dictation
    blank_cost: float  # In noise a CTC network says blank where it is unsure
    worst_frame: float  # The most that one frame, such as a clatter, can count against a unit
    stray_cost: float  # A frame of talk between landmarks
    speech_level: float  # A frame is speech when a pause explains it this much worse
    edge_cost: float  # Talk that runs into a command, on each side
    edge_fade: float  # How much each phone past four dilutes that talk
    grammar_doubt: float  # How many more times the test counts grammar costs and stray talk
    isolation: float  # The background's cost of being just as long as the command
    length_cost: float  # For each factor of e by which a command is longer than four phones
    short_credit: float  # For each phone by which it is shorter
    weak_word: float  # How many more times a content word's negative evidence counts
    word_slack: float  # How much of it is let off
    word_floor: float  # A content word's least evidence, as a share of ln B
    beam: float
    transcript_beam: float  # In place of `beam`, inside an N-gram
    graph_beam: float  # Of a finished word graph
    grammar_weight: float  # On a grammar's costs
    language_weight: float  # On an N-gram's costs
    temperature: float  # Of the odds behind `confidence`


CTC = Calibration(
    scale=0.75,
    phone_cost=2.4,
    doubt=1.0,
    cue_cost=0.8,
    cue_floor=0.7,
    dictated_phone_cost=0.8,
    blank_cost=1.7,
    worst_frame=9.0,
    stray_cost=0.15,
    speech_level=0.5,
    edge_cost=6.4,
    edge_fade=0.2,
    grammar_doubt=0.5,
    isolation=2.9,
    length_cost=2.5,
    short_credit=0.55,
    weak_word=3.0,
    word_slack=2.0,
    word_floor=0.85,
    beam=19.0,
    transcript_beam=12.0,
    graph_beam=6.0,
    grammar_weight=0.45,
    language_weight=0.62,
    temperature=1.5,
)
HMM = Calibration(
    scale=0.11,
    phone_cost=2.5,
    doubt=0.0,
    cue_cost=1.6,
    cue_floor=0.5,
    dictated_phone_cost=0.0,
    blank_cost=0.0,
    worst_frame=3.0,
    stray_cost=0.3,
    speech_level=0.2,
    edge_cost=11.0,
    edge_fade=0.0,
    grammar_doubt=0.0,
    isolation=0.0,
    length_cost=0.0,
    short_credit=0.0,
    weak_word=0.0,
    word_slack=0.0,
    word_floor=0.5,
    beam=14.0,
    transcript_beam=13.0,
    graph_beam=6.0,
    grammar_weight=1.0,
    language_weight=1.0,
    temperature=1.5,
)


def calibration_for(topology: Topology) -> Calibration:
    return HMM if topology.blank is None else CTC
