"""Run a job on a Dask cluster. Workers need Earmark, but no grammar, audio files or pynini."""

import logging
import pickle
import threading
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from decoder.errors import EarmarkError
from decoder.extras import require

from .audio import STANDARD_INPUT
from .batch import killed_record, submitted_ahead
from .jobs import Item, Job
from .recording import Record

MAX_SENT_BYTES = 32 * 2**20  # Workers read a larger file themselves, under the same path
_CONNECT_S = 10
_FIRST_WORKER_S = 120
_QUEUED_A_THREAD = 8

_loading = threading.Lock()


def run_on_cluster(job: Job, items: Sequence[Item], address: str) -> Iterator[Record]:
    """Yield a record for each item, in order. Dask gives a dead worker's items to the others."""
    require("distributed", "cluster", "--scheduler")
    from distributed import Client, KilledWorker
    from distributed.client import ClosedClientError

    if any(item.source == STANDARD_INPUT for item in items):
        raise EarmarkError("standard input cannot be decoded on a cluster")
    # Dask's client would log a traceback for each failure that it also raises.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as cause:
        raise EarmarkError(f"{address}: no Dask scheduler answers ({cause})") from None
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            client.wait_for_workers(1, _FIRST_WORKER_S)
            # A task's result, unlike scattered data, is made again if its worker dies.
            parcel = client.submit(bytes, pickle.dumps(job), pure=False)
            futures = submitted_ahead(
                lambda item: client.submit(_work, parcel, _with_audio(item), pure=False),
                items,
                _QUEUED_A_THREAD * max(2, sum(client.nthreads().values())),
            )
            for item, future in zip(items, futures, strict=True):
                try:
                    yield future.result()
                except KilledWorker:
                    yield killed_record(item)
        except (CancelledError, ClosedClientError, OSError, ImportError) as cause:
            reason = str(cause).partition("\n")[0].rstrip(".")
            raise EarmarkError(f"{address}: the cluster cannot do the work ({reason})") from None
        except RuntimeError as cause:
            if "deserialization of the task graph" not in str(cause):
                raise
            raise EarmarkError(
                f"{address}: the scheduler needs the same version of Earmark; install it there"
            ) from None


def _with_audio(item: Item) -> Item:
    if not isinstance(path := item.source, Path):
        return item
    with suppress(OSError):  # The worker will report it, as for any unreadable file
        if path.stat().st_size <= MAX_SENT_BYTES:
            return replace(item, source=path.read_bytes())
    return replace(item, source=path.absolute())


def _work(parcel: bytes, item: Item) -> Record:
    with _loading:
        job = _unpack(parcel)
    return job(item)


@lru_cache(maxsize=2)
def _unpack(parcel: bytes) -> Job:
    return pickle.loads(parcel)
