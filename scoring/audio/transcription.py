"""From a recording to a call."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import PurePath
from typing import IO, Any

from scoring.audio.activity import detector_class, speech_spans
from scoring.audio.batches import AGENT_CHANNEL
from scoring.audio.endpoint import Endpoint
from scoring.audio.phrases import MISSED_S, SENTENCE_ENDS, Phrase, hear_phrases
from scoring.audio.sound import Sound, open_sound
from scoring.audio.transcriber import Transcriber
from scoring.audio.voices import separate
from scoring.audio.whisper import MODELS, Whisper
from scoring.call import MAX_NAME_LENGTH, RECORDING, Call, Speaker, Turn, Unread
from scoring.environment import setting
from scoring.errors import InputError, explained
from scoring.formats.audio_files import CannotTranscribeError, alias_of, content_type_of
from scoring.formats.speakers import GUESSED, Speech, guess_agent
from scoring.pretrained_model import ModelUnavailableError, Pretrained
from scoring.vendors.client import VendorError

DEFAULT_MODEL = "base"
KEEPS_THE_FLOOR_S = 0.8
"""A speaker who goes on within this time is still in the same turn, whoever else has begun."""
NEW_TURN_AFTER_S = 3

_VOICES = ("the first voice", "the second voice")


def transcribe(
    file: IO[bytes],
    name: str,
    progress: Callable[[float], object] = lambda share: None,
    *,
    agent_channel: int = 1,
) -> Call:
    """Raises InputError if it cannot. `progress` is given the share that is done."""
    content_type_of(file)
    with open_sound(file) as sound:
        if not any(spans := speech_spans(sound)):
            raise InputError("No speech was heard in this recording.")
        with unavailable(), _transcriber() as transcriber:
            phrases = hear_phrases(sound, spans, transcriber, progress)
        if not any(phrase.words for phrase in phrases):
            raise InputError("No words could be made out in this recording.")
        voices = _voices_of_a_mix(sound, phrases)
    metadata: dict[str, Any] = {"source": RECORDING, "file": PurePath(name).name}
    agent = agent_channel - 1
    if voices:
        phrases = voices
        speech = [Speech(_VOICES[phrase.channel], phrase.text) for phrase in phrases]
        metadata[GUESSED] = guess_agent(speech, list(_VOICES))
        agent = _VOICES.index(metadata[GUESSED])
    else:
        metadata[AGENT_CHANNEL] = agent_channel
    sides: dict[int, Speaker] = {agent: "agent", 1 - agent: "caller"}
    missed = Counter(
        sides[one.channel] for one in phrases if not one.words and one.seconds >= MISSED_S
    )
    # A guess is easier to put right if each turn holds no more than one person's words.
    runs = _runs(phrases, KEEPS_THE_FLOOR_S if voices else NEW_TURN_AFTER_S)
    alias = alias_of(file)
    with explained():
        return Call(
            # Recorders reuse names, so the id has part of the alias too.
            id=f"{PurePath(name).stem[: MAX_NAME_LENGTH - 9]}~{alias[-8:]}",
            aliases=(alias,),
            turns=tuple(_turn(run, sides[run[0].channel]) for run in runs),
            duration_s=round(sound.duration_s, 2),
            one_channel=bool(voices),
            unread=tuple(
                Unread(what="speech that could not be made out", side=side, count=count)
                for side, count in missed.items()
            ),
            metadata=metadata,
        )


def chosen_model() -> Pretrained[Whisper] | None:
    """None if a service does the transcribing. Raises InputError without the `audio` extra."""
    detector_class()
    # Speech cannot be masked, so a key that was set for the judge never sends any away.
    if _setting("URL"):
        return None
    if (size := _setting("MODEL") or DEFAULT_MODEL) not in MODELS:
        #: CALLQA_TRANSCRIPTION_MODEL: Whisper's size: `tiny`, `base` (the default, 290 MB) or
        #  `small` (970 MB). For a service, its model; by default `whisper-1`.
        #: CALLQA_TRANSCRIPTION_URL, CALLQA_TRANSCRIPTION_KEY: A service with OpenAI's API and word
        #  times, such as `https://api.openai.com/v1`. It is sent the speech unmasked.
        raise CannotTranscribeError(f"CALLQA_TRANSCRIPTION_MODEL is one of: {', '.join(MODELS)}.")
    return MODELS[size]


@contextmanager
def unavailable() -> Iterator[None]:
    """Tells a failure of the model or the service from a fault in a recording."""
    try:
        yield
    except (ModelUnavailableError, VendorError) as error:
        retryable = getattr(error, "retryable", False)
        raise CannotTranscribeError(str(error), retryable=retryable) from error


def _transcriber() -> AbstractContextManager[Transcriber]:
    if model := chosen_model():
        return nullcontext(model.load())
    return Endpoint(_setting("URL"), _setting("KEY"), _setting("MODEL") or "whisper-1")


def _setting(name: str) -> str:
    return setting(f"CALLQA_TRANSCRIPTION_{name}")


def _voices_of_a_mix(sound: Sound, phrases: Sequence[Phrase]) -> list[Phrase] | None:
    """None if the channels say who spoke. Some recorders put both sides on one of two."""
    if len({phrase.channel for phrase in phrases if phrase.words}) == 2:
        return None
    voices = separate(sound, phrases)
    return voices if sound.channels == 1 or any(phrase.channel for phrase in voices) else None


def _runs(phrases: Sequence[Phrase], longest_pause_s: float) -> list[list[Phrase]]:
    """The phrases of each turn. Someone who is talked over still has one turn."""
    runs: list[list[Phrase]] = []
    latest: dict[int, list[Phrase]] = {}
    for phrase in phrases:
        run, other = latest.get(phrase.channel), latest.get(1 - phrase.channel)
        if run is None or not _goes_on(run, phrase, other[-1] if other else None, longest_pause_s):
            runs.append(run := [])
        run.append(phrase)
        latest[phrase.channel] = run
    return [run for run in runs if any(phrase.words for phrase in run)]


def _goes_on(
    run: Sequence[Phrase], phrase: Phrase, others: Phrase | None, longest_pause_s: float
) -> bool:
    last, pause = run[-1], phrase.start - run[-1].end
    if others and last.end < others.end <= phrase.start and last.text.endswith(SENTENCE_ENDS):
        return False
    is_alone = others is None or (others.start < run[0].start and others.end < last.end)
    return pause < (
        longest_pause_s if is_alone and last.words and phrase.words else KEEPS_THE_FLOOR_S
    )


def _turn(run: Sequence[Phrase], speaker: Speaker) -> Turn:
    return Turn(
        speaker=speaker,
        text="".join(phrase.text for phrase in run).strip(),
        at_s=round(run[0].start, 3),
        speech=tuple((phrase.start, phrase.end) for phrase in run),
    )
