"""What a caller rang for, and the topic that it belongs to.

A request joins the topic whose requests it is most like on average, or else starts one. Nothing is
refitted, so a topic keeps its number as calls arrive.
"""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from scoring.judges.local.heads import Vectors
from scoring.meaning.model import encode
from scoring.meaning.passages import Passage

SAME_TOPIC = 0.45
OPENING_PASSAGES = 6
LIKE_SMALL_TALK = 0.7
SMALL_TALK = (
    *("Hello, good morning.", "How are you?", "Thank you very much.", "Sorry, can you hear me?"),
    *("Hi, this is.", "My name is.", "It's speaking.", "I'm calling from.", "My number is."),
    *("Yes, that's right.", "Sure, it's.", "No, that's all."),
    *("Can you help me?", "I hope you can help me.", "I have a quick question."),
)
PARTICULARS = re.compile(r"\s*[\w.-]{0,64}[\d@][\w.@-]*\b|\s(?!I\b)[A-ZÀ-Þ][a-zß-ÿ]+")
"""Numbers, addresses, and names after a sentence's first word."""


def request_among(said: Sequence[Passage]) -> int | None:
    """The place of the first of the caller's passages that is more than small talk."""
    for place, passage in enumerate(said[:OPENING_PASSAGES]):
        # A name would outweigh the rest of an introduction.
        vectors = encode([PARTICULARS.sub("", passage.text), *SMALL_TALK])
        if (vectors[1:] @ vectors[0]).max() < LIKE_SMALL_TALK:
            return place
    return None


class Topics:
    def __init__(self, requests: Iterable[tuple[int, Vectors]] = ()) -> None:
        """From the requests already placed, each after its topic."""
        self._sums: dict[int, Vectors] = {}
        self._sizes: dict[int, int] = {}
        for topic, vector in requests:
            self._add(topic, vector)

    def place(self, request: Vectors, *, new: int) -> tuple[int, float]:
        """Its topic, which is `new` if none is near, and how typical of that it is."""
        topic, likeness = new, SAME_TOPIC
        if self._sums:
            means = np.array(list(self._sums.values())) @ request / list(self._sizes.values())
            if means.max() >= SAME_TOPIC:
                topic, likeness = list(self._sums)[means.argmax()], float(means.max())
        self._add(topic, request)
        return topic, likeness

    def _add(self, topic: int, vector: Vectors) -> None:
        self._sums[topic] = self._sums.get(topic, 0) + vector
        self._sizes[topic] = self._sizes.get(topic, 0) + 1
