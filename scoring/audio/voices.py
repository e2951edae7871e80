"""Telling two voices apart on one channel, by pitch, loudness, timbre and the pauses between."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from scoring.audio.phrases import SENTENCE_ENDS, Phrase
from scoring.audio.sound import RATE, Sound
from scoring.audio.spectrum import HOP, mel_power

PITCHES_HZ = (65, 400)
CEPSTRA = 14
SPREAD = np.array([0.12, 0.6, *np.geomspace(1, 0.25, CEPSTRA)])
"""How far one person's sentences vary: in log pitch, log power and each cepstral coefficient."""
STEADY_AFTER_FRAMES = 40
"""A shorter sentence shows its vowels more than its speaker."""
CAUTION = 3
"""How much more it takes to find a second voice on a channel that should have only one."""
TURN_TAKING_S = 0.7
ROUNDS = 8

_TELEPHONE_BANDS = slice(4, 31)
"""Of 40 mel bands, those from 300 to 3,400 Hz."""

Matrix = NDArray[np.float64]
Sides = NDArray[np.bool_]


def separate(sound: Sound, phrases: Sequence[Phrase]) -> list[Phrase]:
    """The same speech by sentences, with the first voice as channel 0 and any other as 1."""
    sentences = [sentence for phrase in phrases for sentence in _sentences(phrase)]
    if not sentences:
        return []
    profiles, frames = map(np.array, zip(*(_profile(sound, one) for one in sentences), strict=True))
    changes = np.array([_cost_of_a_change(*pair) for pair in pairwise(sentences)])
    weights = frames / (frames + STEADY_AFTER_FRAMES)
    sides, gain = _two_voices(profiles / SPREAD, weights, changes)
    # Any division of one person's sentences gains about this much.
    if gain < (6 + weights.sum() / 2) * (1 if sound.channels == 1 else CAUTION):
        sides[:] = False
    return [
        replace(sentence, channel=int(side != sides[0]))
        for sentence, side in zip(sentences, sides, strict=True)
    ]


def _sentences(phrase: Phrase) -> Iterator[Phrase]:
    """A reply can come with no pause before it."""
    start, first = phrase.start, 0
    for after, (word, following) in enumerate(pairwise(phrase.words), 1):
        if word.text.endswith(SENTENCE_ENDS) and start + 0.3 < following.start < phrase.end - 0.3:
            yield Phrase(phrase.channel, start, following.start, phrase.words[first:after])
            start, first = following.start, after
    yield Phrase(phrase.channel, start, phrase.end, phrase.words[first:])


def _profile(sound: Sound, phrase: Phrase) -> tuple[Matrix, int]:
    """What `SPREAD` lists, and the number of voiced frames that it rests on."""
    samples, size = sound.read(phrase.channel, phrase.start, phrase.end), RATE // 25
    frames = sliding_window_view(np.pad(samples, size // 2), size)[:-1:HOP] * np.hanning(size)
    likeness = fft.irfft(np.abs(fft.rfft(frames, 2 * size)))
    longest, shortest = (RATE // hertz for hertz in PITCHES_HZ)
    periods = likeness[:, shortest:longest].argmax(axis=1) + shortest
    strength = likeness[:, shortest:longest].max(axis=1) / (likeness[:, 0] + 1e-9)
    is_voiced = (strength > 0.15) & (likeness[:, 0] > likeness[:, 0].max() / 8)
    if not is_voiced.any():
        return np.zeros_like(SPREAD), 0
    bands = mel_power(samples, 40)[is_voiced, _TELEPHONE_BANDS]
    # Strong compression empties the weak bands, which would then outweigh all the others.
    bands += bands.max(axis=1, keepdims=True) / 300 + 1e-9
    timbre = fft.dct(np.log(bands).mean(axis=0), norm="ortho")[1 : CEPSTRA + 1]
    pitch, power = np.median(periods[is_voiced]), np.median(bands.sum(axis=1))
    return np.r_[np.log(pitch), np.log(power), timbre], int(is_voiced.sum())


def _cost_of_a_change(before: Phrase, after: Phrase) -> float:
    """In log odds. The speaker seldom changes within a sentence, and often after a long pause."""
    is_long = after.start - before.end > TURN_TAKING_S
    if not before.text.endswith(SENTENCE_ENDS):
        return 0 if is_long else 4
    return -1.5 if is_long else 1


def _two_voices(profiles: Matrix, weights: Matrix, changes: Matrix) -> tuple[Sides, float]:
    """The best division, and how much likelier it is than one voice, in log odds."""
    offsets = profiles - np.average(profiles, 0, weights + 1e-9)
    as_one = float(weights @ (offsets**2).sum(axis=1) / 2)
    best, least = np.zeros(len(profiles), bool), as_one
    for sides in _first_guesses(offsets * weights[:, None]):
        for _ in range(ROUNDS):
            if not (weights[sides].any() and weights[~sides].any()):
                break
            centres = np.array([np.average(profiles, 0, weights * s) for s in (~sides, sides)])
            misfits = weights[:, None] * ((profiles[:, None] - centres) ** 2).sum(axis=2) / 2
            before, (sides, cost) = sides, _cheapest_path(misfits, changes)
            if cost < least:
                best, least = sides, cost
            if (sides == before).all():
                break
    return best, as_one - least


def _first_guesses(offsets: Matrix) -> Iterator[Sides]:
    """Divisions by pitch, and along the main ways in which the sentences differ."""
    directions = np.linalg.svd(offsets, full_matrices=False).Vh[:2]
    for values in (offsets[:, 0], *(directions @ offsets.T)):
        yield from (values > cut for cut in np.quantile(values, (0.25, 0.5, 0.75)))


def _cheapest_path(misfits: Matrix, changes: Matrix) -> tuple[Sides, float]:
    """Viterbi's, through two states."""
    costs, has_changed = misfits[0], []
    for misfit, change in zip(misfits[1:], changes, strict=True):
        has_changed.append(costs[::-1] + change < costs)
        costs = np.minimum(costs, costs[::-1] + change) + misfit
    path = [int(costs.argmin())]
    for step in reversed(has_changed):
        path.append(path[-1] ^ int(step[path[-1]]))
    return np.array(path[::-1], bool), float(costs.min())
