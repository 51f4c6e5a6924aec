import json
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE

import pytest
import soundfile

import earmark
from decoder.errors import EarmarkError
from earmark import cluster
from earmark.audio import read_audio
from earmark.batch import run_batch
from earmark.jobs import Decode, Item, Job

CLIP = Path(__file__).parents[2] / "grammars" / "coffee-order.flac"
WORKER_WITHOUT_PYNINI = """
import sys
sys.modules["pynini"] = None
from distributed.cli.dask_worker import main
main()
"""
SCHEDULER = """
import sys
sys.modules |= dict.fromkeys(sys.argv[1:])
from distributed import LocalCluster
layout = {"n_workers": 1, "threads_per_worker": 1, "processes": False, "protocol": "tcp"}
local = LocalCluster(**layout, host="127.0.0.1", dashboard_address="127.0.0.1:0")
print(local.scheduler_address, flush=True)
sys.stdin.read()
"""
BESIDE_A_NATIVE_THREAD = """
import faulthandler
from earmark.batch import _can_fork
alone = _can_fork()
faulthandler.dump_traceback_later(600)  # Its watchdog is a thread that `threading` does not count
print(alone, _can_fork())
"""


class DiesOnOneFile(Decode):
    def __call__(self, recognizer, audio, item, on_progress):
        if item.name == "3.wav":
            os.kill(os.getpid(), signal.SIGKILL)
        return super().__call__(recognizer, audio, item, on_progress)


@pytest.fixture(scope="module")
def job():
    return Job(earmark.Recognizer("coffee", false_accept=0.02), Decode())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Recordings that each give another result."""
    folder = tmp_path_factory.mktemp("recordings")
    speech, rate = read_audio(CLIP)
    for number in range(24):
        soundfile.write(folder / f"{number}.wav", speech[number * 160 : int(2.5 * rate)], rate)
    (folder / "._0.wav").write_text("what macOS leaves behind")
    return folder


@pytest.fixture(scope="module")
def items(folder):
    return [Item(f"{number}.wav", folder / f"{number}.wav") for number in range(25)]


@pytest.fixture(scope="module")
def expected(job, items):
    records = list(run_batch(job, items, workers=1))
    assert records[0]["utterances"] and "No such file" in records[-1]["error"]
    return records


def test_little_audio_starts_no_process_and_much_does(job, items, monkeypatch):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 2)
    for copies, processes in ((1, 0), (3, 2)):
        records = run_batch(job, items * copies)
        next(records)
        assert len(multiprocessing.active_children()) == processes
        records.close()
        assert not multiprocessing.active_children()


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked only on Linux")
def test_workers_are_forked_only_from_a_process_without_threads():
    command = [sys.executable, "-c", BESIDE_A_NATIVE_THREAD]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    assert subprocess.check_output(command, env=environment).split() == [b"True", b"False"]


def test_a_file_that_kills_its_worker_costs_only_itself(job, items, expected):
    deadly = Job(job.recognizer, DiesOnOneFile())
    records = list(run_batch(deadly, items[2:8], workers=2))
    assert "workers died" in records.pop(1)["error"]
    assert records == [expected[2], *expected[4:8]]


def test_a_killed_run_resumes(folder, expected, tmp_path):
    output = tmp_path / "out.jsonl"
    command = [sys.executable, "-m", "earmark", "decode", "coffee", folder, folder, "-j2"]
    command += ["--false-accept", "0.02", "-o", output]
    with subprocess.Popen(command, stdout=PIPE) as process:
        while process.poll() is None and not (output.exists() and output.stat().st_size):
            time.sleep(0.005)
        process.kill()
        process.communicate(timeout=30)  # Returns only if the workers have gone too
    assert len(output.read_text().splitlines()) < 48
    subprocess.run(command, check=True)
    records = map(json.loads, output.read_text().splitlines())
    assert [(Path(r["file"]).name, r["utterances"]) for r in records] == 2 * sorted(
        (r["file"], json.loads(json.dumps(r["utterances"]))) for r in expected[:-1]
    )


def test_a_cluster_survives_a_killed_worker(job, items, expected, tmp_path):
    from distributed import LocalCluster

    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as local:
        command = [sys.executable, "-c", WORKER_WITHOUT_PYNINI, local.scheduler_address]
        command += ["--host=127.0.0.1", "--dashboard-address=127.0.0.1:0", "--no-dashboard"]
        command += ["--no-nanny", "--nthreads=1"]
        environment = os.environ | {"EARMARK_CACHE": str(tmp_path)}
        workers = [subprocess.Popen(command, cwd=tmp_path, env=environment) for _ in range(2)]
        try:
            local.wait_for_workers(2, 60)
            records = run_batch(job, items, scheduler=local.scheduler_address)
            first = [next(records), next(records)]
            workers[0].kill()
            assert [*first, *records] == expected
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_no_scheduler_is_a_clear_error(job, items, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_S", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(EarmarkError, match="no Dask scheduler answers"):
            list(run_batch(job, items, scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}"))


def test_a_scheduler_lost_between_results_is_a_clear_error(job, items, monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr(cluster, "_CONNECT_S", 1)
    monkeypatch.setattr(cluster, "_QUEUED_A_THREAD", 1)
    layout = {"n_workers": 1, "threads_per_worker": 1, "processes": False, "protocol": "tcp"}
    with LocalCluster(**layout, host="127.0.0.1", dashboard_address="127.0.0.1:0") as local:
        records = run_batch(job, items, scheduler=local.scheduler_address)
        next(records)
    time.sleep(2)  # As behind a pager, until the client has stopped trying to reconnect
    with pytest.raises(EarmarkError, match="the cluster cannot do the work"):
        list(records)


@contextmanager
def cluster_process(*missing_modules):
    command = [sys.executable, "-c", SCHEDULER, *missing_modules]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


def test_a_scheduler_without_earmark_is_a_clear_error(job, items):
    with (
        cluster_process("earmark") as (_, address),
        pytest.raises(EarmarkError, match="the scheduler needs the same version of Earmark"),
    ):
        list(run_batch(job, items, scheduler=address))


def test_a_killed_scheduler_gives_one_line(folder):
    with cluster_process() as (scheduler, address):
        command = [sys.executable, "-m", "earmark", "decode", "coffee", *[folder] * 9]
        command += ["--scheduler", address]
        with subprocess.Popen(command, stdout=PIPE, stderr=PIPE, text=True) as process:
            process.stdout.readline()
            scheduler.kill()
            (line,) = process.communicate(timeout=60)[1].splitlines()
    assert line.startswith(f"earmark: {address}: the cluster cannot do the work")
