"""The work of a batch: a recognizer, and what to do with each recording."""

import hashlib
import tempfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from decoder.acoustic import MODEL_FILE, SHIPPED_MODELS
from decoder.errors import AudioError

from .audio import Audio, open_audio
from .recording import Context, OnProgress, Record, Recording

if TYPE_CHECKING:
    from .recognizer import Recognizer


@dataclass(frozen=True, slots=True)
class Item:
    """A recording, under the name by which it is reported."""

    name: str
    source: str | Path | bytes
    text: str | None = None  # A transcript that shapes the result, and so is kept in the record


class Task(Protocol):
    """It can be pickled, and its `repr` names everything that shapes its results."""

    def __call__(
        self, recognizer: Recognizer, audio: Audio, item: Item, on_progress: OnProgress | None
    ) -> Record: ...


@dataclass(frozen=True, slots=True)
class Decode:
    """The task of `earmark decode`."""

    context: Context = None
    word_graph: bool = False

    def __call__(
        self, recognizer: Recognizer, audio: Audio, item: Item, on_progress: OnProgress | None
    ) -> Record:
        recording = Recording(recognizer, audio, self.context)
        record = recording.result(on_progress)
        if self.word_graph:
            record["word_graph"] = recording.word_graph()
        return record


@dataclass
class Job:
    """It pickles with its compiled graph, so a worker needs neither the grammar nor pynini."""

    recognizer: Recognizer
    task: Task
    raw_rate: int = 16_000

    def __call__(self, item: Item, on_progress: OnProgress | None = None) -> Record:
        try:
            with open_audio(item.source, name=item.name, raw_rate=self.raw_rate) as audio:
                record = self.task(self.recognizer, audio, item, on_progress)
        except AudioError as error:
            return {"file": item.name, "error": str(error)}
        return record if item.text is None else record | {"transcript": item.text}

    def warm_up(self) -> None:
        """Load the kernels and the model's weights now."""
        hiss = np.random.default_rng(0).normal(0, 0.05, 16_000).astype(np.float32)
        Recording(self.recognizer, Audio.of(hiss, 16_000)).result()

    def fingerprint(self) -> str:
        """Return a short text that is equal for jobs that give equal results."""
        recipe = (self._model, self.recognizer.settings, self.task, self.raw_rate)
        return hashlib.sha256(self._graph + ascii(recipe).encode()).hexdigest()[:12]

    def __reduce__(self) -> tuple[Any, ...]:
        settings = asdict(self.recognizer.settings)
        return _rebuild, (self._graph, self._model, settings, self.task, self.raw_rate)

    @cached_property
    def _graph(self) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            self.recognizer.save(path := Path(folder, "graph"))
            return path.read_bytes()

    @cached_property
    def _model(self) -> str | bytes:
        """A shipped model's name, or a trained one's file."""
        name = self.recognizer.model.name
        return name if name in SHIPPED_MODELS else Path(name, MODEL_FILE).read_bytes()


def _rebuild(
    graph: bytes,
    model: str | bytes,
    settings: Mapping[str, Any],
    task: Task,
    raw_rate: int,
) -> Job:
    from .recognizer import Recognizer

    with tempfile.TemporaryDirectory() as folder:
        if isinstance(model, bytes):
            Path(folder, MODEL_FILE).write_bytes(model)
            model = folder
        (path := Path(folder, "job.graph")).write_bytes(graph)
        job = Job(Recognizer(path, model=model, **settings), task, raw_rate)
        job.warm_up()
    return job
