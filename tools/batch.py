"""Run a job over many recordings, here or on all cores, with results in the order given."""

import os
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from decoder.errors import AudioError

from .audio import STANDARD_INPUT, open_audio
from .jobs import Item, Job
from .recording import OnProgress, Record

_WORTH_A_POOL_S = 120.0  # Of audio
_QUEUED_A_WORKER = 32

_worker_job: Job  # Set in each process of a pool


def run_batch(
    job: Job,
    items: Sequence[Item],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    on_progress: OnProgress | None = None,
) -> Generator[Record]:
    """Yield a record for each item. `on_progress` gets the share of the current one that is done.

    With `workers` left out, all cores are used if there is enough audio to pay for that.
    """
    if scheduler and items:
        from .cluster import run_on_cluster

        yield from run_on_cluster(job, items, scheduler)
    elif (count := _worker_count(items, workers)) > 1:
        yield from _run_in_pools(job, items, count)
    else:
        yield from (job(item, on_progress) for item in items)


def submitted_ahead[F](
    submit: Callable[[Item], F], items: Iterable[Item], ahead: int
) -> Iterator[F]:
    """Yield each item's future in order, with a bounded number under way."""
    futures = map(submit, items)
    queue = deque(islice(futures, ahead))
    while queue:
        yield queue.popleft()
        queue.extend(islice(futures, 1))


def killed_record(item: Item) -> Record:
    return {"file": item.name, "error": f"{item.name}: workers died while decoding it"}


def _worker_count(items: Sequence[Item], wanted: int | None) -> int:
    count = min(len(items), wanted or os.process_cpu_count() or 1)
    if count < 2 or any(item.source == STANDARD_INPUT for item in items):
        return 1
    if wanted:
        return count
    total_s = 0.0
    for item in items:
        # Looking into a named pipe would use it up.
        if isinstance(item.source, Path) and item.source.is_file():
            with suppress(AudioError), open_audio(item.source) as audio:
                total_s += audio.duration_s or 0.0
        if total_s > _WORTH_A_POOL_S:
            return count
    return 1


def _run_in_pools(job: Job, items: Sequence[Item], workers: int) -> Iterator[Record]:
    from concurrent.futures.process import BrokenProcessPool

    job.warm_up()
    done = 0
    while done < len(items):
        with suppress(BrokenProcessPool):
            for record in _run_in_pool(job, items[done:], workers):
                done += 1
                yield record
            return
        # A worker died. Trying the next item alone shows whether it was the cause.
        for item in items[done : done + 1]:
            done += 1
            try:
                yield from _run_in_pool(job, [item], 1)
            except BrokenProcessPool:
                yield killed_record(item)


def _run_in_pool(job: Job, items: Sequence[Item], workers: int) -> Iterator[Record]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    context = multiprocessing.get_context("fork" if _can_fork() else "spawn")
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(workers, context, _start_worker, (job,))
    try:
        ahead = _QUEUED_A_WORKER * workers
        for future in submitted_ahead(lambda item: pool.submit(_work, item), items, ahead):
            yield future.result()
    except BaseException:
        # After `pool.kill_workers`, `shutdown` would not wait for the pool's threads.
        for process in set(multiprocessing.active_children()) - others:
            process.kill()
        raise
    finally:
        pool.shutdown()


def _can_fork() -> bool:
    """A fork starts at once and shares the model's memory, but is safe only without threads."""
    # `threading` does not know of the threads that native libraries start.
    return sys.platform == "linux" and len(list(Path("/proc/self/task").glob("*"))) == 1


def _start_worker(job: Job) -> None:
    import multiprocessing
    import signal
    import threading

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    global _worker_job
    _worker_job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process; the parent acts
    threading.Thread(target=exit_with_parent, daemon=True).start()


def _work(item: Item) -> Record:
    return _worker_job(item)
