"""Find all the sound in a file. libsndfile stops at the length that a header claims or suggests."""

import io
import re
from collections import deque
from collections.abc import Buffer, Iterator
from itertools import pairwise
from typing import Any

import soundfile

SAMPLE_BYTES = {
    "PCM_U8": 1, "PCM_S8": 1, "ULAW": 1, "ALAW": 1, "PCM_16": 2, "PCM_24": 3, "PCM_32": 4,
    "FLOAT": 4, "DOUBLE": 8,
}  # fmt: skip
PEEK_BYTES = 16
UNKNOWN_LENGTH = 0x7FFF0000  # Programs that write WAV to a pipe claim this much data or more
_SCAN_BYTES = 2**24
_HUGE = 2**40
_BYTE_ORDERS = {
    "WAV": "LITTLE", "WAVEX": "LITTLE", "RF64": "LITTLE", "AIFF": "BIG", "AU": "BIG", "CAF": "BIG",
}  # fmt: skip
# After any padding: a tag, or a chunk's name and a size of under 16 MB in either byte order.
_TRAILER = re.compile(rb".?(?:ID3|TAG|APETAGEX|RIFF|[\w ]{4}(?:...)?\0)", re.DOTALL)
_OGG_PAGE = re.compile(rb"OggS\0(.)", re.DOTALL)
_MP3_SYNC = re.compile(rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb]")
_MP3_LENGTH_TAG = re.compile(rb".{0,40}(?:Xing|Info)", re.DOTALL)
_MPEG1_KBPS = (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0)
_MPEG2_KBPS = (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0)


class _Sequential(soundfile.SoundFile):
    """soundfile seeks after each read, which restarts MP3 and Opus decoders in mid-stream."""

    def seekable(self) -> bool:
        return False


class _Part(io.RawIOBase):
    """A range of a file, as a file. It shares the file's position."""

    def __init__(self, file: io.BufferedIOBase, start: int, stop: int) -> None:
        self._file, self._start, self._stop = file, start, stop
        file.seek(start)

    def readinto(self, buffer: Buffer) -> int:
        return self._file.readinto(memoryview(buffer)[: max(0, self._stop - self._file.tell())])

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origin = (self._start, self._file.tell(), self._stop)[whence]
        # A damaged header can ask for any place, and an error here would only be printed.
        return self._file.seek(min(max(self._start, origin + offset), _HUGE)) - self._start


class _Overstated(_Part):
    """It claims so great a size that a length guessed from that is never too short."""

    def tell(self) -> int:
        position = super().tell()
        return _HUGE if position == self._stop - self._start else position


def sounds(file: io.BufferedIOBase) -> Iterator[soundfile.SoundFile]:
    """Yield a file's streams in turn. Each must be read to its end before the next is taken."""
    size = file.seek(0, io.SEEK_END)
    sound = _Sequential(_Part(file, 0, size))
    if sound.format == "OGG":
        for start, stop in pairwise([0, *_ogg_joins(file, size), size]):
            yield _Sequential(_Part(file, start, stop))
    elif sound.format == "MP3":
        yield from _mp3_sounds(file, sound, size)
    elif _samples_go_on(file, sound):
        layout: dict[str, Any] = {"samplerate": sound.samplerate, "channels": sound.channels}
        layout["endian"] = _BYTE_ORDERS[sound.format] if sound.endian == "FILE" else sound.endian
        samples = _Part(file, file.tell(), size)
        yield _Sequential(samples, format="RAW", subtype=sound.subtype, **layout)
    else:
        yield sound


def is_samples(following: bytes) -> bool:
    """Tell whether the `PEEK_BYTES` after a stated length are sound that was written later."""
    return len(following) == PEEK_BYTES and not _TRAILER.match(following)


def has_chunks_after(head: bytes, end: int) -> bool:
    """Tell whether a WAV's own size reaches past its samples, as it does not in a stale header."""
    stated = 8 + int.from_bytes(head[4:8], "little")
    return head.startswith(b"RIFF") and end + 1 < stated < UNKNOWN_LENGTH


def outruns_its_header(file: io.BufferedIOBase) -> bool:
    """Tell whether much of a WAV that has been read is left over, and is no tag or chunk."""
    head = _peek(file, 0, 8)
    ends = file.tell(), 8 + int.from_bytes(head[4:], "little")  # Of the reading, and as stated
    if not head.startswith(b"RIFF") or not _peek(file, max(ends) * 11 // 10, 1):
        return False
    return all(is_samples(_peek(file, end, PEEK_BYTES)) for end in ends)


def mp3_frame_bytes(header: bytes) -> int:
    """Return the size of the MP3 frame that begins so, or 0 if none does."""
    if len(header) < 4 or not _MP3_SYNC.match(header):
        return 0
    divisor = {3: 1, 2: 2, 0: 4}[header[1] >> 3 & 3]  # MPEG 1, 2 and 2.5
    kbps = (_MPEG1_KBPS if divisor == 1 else _MPEG2_KBPS)[header[2] >> 4]
    rate = (44_100, 48_000, 32_000, 0)[header[2] >> 2 & 3] // divisor
    if not kbps or not rate:
        return 0
    return (144_000 if divisor == 1 else 72_000) * kbps // rate + (header[2] >> 1 & 1)


def is_mp3(data: bytes, at: int = 0) -> bool:
    """One frame header comes about by chance, so a like one must lie where its frame ends."""
    first = data[at : at + 4]
    second = data[(end := at + mp3_frame_bytes(first)) : end + 4]
    if end == at or not mp3_frame_bytes(second):
        return False
    return (first[1], first[2] & 0x0C) == (second[1], second[2] & 0x0C)  # Version and sample rate


def _samples_go_on(file: io.BufferedIOBase, sound: soundfile.SoundFile) -> bool:
    """A recorder that was killed, or is still at work, has not filled in the true length."""
    if sound.format not in _BYTE_ORDERS or sound.subtype not in SAMPLE_BYTES:
        return False
    end = file.tell() + sound.frames * sound.channels * SAMPLE_BYTES[sound.subtype]
    closed = sound.frames and has_chunks_after(_peek(file, 0, 8), end)
    return not closed and is_samples(_peek(file, end, PEEK_BYTES))


def _ogg_joins(file: io.BufferedIOBase, size: int) -> list[int]:
    """Return where the pages that open streams start again, after other pages."""
    pages = (
        (at + page.start(), page[1][0] & 2)
        for at in range(0, size, _SCAN_BYTES)
        for page in _OGG_PAGE.finditer(_peek(file, at, _SCAN_BYTES + 5))
    )
    return [at for (_, opened), (at, opens) in pairwise(pages) if opens and not opened]


def _mp3_sounds(
    file: io.BufferedIOBase, sound: soundfile.SoundFile, size: int
) -> Iterator[soundfile.SoundFile]:
    start = 0
    while True:
        yield sound
        rest = _peek(file, file.tell(), _SCAN_BYTES)
        if is_mp3(rest) and not _MP3_LENGTH_TAG.match(rest):
            # The length was a guess. Frames draw on earlier ones, so decode from the start again.
            whole = _Sequential(_Overstated(file, start, size))
            deque(whole.blocks(2**16, frames=sound.frames), maxlen=0)
            yield whole
            rest = _peek(file, file.tell(), _SCAN_BYTES)
        frames = (sync.start() for sync in _MP3_SYNC.finditer(rest) if is_mp3(rest, sync.start()))
        if (gap := next(frames, None)) is None:
            return
        start = file.tell() + gap
        sound = _Sequential(_Part(file, start, size))


def _peek(file: io.BufferedIOBase, at: int, count: int) -> bytes:
    position = file.tell()
    file.seek(at)
    data = file.read(count)
    file.seek(position)
    return data
