"""Whether a file is audio that a browser can play to its end."""

import hashlib
import os
from typing import IO

import filetype

from scoring.errors import AttemptError, InputError

# By what the file's first bytes say it is. Its name and the browser's word count for nothing.
PLAYABLE = {
    "mp3": "audio/mpeg",
    "wav": "audio/wav",
    "m4a": "audio/mp4",
    "mp4": "audio/mp4",
    "ogg": "audio/ogg",
    "flac": "audio/flac",
    "webm": "audio/webm",
}
CUT_SHORT = "This file is cut short or damaged, so it was not kept. Download or export it again."
MAX_MB, MAX_HOURS = 250, 4
TOO_LARGE = f"The recording is over {MAX_MB} MB, the limit. Save it as MP3."
TOO_LONG = f"This recording is over {MAX_HOURS} hours long, the limit. Split it into its calls."
LEEWAY_S = 0.25
_LONGEST_OGG_PAGE = 65_307


class CannotTranscribeError(AttemptError, InputError):
    """The fault is not this recording's, so no other need be tried and none is given up."""


def kind_of(file: IO[bytes]) -> str:
    """A key of `PLAYABLE`, which is also FFmpeg's name for the format."""
    if (kind := _kind(head_of(file))) not in PLAYABLE:
        raise InputError("This file is not MP3, WAV, M4A, Ogg, FLAC or WebM audio.")
    return kind


def is_audio(head: bytes) -> bool:
    return _kind(head) in PLAYABLE


def _kind(head: bytes) -> str:
    # filetype misses an MP3 frame at a telephone's rates, or with a checksum.
    is_mp3_frame = len(head) > 1 and head[0] == 0xFF and head[1] & 0xE6 == 0xE2
    return "mp3" if is_mp3_frame else filetype.guess_extension(head) or ""


def content_type_of(file: IO[bytes]) -> str:
    """Raises InputError unless the file is whole."""
    kind, head = kind_of(file), head_of(file)
    # A WAV file that was written as a stream has a placeholder where its length would be.
    is_streamed = kind == "wav" and not 0 < int.from_bytes(head[4:8], "little") < 0x7FFF0000
    if not _plays_to_its_end(file, kind, is_streamed) or (kind == "ogg" and _ends_mid_page(file)):
        raise InputError(CUT_SHORT)
    return PLAYABLE[kind]


def alias_of(file: IO[bytes]) -> str:
    """A name for its call that depends on nothing but its content."""
    file.seek(0)
    digest = hashlib.sha256()
    while block := file.read(2**20):
        digest.update(block)
    return f"rec-{digest.hexdigest()[:24]}"


def is_start_of(file: IO[bytes], whole: IO[bytes]) -> bool:
    """An MP3 file need not state its length, so only a longer copy shows that it was cut."""
    file.seek(0)
    while block := file.read(2**16):
        if whole.read(len(block)) != block:
            return False
    return bool(whole.read(1))


def head_of(file: IO[bytes]) -> bytes:
    file.seek(0)
    head = file.read(8192)
    file.seek(0)
    return head


def _plays_to_its_end(file: IO[bytes], kind: str, is_streamed: bool) -> bool:
    import av  # It is large, and few processes ever need it.

    file.seek(0)
    try:
        with av.open(file, "r", format=kind) as container:
            stream, ticks, is_broken = container.streams.audio[0], 0, False
            for packet in container.demux(stream):
                ticks = max(ticks + (packet.duration or 0), packet.pts or 0)
                is_broken |= packet.is_corrupt and not is_streamed
            held_s = float(ticks * (stream.time_base or 0))
            stated_s = 0 if is_streamed else (container.duration or 0) / av.time_base
    except (av.FFmpegError, IndexError, OSError, ValueError):
        return False
    # An MP3 file's stated length can be an estimate from its size.
    return not is_broken and held_s > 0 and held_s >= stated_s * 0.97 - LEEWAY_S


def _ends_mid_page(file: IO[bytes]) -> bool:
    """Ogg states no length, but each page states its own."""
    file.seek(max(file.seek(0, os.SEEK_END) - _LONGEST_OGG_PAGE, 0))
    page = (tail := file.read())[tail.rfind(b"OggS\0") :]
    return len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])
