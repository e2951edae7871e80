"""Spoken calls with known words and timings: the clinic's constructed calls, read by Piper voices.

Each goes through a telephone's band and codec, with noise. Every second one has an echo of each
side on the other's channel, and every third is put on hold, with tones and music.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path
from scipy import signal

from scoring.call import Call, Span, Speaker, speech_spans
from scoring.fingerprint import fingerprint
from scoring.formats import read_calls
from tests.support.sounds import RATE, encode, hold_music, tones

SCRIPTS = Path(__file__).parent.parent / "tests/fixtures/clinic/retell.jsonl"
VOICES = (
    "en_US/ljspeech/medium/en_US-ljspeech-medium",
    "en_US/john/medium/en_US-john-medium",
    "en_GB/cori/high/en_GB-cori-high",
)
LOUDNESS = 0.07


@dataclass(frozen=True)
class Line:
    speaker: Speaker
    text: str
    speech: tuple[Span, ...]
    """Where the clean voice is within 40 dB of its peak."""

    @property
    def start(self) -> float:
        return self.speech[0][0]

    @property
    def end(self) -> float:
        return self.speech[-1][1]


@dataclass(frozen=True)
class SpokenCall:
    lines: list[Line]
    channels: np.ndarray
    """The agent's, then the caller's."""

    def recording(self, channels: int) -> BytesIO:
        samples = self.channels if channels == 2 else self.channels.sum(axis=0, keepdims=True)
        return BytesIO(encode(samples, "wav", "pcm_mulaw"))


def spoken_calls(seed: int) -> Iterator[SpokenCall]:
    chance, pairs = random.Random(seed), list(permutations(VOICES, 2))
    scripts = [
        call
        for call in read_calls(SCRIPTS)
        if isinstance(call, Call) and "-es-" not in call.id and len(call.turns) >= 5
    ]
    chance.shuffle(scripts)
    for number, script in enumerate(scripts):
        voices = dict(zip(("agent", "caller"), pairs[number % len(pairs)], strict=True))
        yield _speak(script, voices, chance, has_echo=number % 2 == 1, has_hold=number % 3 == 2)


def _speak(
    script: Call, voices: dict[str, str], chance: random.Random, *, has_echo: bool, has_hold: bool
) -> SpokenCall:
    channels, lines = np.zeros((2, 180 * RATE)), list[Line]()
    free_at = {"agent": 0.5, "caller": 0.5}

    def place(speaker: str, sound: np.ndarray, start: float) -> float:
        first = round(start * RATE)
        channels[int(speaker == "caller"), first : first + len(sound)] += sound
        return start + len(sound) / RATE

    for number, turn in enumerate(script.turns):
        start = max(free_at.values()) + chance.uniform(0.3, 2)
        if has_hold and number == 2:
            start = place("agent", np.concatenate([tones(), hold_music(8)]), start) + 0.5
        elif lines and chance.random() < 0.5:
            early = lines[-1].end - chance.uniform(0.1, 1.6)
            start = max(early, lines[-1].start + 0.5, free_at[turn.speaker] + 1.5)
        voice = speech(voices[turn.speaker], turn.text)
        free_at[turn.speaker] = place(turn.speaker, voice, start)
        loud = start + _loud(voice)[::40] / RATE
        lines.append(Line(turn.speaker, turn.text, speech_spans((at, at + 0.005) for at in loud)))
    channels = channels[:, : round((max(free_at.values()) + 1) * RATE)]
    channels[1] *= 10 ** (chance.uniform(-8, 2) / 20)
    if has_echo:
        delay = round(chance.uniform(0.02, 0.25) * RATE)
        channels += np.roll(channels[::-1], delay, axis=1) * 10 ** (chance.uniform(-26, -16) / 20)
    hiss = np.random.default_rng(chance.getrandbits(32)).normal(size=channels.shape)
    noise = signal.lfilter([1], [1, -0.7], hiss)
    channels += noise / noise.std() * LOUDNESS * 10 ** (chance.uniform(-30, -20) / 20)
    band = signal.butter(4, (300, 3400), "bandpass", fs=RATE, output="sos")
    return SpokenCall(lines, signal.sosfilt(band, channels))


def speech(voice: str, text: str) -> np.ndarray:
    """Without its silent ends. It is kept, since Piper never repeats itself."""
    path = user_cache_path("callqa") / "spoken" / f"{fingerprint([voice, text])}.npy"
    if not path.exists():
        chunks = list(_piper(voice).synthesize(text))
        whole = np.concatenate([chunk.audio_float_array for chunk in chunks])
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, signal.resample_poly(whole, RATE, chunks[0].sample_rate))
    samples = np.load(path)
    first, *_, last = _loud(samples)
    return samples[first:last] * LOUDNESS / samples[first:last].std()


def _loud(samples: np.ndarray) -> np.ndarray:
    level = np.sqrt(np.convolve(samples**2, np.ones(RATE // 100), "same"))
    return np.flatnonzero(level > level.max() / 100)


@cache
def _piper(voice: str) -> Any:
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice

    hf_hub_download("rhasspy/piper-voices", f"en/{voice}.onnx.json")
    path = hf_hub_download("rhasspy/piper-voices", f"en/{voice}.onnx")
    loaded, options = PiperVoice.load(path), onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    loaded.session = onnxruntime.InferenceSession(path, options)
    return loaded
