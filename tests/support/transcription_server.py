"""A short spoken call, and a stand-in on loopback for a service that transcribes it."""

from itertools import cycle
from pathlib import Path

import pytest

from tests.support.vendor_server import VendorServer

BOOKING = Path(__file__).parent.parent / "fixtures/speech/booking.flac"
"""Synthesised by Piper's public-domain voices john (the agent, on the left) and ljspeech."""
SAID = [
    ("agent", "Thank you for calling. How can I help you?"),
    ("caller", "I would like to book an appointment for tomorrow morning."),
    ("agent", "We have one at nine in the morning."),
    ("caller", "No, that is too early for me."),
]
TIMES = [(0.5, 2.95), (3.75, 6.24), (7.44, 9.38), (8.38, 10.92)]


class TranscriptionServer(VendorServer):
    prefix = "/v1"
    credentials = ("authorization", "Bearer test-key")

    def hears(self, *texts):
        """The four turns of `BOOKING`. It is sent a side at a time, the caller's first."""
        replies = cycle([_reply(texts[1::2]), _reply(texts[::2])])
        self.route("POST", "/audio/transcriptions", lambda request: next(replies))


def _reply(texts):
    words = [
        {"word": word.strip(".,?"), "start": at, "end": at + 0.1}
        for start, text in zip((0.3, 3.9), texts, strict=True)
        for number, word in enumerate(text.split())
        for at in [start + number / 10]
    ]
    return {"text": " ".join(texts), "words": words}


@pytest.fixture
def transcription(monkeypatch):
    with TranscriptionServer() as server:
        server.hears(*(text for _, text in SAID))
        monkeypatch.setenv("CALLQA_TRANSCRIPTION_URL", f"{server.url}/v1")
        monkeypatch.setenv("CALLQA_TRANSCRIPTION_KEY", "test-key")
        yield server
