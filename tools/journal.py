"""A batch's output file: JSON Lines that a later run carries on from."""

import json
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path

from decoder.errors import EarmarkError
from decoder.files import replacing

from .jobs import Item
from .recording import Record


class Journal:
    """Each line bears its job's fingerprint under `job`, so two jobs' results never mix."""

    def __init__(self, path: Path, fingerprint: str) -> None:
        self._path, self._fingerprint = path, fingerprint

    def resume(
        self, items: Sequence[Item], accept: Callable[[Record], bool] | None = None
    ) -> list[Record | None]:
        """Return the stored record for each item, or None where the work is still to do.

        A line that a kill cut short is removed. So are these recordings' failures, and their
        records for a transcript that is no longer wanted or that `accept` refuses. It is shown
        every record, other recordings' too.
        """
        names = {item.name for item in items}
        keys = [(item.name, item.text) for item in items]
        stored: dict[tuple[str, str | None], deque[Record]] = {key: deque() for key in keys}
        kept = []
        for record in self._read():
            key = record["file"], record.get("transcript")
            accepted = accept is None or accept(record)
            if key in stored and "error" not in record and accepted:
                stored[key].append(record)
            elif record["file"] in names:
                continue
            kept.append(record)
        with replacing(self._path) as file:
            file.writelines(map(self._line, kept))
        return [stored[key].popleft() if stored[key] else None for key in keys]

    def add(self, record: Record) -> None:
        try:
            with self._path.open("ab") as file:
                file.write(self._line(record))
        except OSError as cause:
            raise EarmarkError(f"{self._path}: cannot write: {cause.strerror}") from None

    def _line(self, record: Record) -> bytes:
        return f"{json.dumps({'job': self._fingerprint, **record})}\n".encode()

    def _read(self) -> list[Record]:
        if not self._path.exists():
            return []
        if not self._path.is_file():
            raise EarmarkError(f"{self._path}: not a plain file")
        try:
            lines = self._path.read_bytes().split(b"\n")
        except OSError as cause:
            raise EarmarkError(f"{self._path}: {cause.strerror}") from None
        opening = self._line({}).removesuffix(b"}\n")
        if opening.startswith(lines[-1][: len(opening)]):
            lines.pop()
        return [self._record(line, n) for n, line in enumerate(lines, 1) if line.strip()]

    def _record(self, line: bytes, number: int) -> Record:
        try:
            record = json.loads(line)
        except ValueError, RecursionError:
            record = None
        match record:
            case {"job": self._fingerprint, "file": str()}:
                return {key: value for key, value in record.items() if key != "job"}
            case {"job": str()}:
                cause = "made with another grammar, model or settings"
            case _:
                cause = "not a result of Earmark's"
        raise EarmarkError(f"{self._path}:{number}: {cause}; remove the file or name another")
