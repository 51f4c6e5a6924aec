"""Audio from files and pipes, in blocks.

Channels are never summed: opposite phases would cancel, and noise on one would spoil speech on
another. Silent channels and copies are dropped, and those that remain are the *tracks*.
"""

import io
import math
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import numpy as np
import soundfile

from decoder.acoustic.interface import Samples
from decoder.errors import AudioError
from decoder.samples import MAX_SAMPLE_RATE, MIN_SAMPLE_RATE

from . import containers
from .containers import SAMPLE_BYTES

STANDARD_INPUT = "-"
RAW_SUFFIXES = (".raw", ".pcm")
MAX_CHANNELS = 32
MAX_WHOLE_SAMPLES = 2**28  # Of audio that is read at once: 1 GB, or 4.6 hours at 16 kHz
_BLOCK_FRAMES = 2**16
_COPY_CORRELATION = 0.99
_MAX_HEADER_BYTES = 2**24
_UNKNOWN_FRAMES = 2**62  # libsndfile claims more where it finds no length
# How files begin, the unreadable MP4, WebM and AMR included.
_CONTAINER = re.compile(
    rb"fLaC|OggS|ID3|FORM|RF64|RIFX|riff|caff|\.snd|NIST|....ftyp|\x1aE\xdf\xa3|#!AMR", re.DOTALL
)
_UNREAD = "the rest of the file, after {:.2f} s, could not be read"


@dataclass(slots=True)
class Audio:
    """An open recording. Its blocks can be read once."""

    name: str
    sample_rate: int
    tracks: int
    blocks: Iterator[Samples]  # Each (frames, tracks), full scale 1
    duration_s: float | None = None  # None while it is still arriving
    warnings: list[str] = field(default_factory=list)  # Complete when the blocks are exhausted

    @classmethod
    def of(cls, samples: Samples, sample_rate: int, name: str = "") -> Audio:
        """Wrap samples of shape (frames,) or (frames, tracks)."""
        whole = samples[:, None] if samples.ndim == 1 else samples
        blocks = (whole[at : at + _BLOCK_FRAMES] for at in range(0, len(whole), _BLOCK_FRAMES))
        return cls(name, sample_rate, whole.shape[1], blocks, len(whole) / sample_rate)

    def read(self) -> Samples:
        """Return all of it, finite, with shape (frames, tracks)."""
        blocks, size = [np.empty((0, self.tracks), np.float32)], 0
        for block in self.blocks:
            blocks.append(_finite(block))
            if (size := size + block.size) > MAX_WHOLE_SAMPLES:
                raise AudioError(f"{self.name}: too long to read at once; cut it into parts")
        return np.concatenate(blocks)


@contextmanager
def open_audio(
    source: str | Path | bytes, *, name: str | None = None, raw_rate: int = 16_000
) -> Iterator[Audio]:
    """Open a file, a file's bytes, a named pipe, or "-" for standard input.

    Pipes without a header, and `.raw` and `.pcm` files, hold 16-bit little-endian mono at
    `raw_rate`.
    """
    name = name or ("audio" if isinstance(source, bytes) else str(source))
    with ExitStack() as stack:
        try:
            audio = _open(source, name, raw_rate, stack)
        except OSError as cause:
            raise AudioError(f"{name}: {cause.strerror}") from None
        except soundfile.LibsndfileError as cause:
            reason = cause.error_string.rstrip(".")
            raise AudioError(
                f"{name}: not audio that can be read ({reason}); use WAV, FLAC, Ogg or MP3"
            ) from None
        yield audio


def read_audio(
    source: str | Path | bytes,
    sample_rate: int | None = None,
    *,
    name: str | None = None,
    raw_rate: int = 16_000,
) -> tuple[Samples, int]:
    """Return a whole recording's most speech-like track and its rate, resampled if one is given."""
    with open_audio(source, name=name, raw_rate=raw_rate) as audio:
        tracks, rate = audio.read().T, audio.sample_rate
    best = tracks[0] if len(tracks) == 1 else max(tracks, key=lambda x: _syllabic_depth(x, rate))
    return resample(best, rate, sample_rate or rate), sample_rate or rate


def resample(samples: Samples, rate: int, new_rate: int) -> Samples:
    """Change the rate of a whole recording."""
    samples = np.ascontiguousarray(samples)
    if rate == new_rate:
        return samples
    import soxr

    return soxr.resample(samples, rate, new_rate)


def _open(source: str | Path | bytes, name: str, raw_rate: int, stack: ExitStack) -> Audio:
    file: io.BufferedIOBase
    if isinstance(source, bytes):
        file = io.BytesIO(source)
    elif source != STANDARD_INPUT:
        file = stack.enter_context(Path(source).open("rb"))  # noqa: SIM115
    elif sys.stdin is None or sys.stdin.isatty():
        raise AudioError(f"{name}: standard input is not a pipe or a file")
    else:
        file = sys.stdin.buffer  # type: ignore[assignment]
    if source == STANDARD_INPUT or not file.seekable() or name.lower().endswith(RAW_SUFFIXES):
        return _open_pipe(file, name, raw_rate, stack)
    return _open_file(file, name)


def _open_file(file: io.BufferedIOBase, name: str) -> Audio:
    if not file.read(1):
        raise AudioError(f"{name}: the file is empty")
    first = next(rest := containers.sounds(file))
    _check_format(name, first.samplerate, first.channels)
    channels = [0]
    if first.channels > 1:
        channels = _distinct_channels(_file_blocks(file, first, rest, name, []), first.channels)
        first = next(rest := containers.sounds(file))
    warnings: list[str] = []
    blocks = (block[:, channels] for block in _file_blocks(file, first, rest, name, warnings))
    duration_s = first.frames / first.samplerate
    return Audio(name, first.samplerate, len(channels), blocks, duration_s, warnings)


def _file_blocks(
    file: io.BufferedIOBase,
    first: soundfile.SoundFile,
    rest: Iterator[soundfile.SoundFile],
    name: str,
    warnings: list[str],
) -> Iterator[Samples]:
    rate, frames, promised = first.samplerate, 0, 0
    try:
        for sound in chain([first], rest):
            if (sound.samplerate, sound.channels) != (rate, first.channels):
                warnings.append(f"{_UNREAD.format(frames / rate)}: the rate or channels change")
                return
            promised = frames + sound.frames
            for block in _sound_blocks(sound):
                frames += len(block)
                yield block
            # Ogg's reader passes over damaged pages without a word.
            if sound.format == "OGG" and frames < promised < _UNKNOWN_FRAMES:
                warnings.append(f"damaged: {(promised - frames) / rate:.2f} s are missing")
    except soundfile.LibsndfileError:
        if not frames:
            raise AudioError(f"{name}: damaged from its start") from None
        if frames != promised:  # FLAC's reader also fails on a tag after the last sample.
            warnings.append(f"cut short or damaged after {frames / rate:.2f} s")
        return
    if containers.outruns_its_header(file):
        warnings.append(_UNREAD.format(frames / rate))


def _sound_blocks(sound: soundfile.SoundFile) -> Iterator[Samples]:
    while True:
        # A failed read does not say how far it came; what is no longer NaN shows it.
        block = np.full((_BLOCK_FRAMES, sound.channels), np.nan, np.float32)
        try:
            block = sound.read(out=block)
        except soundfile.LibsndfileError:
            yield block[~np.isnan(block[:, 0])]
            raise
        if not len(block):
            return
        yield block


def _open_pipe(pipe: io.BufferedIOBase, name: str, raw_rate: int, stack: ExitStack) -> Audio:
    head = pipe.read(12)
    head += pipe.read(containers.mp3_frame_bytes(head))
    if head.startswith(b"RIFF"):
        head += _wav_chunks(pipe, name)
        info = soundfile.info(io.BytesIO(head))
        if info.subtype in SAMPLE_BYTES:
            size = int.from_bytes(head[-4:], "little")
            limit = size if 0 < size < containers.UNKNOWN_LENGTH else math.inf
            layout = info.samplerate, info.channels, info.subtype
            closed = containers.has_chunks_after(head, len(head) + size)
            return _raw_audio(pipe, b"", limit, name, *layout, closed=closed)
    elif not _CONTAINER.match(head) and not containers.is_mp3(head):
        return _raw_audio(pipe, head, math.inf, name, raw_rate, 1, "PCM_16")
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    copy.write(head)
    shutil.copyfileobj(pipe, copy)
    copy.seek(0)
    return _open_file(copy, name)


def _wav_chunks(pipe: io.BufferedIOBase, name: str) -> bytes:
    """Read up to a WAV file's first sample."""
    chunks = bytearray()
    while len(label := pipe.read(8)) == 8:
        chunks += label
        if label.startswith(b"data"):
            return bytes(chunks)
        size = int.from_bytes(label[4:], "little")
        if len(chunks) + size > _MAX_HEADER_BYTES:
            break
        chunks += pipe.read(size + size % 2)
    raise AudioError(f"{name}: the WAV header is damaged or cut short")


def _raw_audio(
    pipe: io.BufferedIOBase,
    head: bytes,
    limit: float,
    name: str,
    rate: int,
    channels: int,
    subtype: str,
    closed: bool = False,
) -> Audio:
    _check_format(name, rate, channels)
    frame_bytes = channels * SAMPLE_BYTES[subtype]
    layout = {"samplerate": rate, "channels": channels, "subtype": subtype}
    layout |= {"format": "RAW", "endian": "LITTLE"}
    warnings: list[str] = []

    def blocks(pending: bytes, left: float) -> Iterator[Samples]:
        while True:
            arrived = pipe.read1(int(min(left, _BLOCK_FRAMES * frame_bytes)))
            pending, left = pending + arrived, left - len(arrived)
            if whole := len(pending) - len(pending) % frame_bytes:
                data, pending = io.BytesIO(pending[:whole]), pending[whole:]
                block, _ = soundfile.read(data, dtype="float32", always_2d=True, **layout)
                yield block
            if not left:  # The stated length may be stale
                following = pipe.read(containers.PEEK_BYTES)
                if closed or not containers.is_samples(following):
                    if following.startswith(b"RIFF"):
                        warnings.append(_UNREAD.format(limit / frame_bytes / rate))
                    return
                pending, left = pending + following, math.inf
            elif not arrived:
                return

    return Audio(name, rate, channels, blocks(head, limit), warnings=warnings)


def _check_format(name: str, rate: int, channels: int) -> None:
    if not MIN_SAMPLE_RATE <= rate <= MAX_SAMPLE_RATE:
        limits = f"{MIN_SAMPLE_RATE} to {MAX_SAMPLE_RATE}"
        raise AudioError(f"{name}: the sample rate is {rate} Hz, outside {limits}")
    if channels > MAX_CHANNELS:
        raise AudioError(f"{name}: {channels} channels, over the limit of {MAX_CHANNELS}")


def _distinct_channels(blocks: Iterator[Samples], count: int) -> list[int]:
    """Return the channels that are neither constant nor a scaled copy of a louder one."""
    products = np.zeros((count, count))
    for block in blocks:
        # Differences leave out offsets and hum, which channels share whatever else they hold.
        changes = np.diff(_finite(block).astype(np.float64), axis=0)
        products += changes.T @ changes
    levels = np.sqrt(products.diagonal())
    kept: list[int] = []
    for channel in np.argsort(-levels, kind="stable").tolist():
        bounds = _COPY_CORRELATION * levels[channel] * levels[kept]
        if (np.abs(products[channel, kept]) < bounds).all():
            kept.append(channel)
    return kept


def _syllabic_depth(samples: Samples, rate: int) -> float:
    """Measure how far the level in the band of vowels rises and falls, in nats."""
    width = rate // 20
    frames = samples[: len(samples) // width * width].reshape(-1, width)
    if not frames.size:
        return 0.0
    power = (np.abs(np.fft.rfft(frames.astype(np.float64))[:, 5:50]) ** 2).sum(axis=1)
    quiet, loud = np.log(np.percentile(power, [10, 95]) + 1e-12)
    return float(loud - quiet)


def _finite(block: Samples) -> Samples:
    return np.nan_to_num(block, nan=0.0, posinf=0.0, neginf=0.0)
