"""The sentences of a call that are searched by meaning, and their vectors as they are stored."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from scoring.call import Speaker
from scoring.judges.local.heads import Vectors, unit
from scoring.transcript import sentences_in

NEAR = 0.5
SHORTEST_BYTES = 12
"""Less is "Yes, please". In bytes, since a few characters of Chinese say much."""
MOST_PASSAGES = 100
"""Of each speaker."""

_RECORD = np.dtype([("turn", "<u2"), ("place", "<u4"), ("vector", "i1", 384)])
_ASKED_OF = re.compile(
    r"(?:the |an? )?(?:(?P<agent>agents?)|(?P<caller>callers?|customers?|patients?|people)|calls?)"
    r"(?: (?:who|that|where|with|about))? (?=\w)",
    re.IGNORECASE,
)


class Passage(NamedTuple):
    turn: int
    place: int
    """Among its turn's sentences."""
    text: str


class Match(NamedTuple):
    likeness: float
    turn: int
    place: int


def passages(turns: Iterable[tuple[int, str]]) -> list[Passage]:
    """From one speaker's turns, each with its number."""
    found = (
        Passage(number, place, sentence)
        for number, text in turns
        for place, sentence in enumerate(sentences_in(text))
        if len(sentence.encode()) >= SHORTEST_BYTES
    )
    return list(islice(found, MOST_PASSAGES))


def subject_of(question: str) -> tuple[Speaker | None, str]:
    """In "callers who wanted a refund", the first words say whose sentences to search."""
    if not (found := _ASKED_OF.match(question)):
        return None, question
    speaker: Speaker | None = "agent" if found["agent"] else "caller" if found["caller"] else None
    return speaker, question[found.end() :]


def pack(said: Sequence[Passage], vectors: Vectors) -> bytes:
    """A byte for each dimension is a quarter of the size, and ranks the same."""
    records = np.zeros(len(said), _RECORD)
    if said:
        records["turn"] = [passage.turn for passage in said]
        records["place"] = [passage.place for passage in said]
        records["vector"] = np.round(vectors * 127 / np.abs(vectors).max(axis=1, keepdims=True))
    return records.tobytes()


def unpack(packed: bytes) -> Vectors:
    return unit(np.frombuffer(packed, _RECORD)["vector"].astype(np.float32))


def best_match(packed: bytes, sought: Vectors) -> Match | None:
    if not packed:
        return None
    likeness = unpack(packed) @ sought
    best = np.frombuffer(packed, _RECORD)[likeness.argmax()]
    return Match(float(likeness.max()), int(best["turn"]), int(best["place"]))
