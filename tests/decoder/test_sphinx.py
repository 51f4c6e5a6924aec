import shutil
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import earmark
from decoder.acoustic import load_model, sphinx
from decoder.acoustic.filterbank import BandStream
from decoder.acoustic.interface import Position
from decoder.errors import ModelError
from earmark.audio import read_audio
from tests.scripted import hear, utterances
from wfst import hclg
from wfst.compile import compile_file

pocketsphinx = pytest.importorskip("pocketsphinx", reason="needs the `sphinx` extra")


def test_cepstra_match_pocketsphinx(tmp_path):
    time = np.arange(24_321) / 16000
    chirps = np.sin(2 * np.pi * 900 * time**3) * (np.sin(9 * time) > 0)
    samples = (8000 * chirps + np.random.default_rng(0).normal(0, 300, len(time))).astype(np.int16)
    peer = pocketsphinx.Decoder(lm=None, keyphrase="a", mfclogdir=str(tmp_path))
    peer.start_utt()
    peer.process_raw(samples.tobytes(), no_search=True, full_utt=True)
    peer.end_utt()
    (log,) = tmp_path.iterdir()
    expected = np.fromfile(log, ">f4", offset=4).reshape(-1, 13)

    energies = BandStream(sphinx.FILTERBANK).push(samples / np.float32(32768), last=True)
    cepstra = np.log(energies) @ sphinx.FILTERBANK.cepstral_matrix(energy=False)
    np.testing.assert_allclose(cepstra, expected, atol=0.01)


def test_triphone_table_agrees_with_walking_the_models_own_tree():
    topology = load_model("sphinx").topology
    data = (sphinx.model_folder() / "mdef").read_bytes()
    silence = topology.phones.index("SIL")

    def walk(*keys):
        first, count = 0, 4
        for key in keys:
            nodes = struct.iter_unpack("<hhi", data[1224 + 8 * first : 1224 + 8 * (first + count)])
            _, count, first = next((node for node in nodes if node[0] == key), (0, 0, -1))
        return first

    def back_off(position, left, phone, right):
        left, right = (silence if side in topology.pauses else side for side in (left, right))
        at_edges = (
            silence if position in (Position.BEGIN, Position.SINGLE) else left,
            silence if position in (Position.END, Position.SINGLE) else right,
        )
        for sides in (left, right), at_edges:
            for tried in position, *Position:
                if (found := walk(tried, phone, *sides)) >= 0:
                    return found
        return phone

    table = topology.triphones().table
    for key in np.random.default_rng(0).integers(table.shape, size=(400, 4)).tolist():
        assert (table[*key],) == struct.unpack_from("<i", data, 1_138_088 + 12 * back_off(*key))


def test_loading_imports_neither_pocketsphinx_nor_the_neural_runtime():
    script = (
        "import sys; from decoder.acoustic import load_model; load_model('Sphinx');"
        "assert not {'pocketsphinx', 'onnxruntime'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(ModelError, match="pip install"):
        sphinx.model_folder()


def test_damaged_file_is_refused_by_name(tmp_path):
    folder = shutil.copytree(sphinx.model_folder(), tmp_path / "model")
    (folder / "means").write_bytes((folder / "means").read_bytes()[:-8])
    with pytest.raises(ModelError, match="means: damaged"):
        sphinx.load_sphinx(folder)


def test_a_list_too_large_for_triphones_across_words_is_still_heard(tmp_path, monkeypatch):
    (grammar := tmp_path / "order.txt").write_text("a large dark roast coffee\na small mocha\n")
    model = load_model("sphinx")
    whole = compile_file(grammar, model)[0]
    monkeypatch.setattr(hclg, "_MAX_CROSS_WORD_STATES", 0)
    (reduced := compile_file(grammar, model)[0]).save(tmp_path / "order.graph")
    assert len(reduced.top.search.arcs) < len(whole.top.search.arcs)
    stream = earmark.Recognizer(tmp_path / "order.graph", model="sphinx").stream()
    samples = read_audio(Path(__file__).parents[2] / "grammars" / "coffee-order.flac")[0]
    assert [each.text for each in utterances(hear(stream, samples))] == [
        "a large dark roast coffee"
    ]
