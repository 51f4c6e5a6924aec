"""The neural recipe in miniature: a small random encoder, and buzzes that stand in for words."""

# ruff: noqa: E402
import json

import numpy as np
import pytest
import soundfile

for package in "torch", "onnx", "pocketsphinx", "scipy":
    pytest.importorskip(package, reason=f"needs {package}, from the dependency group `recipes`")

import onnx
import torch
from scipy import signal

from build.neural import __main__ as recipe
from build.neural import augment, batches, export, network, sources, synthetic, train, tune
from build.neural.corpus import Utterance, Word
from decoder.acoustic import neural
from decoder.errors import EarmarkError
from decoder.files import load_archive

RATE = 16000
FORMANTS = {"ah": (730, 1090, 2440), "e": (270, 2290, 3010), "ooh": (300, 870, 2240)}


def vowel(word, rng):
    sound = (np.arange(RATE * 2 // 5) % rng.integers(90, 150) == 0).astype(float)
    for hz in FORMANTS[word]:
        sound = signal.lfilter([1], [1, -1.96 * np.cos(2 * np.pi * hz / RATE), 0.96], sound)
    sound = np.pad(0.3 * sound * np.hanning(len(sound)) / np.abs(sound).max(), RATE // 8)
    return sound + rng.normal(0, 1e-4, len(sound))


def random_encoder(name="", taps=(1, 2), width=128):
    torch.manual_seed(0)
    shapes = {"conv1": (width, 80, 3), "conv2": (width, width, 3)}
    weights = {"embed_positions.weight": torch.randn(neural.POSITIONS, width) / 4}
    for layer in (f"layers.{n}" for n in range(max(taps))):
        shapes |= {
            f"{layer}.self_attn.{role}_proj": (width, width) for role in ("q", "k", "v", "out")
        }
        shapes |= {f"{layer}.fc1": (2 * width, width), f"{layer}.fc2": (width, 2 * width)}
        for norm in "self_attn_layer_norm", "final_layer_norm":
            weights[f"{layer}.{norm}.weight"] = torch.rand(width) + 0.5
            weights[f"{layer}.{norm}.bias"] = torch.randn(width) / 4
    for part, shape in shapes.items():
        weights[f"{part}.weight"] = torch.randn(shape) / np.prod(shape[1:]) ** 0.5
        weights[f"{part}.bias"] = torch.randn(shape[0]) / 4
    return network.Encoder(weights, taps)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("inputs"), np.random.default_rng(0)
    with (folder / "speech.jsonl").open("w") as manifest:
        for n in range(8):
            words = rng.permutation(list(FORMANTS))
            soundfile.write(
                folder / f"{n}.wav", np.concatenate([vowel(w, rng) for w in words]), RATE
            )
            row = {"audio": f"{n}.wav", "text": " ".join(words), "speaker": n // 2}
            print(json.dumps(row), file=manifest)
    for name in "noise/rain-1", "noise/city", "rooms/small":
        (folder / name).parent.mkdir(exist_ok=True)
        sound = rng.normal(0, 0.1, RATE) * np.exp(-np.arange(RATE) / 4000)
        soundfile.write(folder / f"{name}.wav", sound, RATE)
    return folder


def command(inputs, work, *more):
    return [
        str(inputs / "speech.jsonl"), f"--noise={inputs / 'noise'}", f"--rooms={inputs / 'rooms'}",
        f"--work={work}", f"--output={work / 'model.npz'}", "--batches=2", "--epochs=3",
        "--tuning-batches=6", *more,
    ]  # fmt: skip


def network_in(path):
    return load_archive(path, neural.FILE_KIND, neural.FILE_VERSION)[1]["network"].tobytes()


def test_the_recipe_makes_a_model_and_the_same_one_after_a_break(
    inputs, tmp_path_factory, monkeypatch, capsys
):
    monkeypatch.setattr(network.Encoder, "download", random_encoder)
    monkeypatch.setattr(batches, "BATCH_CHUNKS", 30)
    monkeypatch.setattr(train, "_REPORT_STEPS", 1)
    whole, broken = tmp_path_factory.mktemp("whole"), tmp_path_factory.mktemp("broken")
    recipe.main(command(inputs, whole))
    report = capsys.readouterr().out
    nats = [float(line.split()[5]) for line in report.splitlines() if line.startswith("head")]
    assert len(nats) == 3 and nats[-1] < nats[0]
    assert "tuning, step 2 of 2" in report
    assert "held-out speakers, noise at 6 dB" in report

    def fail_at_second_step(stage, step, share=train.share_of_rate):
        assert step != 1 or len(stage.steps) != steps
        return share(stage, step)

    for steps in 3, 2:  # noqa: B007 - In the head's stage, then in tuning
        with monkeypatch.context() as patch, pytest.raises(AssertionError):
            patch.setattr(train, "share_of_rate", fail_at_second_step)
            recipe.main(command(inputs, broken))
    capsys.readouterr()
    recipe.main(command(inputs, broken))
    assert capsys.readouterr().out.startswith("tuning, step 2 of 2")
    assert network_in(broken / "model.npz") == network_in(whole / "model.npz")

    with pytest.raises(EarmarkError, match="other inputs or settings"):
        recipe.main(command(inputs, whole, "--seed=1"))


def test_the_exported_model_scores_like_the_trained_one():
    rng = np.random.default_rng(0)
    audio = np.concatenate([vowel(word, rng) for word in [*FORMANTS] * 4]).astype(np.float32)
    audio = audio[: 18 * neural.BLOCK_SAMPLES]  # Twice round the memory
    encoder, head = random_encoder(), network.Head(256, 64, (1, 2, 4))
    encoder.calibrate(windows := torch.from_numpy(batches.windows(audio)))
    expected = head(encoder(windows[None], torch.tensor([0])))[0].detach().numpy()
    session = neural.open_session(export.export_model(encoder, head))
    errors = np.abs(np.concatenate(batches.encoded(session, audio)) - expected)
    assert errors.mean() < 0.04 and errors.max() < 0.3


def test_tuning_spares_the_directions_that_carry_most_input():
    torch.manual_seed(0)
    matrix = torch.nn.Parameter(torch.ones(8, 8))
    matrix.grad = torch.randn(8, 8)
    tune.WhitenedMuon([matrix], [torch.diag(torch.tensor([0.01, *[1.0] * 7]))]).step()
    moved = (matrix.detach() - 1).norm(dim=0)
    assert 0 < moved[0] < 0.02 * moved[1:].min()


def test_the_shipped_weights_cannot_saturate_without_vnni():
    constants = onnx.load_from_string(network_in(neural.SHIPPED)).graph.initializer
    weights = [onnx.numpy_helper.to_array(c) for c in constants if c.data_type == c.INT8 and c.dims]
    assert sum(each.size for each in weights) > 7e6
    assert 2 * 255 * max(np.abs(each.astype(int)).max() for each in weights) < 2**15


def test_held_out_speakers_and_noises_are_not_trained_on(inputs):
    speech = [Utterance(np.zeros(1, np.int16), [], f"{n % 22:02}") for n in range(44)]
    training, held_out = sources.split_sources(speech, [], inputs / "noise", inputs / "rooms")
    assert {each.speaker for each in held_out.speech} == {"01", "12"}
    assert len(training.speech) == 40 and not set(training.speech) & set(held_out.speech)
    assert len(training.noises) == len(held_out.noises) == 1


def test_a_phrase_holds_the_sound_of_exactly_its_words():
    samples, words = np.zeros(9 * RATE, np.int16), []
    for phone in range(8):
        start = phone * RATE + RATE // 2
        end = start + (RATE if phone % 2 else RATE // 2)
        samples[start:end] = 1000 * (phone + 1)
        words.append(Word(start, end, [] if phone == 5 else [phone]))
    rng = np.random.default_rng(0)
    cuts = [augment._phrase(rng, Utterance(samples, words, ""), 4 * RATE) for _ in range(200)]
    assert sum(cut is not None for cut in cuts) > 150
    for audio, phones in filter(None, cuts):
        levels, counts = np.unique(np.round(audio[audio > 0] * 32.768), return_counts=True)
        assert (levels[counts > 200] - 1).tolist() == phones
        assert len(audio) <= 4 * RATE and 5 not in phones


def test_slower_speech_keeps_its_pitch():
    slow = augment._stretched(np.sin(np.arange(RATE, dtype=np.float32) * np.pi / 40), 0.8)
    assert len(slow) == 20000
    assert np.abs(np.fft.rfft(slow)).argmax() * RATE / len(slow) == pytest.approx(200, abs=1)


def test_no_word_of_an_evaluation_grammar_is_synthesised(tmp_path):
    (tmp_path / "lines.txt").write_text("Make me a LATTE\nplay some jazz\nstop\nplay qzxv\n")
    texts = synthetic.texts(tmp_path / "lines.txt", 40, 0)
    assert set(texts) == {"play some jazz", "play", "some", "jazz"}
