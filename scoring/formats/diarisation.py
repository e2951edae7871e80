"""Transcripts from speech recognition, Deepgram's and AssemblyAI's among them."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field

from scoring.call import Call
from scoring.formats.briefing import language_of, text_in
from scoring.formats.builder import CallBuilder
from scoring.formats.payload import NotACallError, Payload, spans_in, under
from scoring.formats.speakers import Speech, add_speech
from scoring.formats.words import role_of

_TEXT_KEYS = ("transcript", "text", "punctuated_word", "word")
_LONGEST_WORD_S = 20


class Utterance(Payload):
    speaker: str = under("speaker", "speaker_id", default="")
    channel: str = ""
    text: str = under(*_TEXT_KEYS, default="")
    start: float | None = Field(None, ge=0)
    end: float | None = Field(None, ge=0)
    words: Any = None


class Channel(Payload):
    words: list[Any] | None = under("alternatives.0.words")
    paragraphs: list[dict[str, Any]] | None = under("alternatives.0.paragraphs.paragraphs")
    text: str | None = under("alternatives.0.transcript")
    detected_language: str = ""

    @property
    def speech(self) -> list[Any]:
        """The finest of the forms that were asked for."""
        paragraphs = [p | {"text": text_in(p.get("sentences"))} for p in self.paragraphs or ()]
        return self.words or paragraphs or [{"text": self.text or ""}]


class Deepgram(Payload):
    id: str | None = under("metadata.request_id")
    duration: float | None = under("metadata.duration")
    utterances: list[Any] | None = under("results.utterances")
    channels: list[Channel] = under("results.channels", default=[])


class AssemblyAI(Payload):
    id: str | None = None
    status: str = "completed"
    audio_duration: float | None = None
    language_code: str = ""
    utterances: list[Any] = []
    words: list[Any] = []
    text: str = ""


def recognises(data: dict[str, Any]) -> bool:
    if isinstance(results := data.get("results"), dict):
        return "channels" in results or "utterances" in results
    marks = ("audio_url", "audio_duration", "speaker_labels")
    return ("utterances" in data or "words" in data) and not data.keys().isdisjoint(marks)


def is_utterance(entry: dict[str, Any]) -> bool:
    has_speaker = "speaker" in entry or "speaker_id" in entry or "channel" in entry
    return has_speaker and "role" not in entry and not entry.keys().isdisjoint(_TEXT_KEYS)


def made(entries: Sequence[Any]) -> bool:
    """Whether they are timed utterances, or ones whose speakers are only named or numbered."""
    return any(
        isinstance(entry, dict)
        and is_utterance(entry)
        and ("start" in entry or role_of(str(entry.get("speaker"))) is None)
        for entry in entries
    )


def read(data: dict[str, Any], agent_speaker: str = "") -> Call:
    """When the audio was transcribed is not when the call was, so there is no `started_at`."""
    if "results" in data:
        heard = Deepgram.model_validate(data)
        words = [
            {**word, "channel": number} if isinstance(word, dict) else word
            for number, channel in enumerate(heard.channels)
            for word in channel.speech
        ]
        return transcribe(heard.utterances or words, agent_speaker).finish(
            id=heard.id,
            duration_s=heard.duration,
            language=language_of(*(channel.detected_language for channel in heard.channels)),
            metadata={"source": "deepgram"},
        )
    job = AssemblyAI.model_validate(data)
    if job.status != "completed":
        raise NotACallError(f"not a call: this AssemblyAI transcript is {job.status[:20]}")
    speech = job.utterances or job.words or [{"text": job.text}]
    return transcribe(speech, agent_speaker, per_second=1000).finish(
        id=job.id,
        duration_s=job.audio_duration,
        language=language_of(job.language_code),
        metadata={"source": "assemblyai"},
    )


def transcribe(entries: Sequence[Any], agent_speaker: str = "", per_second: int = 0) -> CallBuilder:
    draft, heard = CallBuilder(records_tools=False), []
    for utterance, entry in draft.items(Utterance, entries):
        heard.append(utterance)
        if not utterance.text:
            is_empty = not entry.keys().isdisjoint(_TEXT_KEYS)
            draft.check_wordless(entry, "unknown", _TEXT_KEYS, may_be_bare=is_empty)
    # On separate channels, each channel's voice is its own speaker 0.
    by_channel = len({utterance.channel for utterance in heard} - {""}) > 1
    if by_channel:
        heard = _in_order(heard)
    unit = per_second or _unit(heard)
    speech = [
        Speech(
            _label("Channel", one.channel) if by_channel else _label("Speaker", one.speaker),
            one.text,
            one.start and one.start / unit,
            one.end and one.end / unit,
            spans_in(one.words, per_second=unit),
        )
        for one in heard
    ]
    add_speech(draft, speech, agent_speaker, joins=True, has_channels=by_channel)
    return draft


def _in_order(heard: list[Utterance]) -> list[Utterance]:
    """By time, keeping a run of words whole where the other channel talks over it."""
    runs: list[list[Utterance]] = []
    for one in heard:
        last = runs[-1][-1] if runs else None
        goes_on = last and last.channel == one.channel and not last.text.endswith((".", "?", "!"))
        if last and goes_on and 0 <= (one.start or 0) - (last.end or 0) < 0.5:
            runs[-1].append(one)
        else:
            runs.append([one])
    return [one for run in sorted(runs, key=lambda run: run[0].start or 0) for one in run]


def _label(kind: str, name: str) -> str:
    return f"{kind} {name}" if name.isdecimal() or len(name) == 1 else name


def _unit(heard: list[Utterance]) -> int:
    """Milliseconds, if in seconds the words would be too slow to be speech."""
    spent = sum(one.end - one.start for one in heard if one.end and one.start is not None)
    return 1000 if spent > _LONGEST_WORD_S * sum(len(one.text.split()) for one in heard) else 1
