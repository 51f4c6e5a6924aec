"""The grammar being served, and its replacement when its files change."""

import asyncio
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from decoder.errors import EarmarkError
from decoder.labels import Role
from wfst.grammars import locate

from ..apart import compiling
from ..jobs import Decode, Job
from ..recognizer import Recognizer

_POLL_S = 0.25
_EXAMPLES = 4

type Stamps = dict[Path, tuple[int, int, int] | None]


class LiveGrammar:
    """`recognizer` is the newest version that compiled. Open streams keep the one they have."""

    def __init__(
        self, source: str, model: str | None, lists: Mapping[str, Path], settings: Mapping[str, Any]
    ) -> None:
        self._path, self._model, self._lists = locate(source), model, lists
        self._settings = settings
        self.name = self._path.resolve().name
        self.version = 1
        self.error: str | None = None  # Why the files as they are now cannot be served
        before = self._stamp(())
        self.recognizer = self._load(self._path, lists)
        self._files = self.recognizer.files
        self._stamps = self._stamp(self._files) | before

    def describe(self) -> dict[str, Any]:
        """Return each intent's slots, for a client to draw a form from."""
        graph = self.recognizer.graph
        intents: dict[str, dict[str, Any]] = {}
        for form in graph.forms:
            slots = intents.setdefault(form.intent, {})
            for name, source in form.sources.items():
                piece = graph.pieces.get(source)
                listed = piece.outputs[:_EXAMPLES] if piece and piece.role == Role.VALUES else []
                slots.setdefault(name, [value for value, _ in listed])
        return {"name": self.name, "version": self.version, "intents": intents}

    async def changed(self) -> None:
        """Return when a file has changed and then rested, since editors write in several steps."""
        seen = self._stamps
        while True:
            await asyncio.sleep(_POLL_S)
            before, seen = seen, await asyncio.to_thread(self._stamp, self._files)
            if before == seen != self._stamps:
                self._stamps = seen
                return

    async def reload(self) -> None:
        """Serve the files as they are now, or set `error`."""
        try:
            with tempfile.TemporaryDirectory() as folder:
                graph = Path(folder, "reloaded.graph")
                job = self._path, self._model, self._lists, self._settings, graph
                with compiling(_compile, *job, background=True) as wait:
                    files = list(map(Path, await asyncio.to_thread(wait)))
                self.recognizer = await asyncio.to_thread(self._load, graph, {})
        except (EarmarkError, OSError) as error:
            self.error = str(error)
        else:
            self.version, self.error, self._files = self.version + 1, None, files
        # A file that changed while it was being compiled keeps its old stamp.
        self._stamps = {
            file: self._stamps.get(file, now) for file, now in self._stamp(self._files).items()
        }

    def _load(self, path: Path, lists: Mapping[str, Path]) -> Recognizer:
        recognizer = Recognizer(path, model=self._model, lists=lists, **self._settings)
        Job(recognizer, Decode()).warm_up()
        return recognizer

    def _stamp(self, files: Iterable[Path]) -> Stamps:
        stamps: Stamps = {}
        # A folder's own stamp shows that a file was added to it.
        folders = self._path.glob("**/") if self._path.is_dir() else ()
        for file in (self._path, *folders, *self._lists.values(), *files, *self._suspects()):
            try:
                status = file.stat()
                stamps[file] = status.st_ino, status.st_mtime_ns, status.st_size
            except OSError, ValueError:
                stamps[file] = None
        return stamps

    def _suspects(self) -> Iterator[Path]:
        """Yield files that could mend a broken grammar, as a new import is in no graph yet."""
        if self.error is None:
            return
        if named := re.match(r"(.+?)(?::[0-9]+)*: ", self.error):
            yield Path(named[1])
        if self._path.suffix:
            yield from self._path.parent.glob(f"*{self._path.suffix}")


def _compile(
    source: str, model: str | None, lists: Mapping[str, str], settings: dict[str, Any], output: str
) -> list[str]:
    """Write the graph, and return the files that it was made from."""
    compiled = Recognizer(source, model=model, lists=lists, **settings)
    compiled.save(output)
    return list(map(str, compiled.files))
