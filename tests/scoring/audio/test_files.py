from io import BytesIO

import av
import numpy as np
import pytest

from scoring.errors import InputError
from scoring.formats.audio_files import content_type_of
from tests.support.webhooks import silence


def noise(container, codec):
    with av.open(file := BytesIO(), "w", format=container) as output:
        stream = output.add_stream(codec, rate=48_000, layout="mono")
        samples = np.random.default_rng(1).integers(9000, size=(1, 96_000), dtype="int16")
        frame = av.AudioFrame.from_ndarray(samples, format="s16", layout="mono")
        frame.sample_rate = 48_000
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


@pytest.mark.parametrize(
    ("container", "codec"),
    [
        ("wav", "pcm_s16le"),
        ("mp3", "mp3"),
        ("mp4", "aac"),
        ("ogg", "libopus"),
        ("flac", "flac"),
        ("webm", "libopus"),
    ],
)
def test_a_file_that_was_cut_short_is_refused(container, codec):
    whole = noise(container, codec)
    assert content_type_of(BytesIO(whole)).startswith("audio/")
    for length in (len(whole) * 2 // 3, 300):
        with pytest.raises(InputError, match="cut short"):
            content_type_of(BytesIO(whole[:length]))


def test_a_wav_file_that_was_written_as_a_stream_is_whole():
    sound, unknown = silence(1), b"\xff" * 4
    assert content_type_of(BytesIO(sound[:4] + unknown + sound[8:40] + unknown + sound[44:]))
