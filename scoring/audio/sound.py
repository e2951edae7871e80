"""A recording's samples. They are kept on disk, so that a long call takes no more memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from scoring.errors import InputError
from scoring.formats.audio_files import CUT_SHORT, MAX_HOURS, TOO_LONG, kind_of

RATE = 16_000
ALIKE = 0.98
"""Two channels that correlate this well are one channel, saved twice."""
MAX_BAD_PACKETS = 10
"""Players pass over a glitch, which costs a few hundredths of a second."""

Samples = NDArray[np.float32]


@dataclass(frozen=True)
class Sound:
    """One channel or two, at `RATE`."""

    channels: int
    duration_s: float
    _pcm: IO[bytes]
    _width: int

    def read(self, channel: int, start_s: float, end_s: float) -> Samples:
        """From -1 to 1. Channels are numbered from 0."""
        start, end = (round(max(at, 0) * RATE) * self._width * 2 for at in (start_s, end_s))
        self._pcm.seek(start)
        frames = np.frombuffer(self._pcm.read(end - start), np.int16).reshape(-1, self._width)
        return frames[:, channel].astype(np.float32) / np.float32(2**15)


@contextmanager
def open_sound(file: IO[bytes]) -> Iterator[Sound]:
    """Raises InputError if it cannot be decoded. More than two channels are mixed into one."""
    with TemporaryFile() as pcm:
        length, width, products = 0, 1, np.zeros((2, 2))
        for frames in _decoded(file):
            length, width = length + len(frames), frames.shape[1]
            if length > MAX_HOURS * 3600 * RATE:
                raise InputError(TOO_LONG)
            pcm.write(frames.tobytes())
            if width == 2:
                products += frames.T.astype(float) @ frames
        if not length:
            raise InputError(CUT_SHORT)
        (left, shared), (_, right) = products
        are_alike = abs(shared) > ALIKE * (left * right) ** 0.5
        yield Sound(1 if are_alike else width, length / RATE, pcm, width)


def _decoded(file: IO[bytes]) -> Iterator[NDArray[np.int16]]:
    import av  # It is large, and few processes ever need it.

    kind = kind_of(file)
    try:
        # Naming the format keeps FFmpeg from following a playlist to other files.
        with av.open(file, "r", format=kind) as container:
            stream = container.streams.audio[0]
            if (container.duration or 0) / av.time_base > MAX_HOURS * 3600:
                raise InputError(TOO_LONG)
            width = 2 if stream.channels == 2 else 1
            resampler = av.AudioResampler("s16", "stereo" if width == 2 else "mono", RATE, RATE)
            for frame in chain(_frames(container.demux(stream)), [None]):
                for resampled in resampler.resample(frame):
                    yield resampled.to_ndarray().reshape(-1, width).astype(np.int16)
    except InputError:
        raise
    except (av.FFmpegError, IndexError, ValueError) as error:
        raise InputError(CUT_SHORT) from error


def _frames(packets: Iterator[Any]) -> Iterator[Any]:
    import av

    bad = 0
    for packet in packets:
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            if (bad := bad + 1) > MAX_BAD_PACKETS:
                raise
