"""A client's audio on its way through a stream."""

from collections.abc import AsyncIterator, Mapping
from functools import partial
from typing import Any, Self

from decoder.errors import AudioError
from decoder.events import Event
from decoder.samples import MAX_SAMPLE_RATE, MIN_SAMPLE_RATE
from decoder.stream import Stream

from .service import Client, Stopping


def checked_rate(given: Any) -> int:
    """Read a sample rate from JSON or a URL."""
    try:
        if MIN_SAMPLE_RATE <= (rate := float(given)) <= MAX_SAMPLE_RATE and rate.is_integer():
            return int(rate)
    except TypeError, ValueError, OverflowError:
        pass
    limits = f"{MIN_SAMPLE_RATE} to {MAX_SAMPLE_RATE}"
    raise AudioError(f"the sample rate must be a whole number from {limits}, not {given!r:.40}")


class Session:
    """Takes 16-bit mono. Audio goes to the workers in steps, each of which can decide something.

    Small messages then cost no change of thread, and a large one cannot hold a worker for long.
    """

    def __init__(self, client: Client, stream: Stream, rate: int) -> None:
        self.stream, self.rate = stream, rate
        self._client, self._step_bytes = client, 2 * stream.samples_awaited
        self._pending = bytearray()
        self._fed_bytes = 0

    @classmethod
    async def open(cls, client: Client, rate: int, context: Mapping[str, Any]) -> Self:
        recognizer, shared = client.service.grammar.recognizer, client.service.context
        stream = await client.run(partial(recognizer.stream, rate, {**shared, **context}))
        return cls(client, stream, rate)

    @property
    def seconds(self) -> float:
        return self._fed_bytes // 2 / self.rate

    async def feed(self, audio: bytes) -> AsyncIterator[Event]:
        self._pending += audio
        while len(self._pending) >= self._step_bytes:
            for event in await self._step():
                yield event
            if self._client.service.stopping and len(self._pending) >= self._step_bytes:
                self._pending.clear()
                raise Stopping

    async def finish(self) -> list[Event]:
        return await self._step() + await self._client.run(self.stream.finish)

    async def _step(self) -> list[Event]:
        step = self._pending[: self._step_bytes]
        del self._pending[: self._step_bytes]
        self._fed_bytes += len(step)
        events = await self._client.run(partial(self.stream.feed, step), len(step) / 2 / self.rate)
        self._step_bytes = 2 * self.stream.samples_awaited
        return events
