"""From a command's phrases to its intent and slots. Speech and text both come through here."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice, product
from typing import Any

from .context import context_slots
from .events import Reading
from .graph import Form, Graph
from .outlook import Outlook, Prospect
from .phrases import Phrase, Said, Step, gather, trailing_negation
from .slots import Candidate, slot_values

_MAX_COMBINATIONS = 64


@dataclass(slots=True)
class Command:
    """The meaning of one path. A negated command, or a wake phrase, has no intent."""

    said: Said
    steps: Sequence[Step]
    intent: str | None = None
    slots: dict[str, Any] = field(default_factory=dict)
    values: list[tuple[Phrase, Any]] = field(default_factory=list)  # Each named phrase's value
    missing: tuple[str, ...] = ()

    @property
    def complete(self) -> bool:
        return self.said.forms is not None and not self.missing

    @property
    def words(self) -> list[Step]:
        words = [word for phrase in self.said.phrases for word in phrase.words]
        return sorted(words, key=lambda word: word.start)

    def reading(self, score: float = 0.0) -> Reading:
        text = " ".join(str(word.label) for word in self.words)
        return Reading(text, self.intent, self.slots, self.complete, score)


class Interpreter:
    """Gives paths their meaning, under one caller's context, clock and switched-off intents."""

    def __init__(
        self,
        outlook: Outlook,
        context: Mapping[str, Any],
        clock: Callable[[], datetime],
        disabled: Collection[str] = (),
        bonus: Mapping[str, float] | None = None,
    ) -> None:
        self.outlook, self.context, self.clock, self.disabled = outlook, context, clock, disabled
        self.bonus = {} if bonus is None else bonus  # For favoured intents and slots, in nats

    @property
    def graph(self) -> Graph:
        return self.outlook.graph

    def command(self, steps: Sequence[Step], before: Command | None = None) -> Command | None:
        """Return a path's meaning, or None if its forms' conditions rule it out.

        An unfinished path has an intent only where no other is still possible.
        """
        said = gather(steps, trailing_negation(before.steps) if before else ())
        if said.wake:
            return Command(said, steps)
        said.negated |= bool(said.after_or and before and before.said.negated)
        if said.split_number:
            return None
        if said.forms is not None:
            forms = [self.graph.forms[number] for number in said.forms]
        else:
            forms = self.outlook.after(steps).forms
        named = [phrase for phrase in said.phrases if not phrase.is_run]
        now = self.clock()
        candidates = [self._candidates(phrase, now) for phrase in named]
        for choice in islice(product(*candidates), _MAX_COMBINATIONS):
            values = [(phrase, value) for phrase, (value, _) in zip(named, choice, strict=True)]
            if not forms:
                return Command(said, steps, values=[pair for pair in values if pair[0].name])
            context = dict(self.context)
            for _, brought in choice:
                context |= brought
            for form in forms:
                implied = context_slots(form.requires_context, form.excludes_context, context)
                if form.intent not in self.disabled and implied is not None:
                    command = _fill(Command(said, steps), form, values, implied, self.disabled)
                    if said.negated and before and corrects(command, before):
                        # "Tea", and then "no tea", is no correction.
                        said.negated = (form.intent, command.slots) == (before.intent, before.slots)
                    refused = any(form.sources.get(s) in said.refused for s in command.missing)
                    denied = said.denied & {*form.required, *form.unavoidable}
                    if said.negated or refused or denied - command.slots.keys():
                        return Command(said, steps)
                    return command
        return None

    def is_impossible(self, steps: Sequence[Step]) -> bool:
        """Tell whether a slot's words have no value, like 31 February or a number out of bounds."""
        said, now = gather(steps), self.clock()
        valued = all(p.is_run or self._candidates(p, now) for p in said.phrases)
        return said.split_number or not valued

    def prospect(self, command: Command) -> Prospect:
        """Return what may follow, leaving out slots that are filled or switched off."""
        prospect = self.outlook.after(command.steps)
        closed = {phrase.name for phrase, _ in command.values if not phrase.collect}
        slots = dict.fromkeys((*command.missing, *prospect.slots))
        open_slots = tuple(s for s in slots if s not in closed and s not in self.disabled)
        return prospect._replace(slots=open_slots)

    def _candidates(self, phrase: Phrase, now: datetime) -> list[Candidate]:
        if phrase.tag:
            return [(phrase.tag[0], {})]
        return slot_values(phrase.words[-1].piece, phrase.spoken, phrase.written, now)


def corrects(command: Command, before: Command) -> bool:
    """Tell whether a command that begins with "no" takes back the one before it."""
    shared = any(value in before.slots.values() for value in command.slots.values())
    related = command.intent == before.intent or shared
    return command.said.after_no and before.intent is not None and related


def standing(commands: Sequence[Command]) -> Iterator[Command]:
    """Yield the commands of one breath that the next does not take back."""
    for command, following in zip(commands, [*commands[1:], None], strict=False):
        if not (following and following.intent and corrects(following, command)):
            yield command


def _fill(
    command: Command,
    form: Form,
    values: list[tuple[Phrase, Any]],
    implied: Mapping[str, Any],
    disabled: Collection[str],
) -> Command:
    command.intent = form.intent
    spoken: dict[str, Any] = {}
    for phrase, value in values:
        if phrase.amends:
            names = [name for name, source in form.sources.items() if source == phrase.source]
            phrase.name = names[0] if len(names) == 1 else None
        # States are shared between forms, so a repeat can name a slot of another form.
        if phrase.name is None or not (phrase.tag or phrase.name in form.sources):
            continue
        if phrase.name in disabled:
            continue
        spoken[phrase.name] = [*spoken.get(phrase.name, ()), value] if phrase.collect else value
        command.values.append((phrase, value))
    command.slots = {**form.fixed, **implied, **spoken}
    command.missing = tuple(name for name in form.required if name not in command.slots)
    return command
