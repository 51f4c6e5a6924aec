import json
import shutil

import numpy as np
import pytest
import soundfile

from decoder.acoustic import load_model
from decoder.acoustic.trained import TrainedModel
from decoder.errors import ModelError
from decoder.files import load_archive, save_archive
from earmark import Recognizer
from earmark.training import trainer
from tests.tools import toy_language
from tests.tools.toy_language import RATE, STORED_MODEL, say, train


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    toy_language.write_corpus(folder)
    assert train(folder, folder / "model") == 0
    return folder


def contents(folder):
    model = TrainedModel.load(folder / "model.npz")
    return {name: np.asarray(value).tolist() for name, value in vars(model).items()}


@pytest.mark.parametrize("stored", [False, True], ids=["new", "format 1"])
def test_model_serves_a_grammar_in_its_own_language(corpus, tmp_path, stored):
    (grammar := tmp_path / "toy.yaml").write_text(
        "lists: {thing: {values: [ami, öschu, imaö]}}\n"
        "intents: {fetch: {data: [{sentences: ['schumöa {thing}']}]}}\n",
        encoding="utf-8",
    )
    recognizer = Recognizer(grammar, model=STORED_MODEL if stored else corpus / "model")
    for thing in "ami", "öschu", "imaö":
        stream = recognizer.stream(RATE)
        *_, heard = *stream.feed(say(f"schumöa {thing}", seed=99)), *stream.finish()
        assert (heard.intent, heard.slots) == ("fetch", {"thing": thing})


def test_model_has_the_papers_shape(corpus):
    model = load_model(corpus / "model")
    assert model.front_end.projection.shape == (117, 32)
    assert [len(chain) for chain in model.topology.nonwords] == [10, 15, 25]
    assert model.topology.triphones().units.max() >= 3 * len(model.topology.phones)
    assert [path.name for path in (corpus / "model").iterdir()] == ["model.npz"]


def test_interrupted_run_spares_the_old_model_and_resumes_to_the_same_result(
    corpus, tmp_path, monkeypatch, capsys
):
    output = shutil.copytree(STORED_MODEL, tmp_path / "model")
    old = load_model(output)

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(trainer.steps, "grow", interrupt)
        patch.setattr("os.process_cpu_count", lambda: 5)
        assert train(corpus, output) == 130
    assert (output / "model.npz").read_bytes() == (STORED_MODEL / "model.npz").read_bytes()
    monkeypatch.setattr(trainer.steps, "flat_start", interrupt)
    assert train(corpus, output) == 0
    before, after = capsys.readouterr().err.split("resuming after step")
    assert "step 1/22 flat start" in before and "step 22/22" not in before
    assert "flat start" not in after and "step 22/22" in after
    assert contents(output) == contents(corpus / "model")
    assert load_model(output) is not old


def test_bad_rows_are_listed_by_line_and_skipped(corpus, tmp_path, capsys):
    soundfile.write(corpus / "silent.wav", np.zeros(RATE), RATE)
    soundfile.write(corpus / "long.wav", np.zeros(61 * RATE), RATE)
    soundfile.write(corpus / "other.wav", say("umiaschöi umiaschöi imaö"), RATE)
    soundfile.write(corpus / "good.wav", say("mu ami"), RATE)
    bad = [
        ({"audio": "absent.wav", "text": "mu"}, "absent.wav"),
        ({"audio": "toy.dic", "text": "mu"}, "toy.dic"),
        ({"audio": "0.wav", "text": "mu zork"}, "not in the lexicon: 'zork'"),
        ({"audio": "0.wav"}, "needs both"),
        ({"audio": "0.wav", "text": "imaö " * 50}, "too short"),
        ({"audio": "silent.wav", "text": "mu"}, "silent"),
        ({"audio": "long.wav", "text": "mu"}, "longer than 60 s"),
        ({"audio": "other.wav", "text": "schi mu"}, "does not fit"),
    ]
    rows = [row for row, _ in bad] + [{"audio": "good.wav", "text": "<s> [cough] Mu, AMI!"}]
    lines = "".join(json.dumps(row) + "\n" for row in rows) + (corpus / "rows.jsonl").read_text()
    (corpus / "mixed.jsonl").write_text(lines)
    assert train(corpus, tmp_path, manifest="mixed.jsonl") == 0
    said = capsys.readouterr().err.splitlines()
    for line, (_, cause) in enumerate(bad, 1):
        assert any(f"mixed.jsonl:{line}: skipped" in each and cause in each for each in said), cause
    assert "trained on 41 recordings" in said[-1]
    topology = load_model(tmp_path).topology
    assert [topology.phones[pause] for pause in topology.pauses] == ["SIL", "+NSN+"]


@pytest.mark.parametrize("row", ['{"audio": "0.wav", "text": "mu"}', '{"audio": "x", "text": "y"}'])
def test_too_little_data_is_an_error_that_leaves_nothing(corpus, tmp_path, capsys, row):
    (corpus / "few.jsonl").write_text(row)
    assert train(corpus, tmp_path / "model", manifest="few.jsonl") == 1
    assert "few.jsonl: too little to train on" in capsys.readouterr().err
    assert not (tmp_path / "model").exists()


def test_output_that_is_a_file_is_refused(corpus, capsys):
    assert train(corpus, corpus / "toy.dic") == 1
    assert "cannot make the model's folder" in capsys.readouterr().err


def test_every_damaged_part_is_refused(tmp_path):
    header, arrays = load_archive(STORED_MODEL / "model.npz", "trained model", 1)
    damage = [{name: array[1:]} for name, array in arrays.items() if name != "hmms"]
    damage += [{name: np.full_like(array, 2**30)} for name, array in arrays.items()]
    damage += [{"means": arrays["means"] * np.nan}, {"hmms": arrays["hmms"][:1]}]
    cases = [(header, arrays | change) for change in damage]
    for name in header.keys() - {"kind", "version"}:
        cases += [(header | {name: value}, arrays) for value in (-1, "x", [[0]], {"a": [["?"]]})]
    for damaged in cases:
        save_archive(tmp_path / "model.npz", "trained model", 1, *damaged)
        with pytest.raises(ModelError, match=r"model\.npz: damaged"):
            TrainedModel.load(tmp_path / "model.npz")


def test_unknown_model_names_the_choices(tmp_path):
    with pytest.raises(ModelError, match="not an acoustic model; give neural, sphinx"):
        load_model(tmp_path)
