"""One stream's search: the arrays that the kernel works in, and reading hypotheses out of them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import kernel
from .background import EDGE_S
from .network import Network
from .phrases import Step
from .records import ENDING, LINK, RULES, STATUS, TOKEN, TRANSCRIPT_RULES, VERDICT
from .settings import Calibration, Settings

# The longest pause or stray talk inside a command.
PATIENCE_S = 2.2
_BROKEN_WORD_S = 0.5
_REPEAT_COST = 4.0
_STRICT_EDGE = 6.0
_RUNNING_TALK = 18.0
_LEAD_HANDICAP, _TAIL_HANDICAP = 4.0, 11.0
_CHAIN_COST = 8.0
_DICTATION_COST = 6.0
_VISIT_BEAM = 6.0
_FOREVER = 2**40


class Ending(NamedTuple):
    """A hypothesis that has reached the end of a command; see `records.ENDING`."""

    score: float
    tail: float
    net: float
    ratio: float
    link: int
    meaning: int


class Heard(NamedTuple):
    """One command of a hypothesis, finished or not."""

    steps: list[Step]
    start_frame: int  # Where its trial began
    lead: float  # The evidence against a pause before it
    ratio: float  # Its pooled evidence, if a pause follows
    least: float  # And if talk does


def make_rules(
    network: Network, frame_s: float, calibration: Calibration, settings: Settings, transcribe: bool
) -> NDArray[np.void]:
    """Return the kernel's thresholds for these settings."""
    rules: dict[str, Any] = vars(calibration) | {
        "accept_above": settings.accept_above,
        "reject_below": settings.reject_below,
        "word_floor": calibration.word_floor * settings.reject_below,
        "order": settings.order,
        "beam": settings.beam or calibration.beam,
        "rival_beam": settings.accept_above + (12 if settings.nbest else 3),
        "visit_beam": _VISIT_BEAM,
        "ngram_beam": settings.beam or calibration.transcript_beam,
        "running_talk": _RUNNING_TALK,
        "lead_handicap": _LEAD_HANDICAP,
        "tail_handicap": _TAIL_HANDICAP,
        "chain_cost": _CHAIN_COST,
        "strict_edge": _STRICT_EDGE if settings.strict else np.inf,
        "dictation_cost": _DICTATION_COST,
        "repeat_cost": _REPEAT_COST,
        "rivals": min(max(3, settings.nbest), 10),
        "max_tokens": settings.max_tokens,
        "edge_frames": round(EDGE_S / frame_s),
        "timeout_frames": round(settings.timeout_s / frame_s),
        "patience_frames": round(max(PATIENCE_S, settings.timeout_s) / frame_s),
        "broken_word_frames": round(_BROKEN_WORD_S / frame_s),
        "start_state": network.start_state,
        "first_gap": network.first_gap,
        "transcribes": transcribe,
    }
    if transcribe:
        rules["beam"] = rules["ngram_beam"]
        rules["rival_beam"] = calibration.graph_beam
        # An N-gram reaches the limit in most frames, so this sets its cost.
        rules["max_tokens"] = settings.max_tokens // 2
    if transcribe or settings.mode == "classify":
        # No test and no timeout: the best explanation of all the frames wins (Wang, eq. 1).
        rules |= dict.fromkeys(("reject_below", "word_floor"), -np.inf)
        rules |= dict.fromkeys(("timeout_frames", "patience_frames"), _FOREVER)
        rules |= {"broken_word_frames": _FOREVER, "isolation": 0, "grammar_doubt": 0}
        rules |= {"length_cost": 0, "short_credit": 0, "weak_word": 0, "dictation_cost": 0}
        rules |= {"accept_above": -np.inf if transcribe else 0}
        edges = ("edge_cost", "lead_handicap", "tail_handicap")
        rules |= dict.fromkeys(edges, np.inf if transcribe else 0)
    record = TRANSCRIPT_RULES if transcribe else RULES
    return np.array([tuple(rules[name] for name in record.names or ())], record)


class Search:
    """Tokens, their history and their endings, in memory of a fixed size."""

    def __init__(self, network: Network, rules: NDArray[np.void], frame_s: float) -> None:
        self.network, self.frame_s = network, frame_s
        self.label_costs = network.default_costs
        self._rules, self.rules = rules, rules[0]
        capacity = 4 * int(self.rules["max_tokens"])
        self._sides = np.empty((2, capacity), TOKEN)
        self._spare = np.empty(1, TOKEN)
        self._table = np.zeros(1 << (2 * capacity - 1).bit_length(), np.int32)
        self._pending = np.empty(2 * capacity, np.int32)
        self._links = np.empty(capacity + 4096, LINK)
        self._endings = np.empty(max(32, 10 * int(self.rules["rivals"])), ENDING)
        self._rivals, self._verdicts = np.empty(16, VERDICT), np.empty(64, VERDICT)
        self._status = np.zeros(1, STATUS)
        self.status = self._status[0]
        self.status["stamp"] = 1
        self.forget()

    @property
    def tokens(self) -> NDArray[np.void]:
        return self._sides[self.status["side"], : self.status["tokens"]]

    @property
    def links(self) -> NDArray[np.void]:
        """Every link so far. A transcribing search keeps them all, as its word graph."""
        return self._links[: self.status["links"]]

    def advance(self, ratios: NDArray[np.float32], frames: NDArray[np.void]) -> None:
        network = self.network
        while True:
            done = kernel.advance(
                *(ratios, frames, network.states, network.arcs, network.labels, network.sounds),
                *(self.label_costs, self._sides, self._spare, self._table, self._pending),
                *(self._links, self._endings, self._status, self._rules),
            )
            if done == len(frames):
                return
            ratios, frames = ratios[done:], frames[done:]
            self._make_room()

    def examine(self) -> int:
        """Return the leading hypothesis's last link, or -1, and run its slots' tests."""
        kernel.examine(
            *(self._sides, self._links, self._endings, self._status, self._rules),
            *(self._rivals, self._verdicts),
        )
        return int(self.status["leader"])

    def verdicts(self) -> dict[int, float]:
        """Return the log ratio of each of the leader's slots, by the link that closes it."""
        return dict(self._verdicts[: self.status["verdicts"]].tolist())

    def endings(self) -> list[Ending]:
        """Return the finished hypotheses, best first."""
        rows = self._endings[: self.status["endings"]].tolist()
        return sorted(map(Ending._make, rows), key=lambda ending: -ending.net)

    def history(self, link: int) -> list[Heard]:
        """Return the commands of the hypothesis that ends in `link`, in order."""
        commands: list[Heard] = []
        steps: list[Step] = []
        last = link
        while link >= 0:
            previous, label, frame, length, *_ = self._links[link].item()
            if label == kernel.BEGIN:
                totals = (float(self._links[last][name]) for name in ("lead", "ratio", "least"))
                commands.append(Heard(steps[::-1], frame, *totals))
                steps, last = [], previous
            else:
                start_s, end_s = (frame - length) * self.frame_s, frame * self.frame_s
                steps.append(Step(*self.network.label(label), start_s, end_s, link=link))
            link = previous
        return commands[::-1]

    def forget(self, frame: int = _FOREVER) -> None:
        """Keep only the trials begun at or after `frame`, as if nothing had come before them."""
        status, links = self.status, self.links
        for name, records in (
            ("tokens", self.tokens),
            ("endings", self._endings[: status["endings"]]),
        ):
            kept = records[links["start"][records["link"]] >= frame]
            for column in {"score", "net"} & set(kept.dtype.names or ()):
                kept[column] -= links["base"][kept["link"]]
            records[: len(kept)] = kept
            # Tokens have moved, so the table must not find them again.
            status["stamp"] += len(records)
            status[name] = len(kept)
        self._collect()
        self.links["base"] = 0
        self.links["previous"][self.links["label"] == kernel.BEGIN] = -1
        status["best"] = status["best_later"] = self.tokens["score"].max(initial=-1e30)
        status["later_from"], status["idle"] = 0, False

    def switch_to(self, network: Network) -> None:
        """Go on in another network, dropping every hypothesis."""
        self.forget()
        self.network, self.label_costs = network, network.default_costs
        self.rules["start_state"] = network.start_state

    def _collect(self) -> None:
        moved = np.zeros(self.status["links"], np.int32)
        kernel.collect(self._sides, self._links, self._endings, self._status, moved)

    def _make_room(self) -> None:
        if self._rules.dtype == RULES:
            self._collect()
        needed = 2 * len(self.links) + self._sides.shape[1]
        if needed > len(self._links):
            links = np.empty(needed, LINK)
            # As bytes, since records are copied a field at a time.
            links.view(np.uint8)[: self.links.nbytes] = self.links.view(np.uint8)
            self._links = links
