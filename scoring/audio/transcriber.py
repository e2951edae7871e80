"""What turns half a minute of speech into timed words."""

import re
from typing import NamedTuple, Protocol

from scoring.audio.sound import Samples

WINDOW_S = 30
UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]")
"""Thai, Lao, Japanese and Chinese, which have no spaces between words."""


class Word(NamedTuple):
    text: str
    """With its punctuation, and with the space before it if its language has one."""
    start: float
    end: float


class Heard(NamedTuple):
    words: list[Word]
    language: str


class Transcriber(Protocol):
    def hear(self, samples: Samples, language: str) -> Heard:
        """At most `WINDOW_S` of one channel. `language` is the call's so far, or empty."""
