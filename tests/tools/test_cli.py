import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile

from decoder.errors import EarmarkError
from decoder.extras import require
from decoder.slf import read_slf
from earmark.audio import read_audio, resample
from earmark.cli import COMMANDS, main

CLIP = Path(__file__).parents[2] / "grammars" / "coffee-order.flac"
SPEECH, RATE = read_audio(CLIP)
SAID = "can i get a large dark roast coffee with oat milk and some brown sugar"
ORDER = {"size": "large", "roast": "dark", "drink": "coffee", "milk": "oat", "sugar": "brown"}
HISS = np.random.default_rng(0).normal(0, 0.15, len(SPEECH))
EARMARK = [sys.executable, "-m", "earmark"]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Run a command in an empty folder; return its output, parsed if it is JSON."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        assert main(list(map(str, arguments))) == status
        out, run.errors = capsys.readouterr()
        return list(map(json.loads, out.splitlines())) if "--json" in arguments else out

    return run


def orders(record):
    return [utterance["slots"] for utterance in record["utterances"]]


def test_help_loads_no_heavy_library():
    script = f"""
import contextlib, sys
from earmark.cli import main
for command in {list(COMMANDS)}:
    with contextlib.suppress(SystemExit):
        main([command, "--help"])
sys.exit(str({{"numpy", "numba", "pynini", "rich", "yaml"}} & set(sys.modules)))"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stderr.strip() == "set()"
    assert done.stdout.count("usage: earmark") == len(COMMANDS)


def test_a_missing_extra_says_how_to_install_it():
    with pytest.raises(EarmarkError, match=r"a plot needs .*pip install '\.\[plot\]'"):
        require("absent_plotting_library", "plot", "a plot")


def test_decode_keeps_the_order_and_goes_on_past_bad_files(run):
    Path("notes.wav").write_text("not a recording at all")
    soundfile.write("silence.wav", np.zeros(RATE), RATE)
    soundfile.write("nothing.wav", np.zeros(0), RATE)
    files = ["./notes.wav", str(CLIP), "absent.wav", "silence.wav", "nothing.wav"]
    records = run("decode", "coffee", *files[:2], "--json", *files[2:], status=1)
    assert [record["file"] for record in records] == files
    assert set(records[0]) == set(records[2]) == {"file", "error"}
    assert records[3]["utterances"] == records[4]["utterances"] == []
    (order,) = records[1]["utterances"]
    assert (order["intent"], order["slots"]) == ("orderDrink", ORDER)
    assert re.fullmatch(SAID.replace("a ", "(a )?"), order["text"])
    assert order["complete"] and 0.5 < order["confidence"] <= 1
    size = next(landmark for landmark in order["landmarks"] if landmark["name"] == "size")
    assert order["start"] < size["start"] < size["end"] <= size["decided_at"] < order["end"]
    assert "absent.wav: No such file" in run.errors


def test_readable_output(run):
    soundfile.write("\x1b[2J.wav", np.zeros(RATE), RATE)
    out = run("decode", "coffee", CLIP, "\x1b[2J.wav")
    assert 'orderDrink(size="large", roast="dark"' in out
    assert "\\x1b[2J.wav: no command" in out


@pytest.mark.parametrize(
    ("name", "samples", "rate", "subtype"),
    [
        ("right.wav", np.c_[0 * SPEECH, SPEECH], RATE, None),
        ("opposed.wav", np.c_[SPEECH, -SPEECH], RATE, None),
        ("noisy-left.wav", np.c_[HISS, SPEECH], RATE, None),
        ("two-microphones.wav", np.c_[np.roll(SPEECH, 90) + HISS / 9, SPEECH], RATE, None),
        ("quiet.wav", SPEECH / 100, RATE, None),
        ("clipped.wav", (SPEECH * 10).clip(-1, 1), RATE, None),
        ("nan.wav", np.r_[np.nan, np.inf, SPEECH], RATE, "FLOAT"),
        ("telephone.wav", resample(SPEECH, RATE, 8_000), 8_000, "ALAW"),
        ("cd.mp3", resample(SPEECH, RATE, 44_100), 44_100, None),
        ("headerless.raw", SPEECH, RATE, "PCM_16"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_audio_as_users_have_it(run, name, samples, rate, subtype):
    soundfile.write(name, samples, rate, subtype)
    assert orders(*run("decode", "coffee", name, "--json")) == [ORDER]


def test_two_talkers_on_two_channels_are_both_heard(run, monkeypatch):
    gap = np.zeros(len(SPEECH) + RATE)
    soundfile.write("call.wav", np.c_[np.r_[SPEECH, gap], np.r_[gap, SPEECH]], RATE)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path("call.wav").read_bytes())))
    from_file, from_pipe = run("decode", "coffee", "call.wav", "-", "--json")
    assert orders(from_file) == [ORDER, ORDER]
    assert from_pipe["utterances"] == from_file["utterances"]


@pytest.mark.parametrize(("ending", "status"), [("ctrl-c", 130), ("closed pipe", 141)])
def test_standard_input_is_live_and_ends_quietly(ending, status):
    pcm = (np.r_[SPEECH, np.zeros(2 * RATE)] * 32_767).astype("<i2").tobytes()
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*EARMARK, "decode", "coffee", "-", "--events"], **pipes) as process:
        process.stdin.write(pcm[: 2 * 3 * RATE])
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["type"] == "landmark"
        if ending == "ctrl-c":
            process.send_signal(signal.SIGINT)
            process.wait(30)
        else:
            process.stdout.close()
        _, errors = process.communicate(pcm[2 * 3 * RATE :], timeout=30)
    assert process.returncode == status
    assert b"Traceback" not in errors and b"Exception" not in errors


def test_alternatives_and_word_graphs(run):
    for folder in "ab":
        Path(folder).mkdir()
        shutil.copy(CLIP, f"{folder}/order.flac")
    records = run("decode", "coffee", "a", "b", "--nbest", 3, "--word-graphs", "graphs", "--json")
    assert [record["word_graph"] for record in records] == [
        "graphs/order.slf",
        "graphs/order-2.slf",
    ]
    alternatives = records[0]["utterances"][0]["alternatives"]
    assert 1 <= len(alternatives) <= 3
    assert {"text", "intent", "slots", "score"} <= set(alternatives[0])
    assert read_slf(Path("graphs/order.slf")).error(SAID.split()) == 0


def resumed_graphs(run, *arguments):
    """Return each recording's graph in the output file, having checked that it is its own."""
    run("decode", "coffee", "-o", "out.jsonl", *arguments)
    records = list(map(json.loads, Path("out.jsonl").read_text().splitlines()))
    for record in records:
        assert f"UTTERANCE={record['file']}\n" in Path(record["word_graph"]).read_text()
    return [record["word_graph"] for record in records]


def test_resuming_overwrites_no_other_recordings_word_graph(run):
    for day in ("mon", "tue", "wed"):
        Path(day).mkdir()
        shutil.copy(CLIP, f"{day}/a.flac")
    resumed_graphs(run, "tue", "--word-graphs", "g")
    assert resumed_graphs(run, "mon", "tue", "--word-graphs", "g") == ["g/a.slf", "g/a-1.slf"]
    assert resumed_graphs(run, "wed", "--word-graphs", "g")[2:] == ["g/a-1-1.slf"]


def test_resuming_writes_the_word_graphs_that_the_folder_lacks(run):
    shutil.copy(CLIP, "a.flac")
    resumed_graphs(run, "a.flac", "--word-graphs", "g")
    assert resumed_graphs(run, "a.flac", "--word-graphs", "h") == ["h/a.slf"]
    Path("h/a.slf").unlink()
    assert resumed_graphs(run, "a.flac", "--word-graphs", "h") == ["h/a.slf"]
    assert resumed_graphs(run, "a.flac", "--word-graphs", Path("h").absolute()) == ["h/a.slf"]


def test_a_compiled_graph_gives_the_grammars_result(run):
    run("compile", "coffee", "-o", "coffee.graph")
    assert run("decode", "coffee.graph", CLIP, "--json") == run("decode", "coffee", CLIP, "--json")
    run("compile", "coffee.graph", "-o", "./coffee.graph", status=1)
    assert "overwrite" in run.errors


def test_a_list_compiles_alone(run):
    Path("drinks.txt").write_text("Chai\nRooibos\n")
    run("compile", "drinks.txt", "--as-list", "-o", "drinks.list")
    for file in ("drinks.txt", "drinks.list"):
        (record,) = run("parse", "coffee", "make me a chai", "--list", f"drink={file}", "--json")
        assert record["slots"] == {"drink": "Chai"}


def test_parse_answers_every_line(run, monkeypatch):
    typed = "\ufeffMake me a double shot latte!\r\n\r\nnice weather"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
    assert [(r["text"], r["intent"], r["slots"]) for r in run("parse", "coffee", "--json")] == [
        ("Make me a double shot latte!", "orderDrink", {"shots": 2, "drink": "latte"}),
        ("", None, {}),
        ("nice weather", None, {}),
    ]
    assert run("parse", "coffee", "well", "cancel my order") == "cancelOrder()\n"
    assert run("parse", "coffee", "--strict", "well cancel my order") == "no match\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["decode", "absent.yaml", CLIP], "absent.yaml"),
        (["decode", "coffee", CLIP, "--false-accept", "2"], "false.accept"),
        (["decode", "coffee", "."], "no audio files"),
        (["decode", "coffee", CLIP, CLIP, "--events"], "one recording"),
        (["decode", "coffee", CLIP, "-o", "absent/out.jsonl"], "cannot write"),
        (["decode", "coffee", CLIP, "-o", os.devnull], "not a plain file"),
        (["compile", "coffee", "-o", "."], "not a plain file"),
        (["evaluate", "coffee", CLIP], "not UTF-8"),
        (["evaluate", "coffee", "m.jsonl", "--snr", "6"], "needs --noise"),
        (["evaluate", "coffee", "m.jsonl", "--plot", "p.doc"], "must end in"),
    ],
)
def test_mistakes_get_one_line(run, arguments, cause):
    assert run(*arguments, status=1) == ""
    assert re.fullmatch(f"earmark: .*{cause}.*\n", run.errors)


def test_evaluate(run):
    soundfile.write("hiss.wav", HISS, RATE)
    order = {"audio": str(CLIP), "intent": "orderDrink", "text": SAID}
    rows = [
        order | {"slots": ORDER, "slot_times": {"size": [0.8, 1.2]}},
        order | {"slots": ORDER | {"size": "small"}},
        {"audio": "hiss.wav"},
        {"audio": "absent.wav"},
        {"text": "cancel my order", "intent": "cancelOrder"},
    ]
    Path("m.jsonl").write_text("\n".join(map(json.dumps, rows)))
    noise = ["--noise", "hiss.wav", "--snr", 24, -30]
    command = ["evaluate", "coffee", "m.jsonl", *noise, "--graph-error", "-o", "out.jsonl"]
    (report,) = run(*command, "--plot", "plot.svg", "--json", status=1)
    clean, faint, drowned = report["conditions"]
    assert [c["commands_right"] for c in (clean, faint, drowned)] == [2, 2, 1]
    assert clean["word_error_rate"] < 0.1 and drowned["word_error_rate"] == 1
    assert clean["graph_error_rate"] == 0 and clean["graph_density"] >= 1
    assert clean["false_commands"] == 0 and clean["cpu_per_audio_s"] > 0
    assert 0 < clean["slot_latency_s"]["median"] < 2
    assert [error["place"] for error in clean["worst"]] == ["m.jsonl:2"]
    assert [failure["file"] for failure in report["unreadable"]] == ["absent.wav"]
    assert "Commands right" in Path("plot.svg").read_text()

    assert run(*command, "--json", status=1) == [report]  # Even the CPU times: nothing ran again
    run(*command, "--telephone", status=1)
    assert "another grammar, model or settings" in run.errors
    table = run("evaluate", "coffee", "m.jsonl", "--telephone", status=1)
    assert re.search(r"clean, telephone\nCommands right, % +66.7", table)


def test_evaluating_an_ngram_measures_words_and_graphs(run):
    words = sorted(set(SAID.split()))
    unigrams = "".join(f"-1.2 {word}\n" for word in ("<s>", "</s>", *words))
    header = f"\\data\\\nngram 1={len(words) + 2}\n\n\\1-grams:\n"
    Path("words.arpa").write_text(f"{header}{unigrams}\n\\end\\\n")
    Path("m.jsonl").write_text(json.dumps({"audio": str(CLIP), "text": SAID}))
    (figures,) = run("evaluate", "words.arpa", "m.jsonl", "--json")[0]["conditions"]
    assert figures["graph_error_rate"] <= figures["word_error_rate"] < 0.5
    assert figures["false_accept_rate"] is None


def test_a_resumed_evaluation_follows_edited_labels(run):
    def figures(*labels):
        rows = ({"audio": str(CLIP), "intent": "orderDrink"} | each for each in labels)
        Path("m.jsonl").write_text("\n".join(map(json.dumps, rows)))
        command = ["evaluate", "coffee", "m.jsonl", "--graph-error", "-o", "out.jsonl", "--json"]
        (clean,) = run(*command)[0]["conditions"]
        assert len(Path("out.jsonl").read_text().splitlines()) == len(labels)
        return clean["commands_right"], clean["graph_error_rate"]

    right, wrong = {"text": SAID}, {"text": SAID.replace("sugar", "zebra")}
    one_word = 1 / len(SAID.split())
    assert figures(right) == (0, 0)
    assert figures(wrong) == (0, one_word)
    assert figures({}) == (0, None)
    assert figures(right, wrong) == (0, one_word / 2)
    stored = Path("out.jsonl").read_text()
    assert figures(wrong, right | {"slots": ORDER}) == (1, one_word / 2)
    assert Path("out.jsonl").read_text() == stored
