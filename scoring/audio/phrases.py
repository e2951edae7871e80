"""The words in each span of speech.

Whisper takes as long over one second as over thirty, and invents words for silence. So it is given
only speech, packed into full windows, and each word is then traced back to its span.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from scoring.audio.sound import RATE, Samples, Sound
from scoring.audio.transcriber import WINDOW_S, Transcriber, Word
from scoring.call import Span

MARGIN_S = 0.15
"""Of the recording, on each side of a span. A final "s" is too faint to count as speech."""
SPACER_S = 0.6
LONGEST_S = 20
HOLDS_A_WORD_S = 0.3
MISSED_S = 1
"""Speech that lasts this long and has no words may have mattered."""
SENTENCE_ENDS = (".", "?", "!", "。", "？", "！")


@dataclass
class Phrase:
    """Speech on one channel with no pause in it. Times are the recording's."""

    channel: int
    start: float
    end: float
    words: list[Word] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def text(self) -> str:
        return "".join(word.text for word in self.words)


def hear_phrases(
    sound: Sound,
    spans: Sequence[Sequence[Span]],
    transcriber: Transcriber,
    progress: Callable[[float], object],
) -> list[Phrase]:
    """In order of time. A phrase has no words if none could be made out."""
    channels = [
        [phrase for span in its for phrase in _cut(sound, Phrase(channel, *span))]
        for channel, its in enumerate(spans)
    ]
    phrases = [phrase for its in channels for phrase in its]
    language, done, total = "", 0.0, _seconds(phrases)
    # The side that says most goes first, since it shows the language best.
    for its in sorted(channels, key=_seconds, reverse=True):
        for window in _windows(its):
            language = _hear(sound, window, transcriber, language)
            done += _seconds(window)
            progress(done / total)
        missed = list(_passed_over(its))
        for window in _windows(missed) if len(missed) < len(its) else ():
            _hear(sound, window, transcriber, language)
            progress(done / total)
    return sorted(phrases, key=lambda phrase: phrase.start)


def _seconds(phrases: Sequence[Phrase]) -> float:
    return sum(phrase.seconds for phrase in phrases)


def _passed_over(phrases: Sequence[Phrase]) -> Iterator[Phrase]:
    """Whisper sometimes skips a sentence that it would have heard by itself."""
    for number, phrase in enumerate(phrases):
        # The words of a short one may only have been counted with its neighbour's.
        has_neighbour = any(
            other.words and max(other.start - phrase.end, phrase.start - other.end) < SPACER_S
            for other in phrases[max(number - 1, 0) : number + 2]
        )
        if not phrase.words and phrase.seconds >= (MISSED_S if has_neighbour else HOLDS_A_WORD_S):
            yield phrase


def _cut(sound: Sound, phrase: Phrase) -> Iterator[Phrase]:
    """Into parts that fit a window, each at the quietest moment of its second half."""
    while phrase.seconds > LONGEST_S:
        since, step_s = phrase.start + LONGEST_S / 2, 0.05
        samples = sound.read(phrase.channel, since, since + LONGEST_S / 2 - 1)
        quietest = samples.reshape(-1, round(step_s * RATE)).var(axis=1).argmin()
        at = since + (int(quietest) + 0.5) * step_s
        yield Phrase(phrase.channel, phrase.start, at)
        phrase = Phrase(phrase.channel, at, phrase.end)
    yield phrase


def _windows(phrases: Sequence[Phrase]) -> Iterator[list[Phrase]]:
    window, filled = list[Phrase](), 0.0
    for phrase in phrases:
        room = phrase.seconds + 2 * MARGIN_S + SPACER_S
        if filled + room > WINDOW_S:
            yield window
            window, filled = [], 0
        window.append(phrase)
        filled += room
    if window:
        yield window


def _hear(sound: Sound, window: list[Phrase], transcriber: Transcriber, language: str) -> str:
    samples, places = _packed(sound, window)
    heard = transcriber.hear(samples, language)
    for word, index in zip(heard.words, _traced(heard.words, window, places), strict=True):
        phrase = window[index]
        times = np.array([word.start, word.end]) - places[index][0] + phrase.start
        phrase.words.append(Word(word.text, *times.clip(phrase.start, phrase.end).tolist()))
    return heard.language


def _traced(words: list[Word], window: list[Phrase], places: list[Span]) -> list[int]:
    """Each word's phrase: the one that it overlaps most, or else is nearest to."""
    starts, ends = np.array(places).T
    found = [
        int(np.argmax(np.minimum(ends, word.end) - np.maximum(starts, word.start)))
        for word in words
    ]
    # A sentence's first word is often aligned early, and would be left at the end of the last turn.
    for n in range(1, len(words) - 1):
        before, own, after = (window[index] for index in found[n - 1 : n + 2])
        closed, closes = (word.text.endswith(SENTENCE_ENDS) for word in words[n - 1 : n + 1])
        if closed and not closes and after.start - own.end > max(own.start - before.end, SPACER_S):
            found[n] = found[n + 1]
    return found


def _packed(sound: Sound, window: list[Phrase]) -> tuple[Samples, list[Span]]:
    """The samples, and where each phrase is in them. Short pauses keep their length."""
    parts, places, length_s, read_to = list[Samples](), list[Span](), 0.0, 0.0
    for phrase in window:
        since = max(phrase.start - MARGIN_S, read_to)
        spacer = np.zeros(round(min(since - read_to, SPACER_S) * RATE) if parts else 0, np.float32)
        read_to = phrase.end + MARGIN_S
        parts += [spacer, sound.read(phrase.channel, since, read_to)]
        start = length_s + len(spacer) / RATE + phrase.start - since
        places.append((start, start + phrase.seconds))
        length_s += (len(spacer) + len(parts[-1])) / RATE
    samples = np.concatenate(parts)
    return samples * np.float32(0.5 / max(np.abs(samples).max(), 0.01)), places
