import io
import os
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from decoder.errors import AudioError
from earmark.audio import open_audio, read_audio

CLIP = Path(__file__).parents[2] / "grammars" / "coffee-order.flac"
SPEECH = np.tile(soundfile.read(CLIP, dtype="float32")[0], 2)  # More than one block
HISS = np.random.default_rng(0).normal(0, 0.15, len(SPEECH)).astype(np.float32)
COVER = np.random.default_rng(0).bytes(200_000)
ID3 = b"ID3\3\0\0\0\x08\0\0" + COVER[: 2**17]


def encoded(samples, format="WAV", subtype=None, rate=16_000, **options):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, subtype, format=format, **options)
    return file.getvalue()


def tracks(source, **options):
    with open_audio(source, **options) as audio:
        return audio.read().T, audio


@pytest.fixture
def piped(monkeypatch):
    def pipe(data, piece=4_001):
        class Trickle(io.BytesIO):
            def read1(self, size):
                return super().read1(min(size, piece))

        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(Trickle(data)))
        return "-"

    return pipe


FORMATS = [
    ("WAV", "PCM_16"), ("WAV", "PCM_U8"), ("WAVEX", "PCM_24"), ("WAV", "FLOAT"), ("WAV", "ALAW"),
    ("WAV", "IMA_ADPCM"), ("WAV", "GSM610"), ("FLAC", None), ("AIFF", None), ("OGG", "OPUS"),
    ("OGG", "VORBIS"), ("MP3", None), ("AU", "ULAW"),
]  # fmt: skip


@pytest.mark.parametrize(("format", "subtype"), FORMATS)
def test_blocks_from_files_and_pipes_equal_one_whole_read(format, subtype, piped):
    data = encoded(SPEECH, format, subtype)
    expected = soundfile.read(io.BytesIO(data), 10**6, dtype="float32")[0]
    np.testing.assert_allclose(tracks(data)[0], [expected], atol=1e-6)
    np.testing.assert_allclose(tracks(piped(data))[0], [expected], atol=1e-6)
    assert tracks(data)[1].warnings == []


@pytest.mark.parametrize(
    ("format", "options"),
    [("WAV", {"endian": "BIG"})]
    + [
        ("MP3", {"rate": rate, "bitrate_mode": "CONSTANT", "compression_level": 0.9})
        for rate in (8_000, 16_000, 44_100)
    ],
)
def test_big_endian_wav_and_bare_mp3_are_known_on_a_pipe(piped, format, options):
    data = encoded(SPEECH, format, **options)
    np.testing.assert_array_equal(tracks(piped(data))[0], tracks(data)[0])


def test_raw_samples_may_begin_like_an_mp3(piped):
    data = b"\xff\xf3\x48\xc4" + bytes(2_000)
    np.testing.assert_array_equal(tracks(piped(data))[0] * 32_768, [np.frombuffer(data, "<i2")])


def test_a_name_does_not_decide_the_format(tmp_path):
    for name in ("a.mp3", "b", "c.RAW", os.fsdecode(b"\xe9.wav")):
        (tmp_path / name).write_bytes(encoded(SPEECH))
        np.testing.assert_array_equal(read_audio(tmp_path / name)[0], SPEECH)


@pytest.mark.parametrize("piece", [1, 333])
def test_raw_samples_may_be_split_anywhere(piped, piece):
    pcm = np.arange(-300, 300, dtype="<i2")
    (track,), audio = tracks(piped(pcm.tobytes() + b"x", piece), raw_rate=8_000)
    np.testing.assert_array_equal(track * 32_768, pcm)
    assert audio.sample_rate == 8_000


@pytest.mark.parametrize("size", [0, 32_000, 0x7FFFFFFF, 0xFFFFFFFF])
def test_a_wav_whose_length_was_never_filled_in(piped, size):
    data = bytearray(encoded(SPEECH))
    data[4:8] = data[40:44] = size.to_bytes(4, "little")
    np.testing.assert_array_equal(tracks(bytes(data))[0], [SPEECH])
    np.testing.assert_array_equal(tracks(piped(bytes(data)))[0], [SPEECH])


@pytest.mark.parametrize(
    ("format", "subtype", "endian"),
    [
        ("RF64", "PCM_24", None), ("AIFF", "PCM_16", None), ("AIFF", "PCM_16", "LITTLE"),
        ("WAV", "PCM_16", "BIG"), ("WAVEX", "FLOAT", None), ("AU", "PCM_16", None),
        ("CAF", "PCM_16", "LITTLE"),
    ],
)  # fmt: skip
@pytest.mark.parametrize("stated", [0, 16_000])
def test_a_file_copied_while_it_is_written_gives_all_its_samples(format, subtype, endian, stated):
    file = io.BytesIO()
    stereo = np.stack([SPEECH, 0 * SPEECH], axis=1)
    with soundfile.SoundFile(file, "w", 16_000, 2, subtype, endian, format) as sound:
        sound.write(stereo)
        header = encoded(stereo[:stated], format, subtype, endian=endian)
        data = header + file.getvalue()[len(header) :]
    found, audio = tracks(data)
    np.testing.assert_array_equal(found, [SPEECH])
    assert audio.duration_s == len(SPEECH) / 16_000


@pytest.mark.parametrize(
    ("format", "subtype"), [("WAV", "PCM_16"), ("WAV", "IMA_ADPCM"), ("MP3", None), ("OGG", None)]
)
@pytest.mark.parametrize(
    "trailer",
    [b"LIST\4\0\0\0INFO", b"id3 \x0a\0\2\0" + ID3, ID3, b"TAG" + bytes(125), b"APETAGEX" + COVER],
    ids=range(5),
)
def test_chunks_and_tags_after_the_samples_are_not_sound(piped, format, subtype, trailer):
    data = encoded(SPEECH, format, subtype)
    for source in (data + trailer, piped(data + trailer)):
        found, audio = tracks(source)
        np.testing.assert_array_equal(found, tracks(data)[0])
        assert audio.warnings == []


@pytest.mark.parametrize(
    ("format", "subtype", "tag"),
    [("MP3", None, b""), ("MP3", None, ID3), ("OGG", "VORBIS", b""), ("OGG", "OPUS", b"")],
    ids=range(4),
)
def test_joined_files_are_read_one_after_another(tmp_path, format, subtype, tag):
    parts = [tag + encoded(part, format, subtype) for part in (SPEECH, SPEECH[:9_000], -SPEECH)]
    (path := tmp_path / "joined").write_bytes(b"".join(parts))
    found, audio = tracks(path)
    np.testing.assert_allclose(found, np.hstack([tracks(part)[0] for part in parts]), atol=1e-6)
    assert audio.warnings == []


def test_an_mp3_that_does_not_state_its_length_is_read_to_its_end():
    # The length is guessed from the size of the first frame, which noise makes large.
    data = encoded(np.concatenate([HISS[:9_000], 0 * SPEECH, SPEECH]), "MP3", rate=44_100)
    (whole,), _ = tracks(data)
    bare = data[data.index(data[:2], 4) :]
    assert soundfile.info(io.BytesIO(bare)).frames < len(whole) / 2
    (found,), audio = tracks(bare)
    delay = 1_105  # Of the encoder and the decoder, which only the header tells
    np.testing.assert_allclose(found[delay : delay + len(whole)], whole, atol=1e-6)
    assert audio.warnings == []


@pytest.mark.parametrize(("format", "rate"), [("WAV", 16_000), ("OGG", 8_000), ("MP3", 8_000)])
def test_a_joined_file_that_cannot_be_read_is_reported(piped, format, rate):
    data = encoded(SPEECH[:16_000], format) + encoded(SPEECH, format, rate=rate)
    (track,), audio = tracks(piped(data))
    (warning,) = audio.warnings
    assert len(track) == 16_000
    assert warning.startswith("the rest of the file, after 1.00 s, could not be read")


def test_a_compressed_wav_with_a_stale_length_is_reported():
    start, whole = (encoded(part, "WAV", "IMA_ADPCM") for part in (SPEECH[:16_272], SPEECH))
    _, audio = tracks(start + whole[len(start) :])
    assert audio.warnings == ["the rest of the file, after 1.02 s, could not be read"]


@pytest.mark.parametrize("subtype", ["VORBIS", "OPUS"])
def test_a_damaged_ogg_page_is_reported(subtype):
    data = bytearray(encoded(SPEECH, "OGG", subtype))
    data[len(data) // 2] ^= 0xFF
    (track,), audio = tracks(bytes(data))
    assert audio.warnings == [f"damaged: {(len(SPEECH) - len(track)) / 16_000:.2f} s are missing"]


@pytest.mark.parametrize("format", ["WAV", "FLAC", "OGG", "MP3"])
def test_a_truncated_file_gives_what_it_holds(format):
    data = encoded(SPEECH, format)
    (whole,), _ = tracks(data)
    (part,), audio = tracks(data[: len(data) * 4 // 5 + 1])
    assert 0.6 * len(whole) < len(part) < 0.85 * len(whole)
    np.testing.assert_allclose(part, whole[: len(part)], atol=1e-6)
    assert audio.warnings or format != "FLAC"


@pytest.mark.parametrize("other", [0 * SPEECH, -SPEECH / 2, SPEECH, 0 * SPEECH + 0.9])
@pytest.mark.parametrize("side", [0, 1])
def test_silent_and_copied_channels_are_dropped(other, side):
    stereo = np.roll(np.stack([SPEECH, other], axis=1), side, axis=1)
    np.testing.assert_array_equal(tracks(encoded(stereo))[0], [SPEECH])


@pytest.mark.parametrize("side", [0, 1])
def test_speech_is_preferred_to_louder_noise(side):
    data = encoded(np.roll(np.stack([SPEECH, HISS], axis=1), side, axis=1))
    assert len(tracks(data)[0]) == 2
    np.testing.assert_array_equal(read_audio(data)[0], SPEECH)


def test_resampling_and_values_that_are_not_numbers():
    tone = np.sin(2 * np.pi * 440 * np.arange(44_100) / 44_100)
    tone[:2] = np.nan, np.inf
    samples, rate = read_audio(encoded(tone, "WAV", "FLOAT", 44_100), 8_000)
    assert (rate, len(samples), np.abs(np.fft.rfft(samples)).argmax()) == (8_000, 8_000, 440)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"a shopping list\n" * 9, "not audio"),
        (encoded(SPEECH)[:30], "not audio"),
        (encoded(SPEECH[:9], rate=4_000), "4000 Hz"),
        (encoded(np.zeros((9, 40))), "40 channels"),
    ],
    ids=range(5),
)
def test_unreadable_files_are_named(tmp_path, data, cause):
    (path := tmp_path / "bad.wav").write_bytes(data)
    with pytest.raises(AudioError, match=f"bad.wav: .*{cause}"):
        read_audio(path)


def test_a_compressed_file_on_a_pipe_is_never_taken_for_raw_samples(piped):
    with pytest.raises(AudioError, match="not audio"):
        read_audio(piped(b"\0\0\0\x20ftypM4A " + bytes(999)))


@given(st.sampled_from(["WAV", "FLAC", "OGG"]), st.integers(0, 99), st.binary(max_size=4))
def test_damage_gives_samples_or_a_clear_error(format, at, junk):
    data = bytearray(encoded(SPEECH[:6_000], format))
    data[at : at + len(junk)] = junk
    try:
        assert np.isfinite(read_audio(bytes(data), name="damaged")[0]).all()
    except AudioError as error:
        assert str(error).startswith("damaged: ")


def test_a_tag_after_flac_is_no_damage():
    heard, audio = tracks(encoded(SPEECH, "FLAC") + b"TAG" + bytes(125))
    assert (heard.shape, audio.warnings) == ((1, len(SPEECH)), [])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("format", ["AIFF", "RF64", "W64"])
def test_a_damaged_header_prints_no_traceback(format, tmp_path):
    whole, refused = encoded(SPEECH[:1000], format), 0
    for at in range(100):
        (path := tmp_path / "damaged").write_bytes(whole[:at] + b"\xff" + whole[at + 1 :])
        try:
            tracks(path)
        except AudioError:
            refused += 1
    assert refused


def test_an_odd_chunk_after_the_samples_is_not_sound(piped):
    body = encoded(SPEECH)[8:] + b"(c) " + (2000).to_bytes(4, "little") + COVER[:2000]
    data = b"RIFF" + len(body).to_bytes(4, "little") + body
    assert tracks(data)[0].shape == tracks(piped(data))[0].shape == (1, len(SPEECH))
