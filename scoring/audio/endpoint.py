"""A transcription service that speaks OpenAI's API."""

import wave
from difflib import SequenceMatcher
from io import BytesIO

from pydantic import BaseModel, Field

from scoring.audio.sound import RATE, Samples
from scoring.audio.transcriber import UNSPACED, Heard, Word
from scoring.speech.words import folded
from scoring.vendors.client import VendorClient, VendorError

TIMEOUT_S = 120


class _Timed(BaseModel):
    word: str
    start: float = Field(allow_inf_nan=False)
    end: float = Field(allow_inf_nan=False)


class _Reply(BaseModel):
    text: str
    words: list[_Timed] | None = None


class Endpoint(VendorClient):
    name = "The transcription service"

    def __init__(self, url: str, key: str, model: str) -> None:
        super().__init__(url, {"Authorization": f"Bearer {key}"} if key else {}, TIMEOUT_S)
        self._model = model

    def hear(self, samples: Samples, language: str) -> Heard:
        reply = self.fetch(
            _Reply,
            "POST",
            "audio/transcriptions",
            data={
                "model": self._model,
                "response_format": "verbose_json",
                "timestamp_granularities[]": "word",
            },
            files={"file": ("speech.wav", _wav(samples), "audio/wav")},
        )
        if reply.text.strip() and not reply.words:
            raise VendorError(
                f"{self.name} gave no times for its words. Use a model that does, like whisper-1."
            )
        return Heard(_punctuated(reply.text.split(), reply.words or []), language)


def _wav(samples: Samples) -> bytes:
    with wave.open(file := BytesIO(), "wb") as writer:
        writer.setparams((1, 2, RATE, len(samples), "NONE", ""))
        writer.writeframes((samples * (2**15 - 1)).astype("<i2").tobytes())
    return file.getvalue()


def _punctuated(written: list[str], timed: list[_Timed]) -> list[Word]:
    """OpenAI's timed words are bare: "$4.50" is "4" and "50". Only the text is as it was meant."""

    matcher = SequenceMatcher(None, list(map(folded, written)), [folded(one.word) for one in timed])
    words = []
    for tag, first, last, start, end in matcher.get_opcodes():
        texts, times = written[first:last], timed[start:end]
        if tag == "equal":
            words += [Word(f" {t}", at.start, at.end) for t, at in zip(texts, times, strict=True)]
        elif UNSPACED.search("".join(texts)):
            words += [Word(at.word.strip(), at.start, at.end) for at in times]
        elif texts:
            times = times or [timed[max(start - 1, 0)]]
            words.append(Word(f" {' '.join(texts)}", times[0].start, times[-1].end))
    return words
