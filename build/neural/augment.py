"""Training examples: phrases cut from the corpus, in rooms, noises and channels of all kinds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numba
import numpy as np
import soxr
from numpy.random import Generator
from scipy import fft

from decoder.acoustic.interface import Samples
from decoder.acoustic.log_mel import RATE
from earmark.audio import resample
from earmark.channels import TELEPHONE_RATE, telephone

from .corpus import Utterance, to_float
from .noises import babble, clatter, coloured, equalised, music, one_of, recorded, scaled_to

_FADE = np.linspace(0, 1, 80, dtype=np.float32)
_PAUSE_SAMPLES = RATE // 20


@dataclass(frozen=True)
class Sources:
    speech: Sequence[Utterance]
    synthetic: Sequence[Utterance]
    noises: Sequence[Sequence[Samples]]  # By kind, so that every kind is heard as often
    rooms: Sequence[Samples]


def example(rng: Generator, sources: Sources, length: int, tail: int) -> tuple[Samples, list[int]]:
    """Return `length` samples, the last `tail` without speech, and the phones spoken."""
    speech, phones = _talk(rng, sources, length - tail)
    speech = np.pad(speech, (0, tail))
    room = one_of(rng, sources.rooms) if rng.random() < 0.3 else None
    if room is not None:
        speech = _reverberated(rng, speech, room)
    audio = scaled_to(equalised(rng, speech, 4), 0)
    if rng.random() < 0.03 or not phones:
        audio, phones = _noise(rng, sources, length), []
    elif rng.random() < 0.8:
        audio += scaled_to(_noise(rng, sources, length), -rng.triangular(1, 5, 28))
    elif rng.random() < 0.7:
        audio += scaled_to(coloured(rng, length), -rng.uniform(25, 60))
    audio = _channel(rng, audio)
    if rng.random() < 0.3:
        audio[length - tail :] = 0  # As when a stream is finished
    return audio, phones


def crowded_example(
    rng: Generator, sources: Sources, length: int, tail: int
) -> tuple[Samples, list[int]]:
    """Like `example`, in a busy room: long waits, and far voices that are not to be written."""
    speech, phones = _talk(rng, sources, length - tail, wait_s=0.8)
    speech = equalised(rng, np.pad(speech, (0, tail)), 4)
    room = one_of(rng, sources.rooms)
    voices = babble(rng, sources.speech, length, fewest=2, most=7)
    voices = equalised(rng, _reverberated(rng, voices, room, far=True), 5)
    noise = scaled_to(voices, -rng.uniform(0, 8))
    noise += scaled_to(_noise(rng, sources, length), -rng.uniform(0, 8))
    noise += scaled_to(_reverberated(rng, clatter(rng, length), room), -rng.uniform(0, 20))
    if rng.random() < 0.25:
        speech = _reverberated(rng, speech, room)
    audio = scaled_to(speech, 0) + scaled_to(noise, -rng.triangular(2, 6, 18))
    if rng.random() < 0.06:
        audio, phones = noise, []
    return _channel(rng, audio), phones


def _talk(
    rng: Generator, sources: Sources, length: int, wait_s: float = 0.25
) -> tuple[Samples, list[int]]:
    """Phrases of one speaker or several, with gaps between them."""
    audio = np.zeros(length, np.float32)
    phones: list[int] = []
    at = 0 if rng.random() < 0.3 else int(rng.uniform(0, min(length / 4, 4.8 * wait_s * RATE)))
    for _ in range(12):
        synthetic = sources.synthetic and rng.random() < 0.15
        pool = sources.synthetic if synthetic else sources.speech
        speed = rng.uniform(0.87, 1.15) if rng.random() < 0.7 else 1.0
        # People give commands more slowly than they read books.
        tempo = rng.uniform(0.62, 1.05) if rng.random() < 0.4 else 1.0
        room = int((length - at) * speed * tempo) - 2
        cut = _phrase(rng, one_of(rng, pool), room)
        if cut is None:
            continue
        phrase = soxr.resample(cut[0], RATE * speed, RATE, "LQ") if speed != 1 else cut[0]
        phrase = _stretched(phrase, tempo) if tempo != 1 else phrase
        level_db = -rng.uniform(0, 15 if rng.random() < 0.08 else 4)
        audio[at : at + len(phrase)] = scaled_to(phrase, level_db)[: length - at]
        phones += cut[1]
        at += len(phrase) + int(rng.exponential(wait_s) * RATE)
        if length - at < RATE // 2:
            break
    return audio, phones


def _phrase(rng: Generator, utterance: Utterance, room: int) -> tuple[Samples, list[int]] | None:
    """A run of whole words of at most `room` samples, for choice between pauses."""
    words = utterance.words
    gaps = np.diff([0, *(t for word in words for t in word[:2]), len(utterance.samples)])[::2]
    gaps = gaps.clip(0, 4 * _PAUSE_SAMPLES)
    appeal = np.where(gaps > _PAUSE_SAMPLES, 12.0, 1.0)
    first = rng.choice(len(words), p=appeal[:-1] / appeal[:-1].sum())
    start = words[first].start - gaps[first] // 2
    most = rng.integers(1, 4) if rng.random() < 0.3 else len(words)
    stop = first
    while stop < min(len(words), first + most) and words[stop].phones:
        if words[stop].end + gaps[stop + 1] // 2 - start > room:
            break
        stop += 1
    if stop == first:
        return None
    odds = appeal[first + 1 : stop + 1] * np.arange(1, stop - first + 1) ** 2
    stop = first + 1 + rng.choice(len(odds), p=odds / odds.sum())
    if words[stop - 1].end - words[first].start < RATE // 4:
        return None  # A clipped "the" or "of" is no word that anyone says alone.
    samples = to_float(utterance.samples[start : words[stop - 1].end + gaps[stop] // 2])
    samples[: len(_FADE)] *= _FADE
    samples[-len(_FADE) :] *= _FADE[::-1]
    return samples, [phone for word in words[first:stop] for phone in word.phones]


@numba.njit(fastmath=True)
def _stretched(samples: Samples, tempo: float) -> Samples:
    """Change the tempo and keep the pitch, by overlap-add of similar waveforms (WSOLA)."""
    hop, reach = 200, 100
    length = int(len(samples) / tempo)
    padded = np.zeros(len(samples) + 6 * hop, np.float32)
    padded[reach : reach + len(samples)] = samples
    result = np.zeros(length + hop, np.float32)
    rise = (np.sin(np.linspace(0, np.pi / 2, hop)) ** 2).astype(np.float32)
    follow = reach
    for at in range(0, length, hop):
        natural = padded[follow : follow + hop]
        best, least = 0, np.float32(1e30)
        for start in range(int(at * tempo), int(at * tempo) + 2 * reach):
            candidate = padded[start : start + hop]
            distance = np.float32(0)
            for i in range(hop):
                distance += (natural[i] - candidate[i]) ** 2
            if distance < least:
                best, least = start, distance
        result[at : at + hop] = natural * (1 - rise) + padded[best : best + hop] * rise
        follow = best + hop
    return result[:length]


def _reverberated(rng: Generator, audio: Samples, room: Samples, far: bool = False) -> Samples:
    """Play `audio` in a room, at some distance and with some damping."""
    response = room[np.abs(room).argmax() :][: RATE // 2].copy()
    response *= np.exp(-np.arange(len(response)) / RATE * rng.uniform(0, 12))
    response[40:] *= rng.uniform(1, 4) if far else rng.uniform(0.15, 1)
    size = fft.next_fast_len(len(audio) + RATE // 2, real=True)
    return fft.irfft(fft.rfft(audio, size) * fft.rfft(response, size), size)[: len(audio)]


def _noise(rng: Generator, sources: Sources, length: int) -> Samples:
    total = np.zeros(length, np.float32)
    for kind in rng.choice(5, rng.integers(1, 4), p=[0.42, 0.2, 0.2, 0.12, 0.06]):
        match kind:
            case 0:
                layer = recorded(rng, one_of(rng, sources.noises), length)
            case 1:
                layer = babble(rng, sources.speech, length)
            case 2:
                layer = clatter(rng, length)
            case 3:
                layer = coloured(rng, length)
            case _:
                layer = music(rng, length)
        total += scaled_to(layer, -rng.uniform(0, 10))
    if rng.random() < 0.4:
        total = _reverberated(rng, total, one_of(rng, sources.rooms))
    return equalised(rng, total, 6)


def _channel(rng: Generator, audio: Samples) -> Samples:
    """What a microphone, a noise gate or a telephone line does."""
    audio /= np.abs(audio).max() + 1e-9
    if rng.random() < 0.05:
        audio = np.clip(audio * rng.uniform(1, 5), -1, 1)
    audio *= 10 ** (-rng.uniform(0, 40 if rng.random() < 0.3 else 15) / 20)
    if rng.random() < 0.1:
        audio = through_telephone(audio)
    elif rng.random() < 0.1:
        spectrum = fft.rfft(audio)
        spectrum[int(len(spectrum) * rng.uniform(0.4, 0.95)) :] = 0
        audio = fft.irfft(spectrum, len(audio))
    return np.round(audio * 32768) / np.float32(32768)


def through_telephone(audio: Samples) -> Samples:
    return np.resize(resample(telephone(audio, RATE), TELEPHONE_RATE, RATE), len(audio))
