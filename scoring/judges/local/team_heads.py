"""The heads refitted on a team's own sentences: a second kernel ridge on what the first gets wrong.

Far from every sentence of the team's it adds nothing, so the shipped heads hold there. The fit
takes a moment, so only the sentences are stored, and an erased call leaves nothing behind.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from scoring.judges.lessons import Lessons, Topic
from scoring.judges.local.heads import BUCKETS, Vectors, features, load_head, nearness, plain
from scoring.judges.local.model import SentenceModel

WORD_SHARE = 0.15
SMOOTHING = {"shows": 0.6, "rejected": 0.1, "unremarked": 2.4}
"""A person's "no" must hold. The many sentences that nobody remarked on each count for little."""


class TeamHead:
    def __init__(self, topic: Topic, model: SentenceModel) -> None:
        self.topic, self._head = topic, load_head(topic.speaker)
        texts = [plain(each.text) for each in topic.specimens]
        vectors = model.encode(texts)
        self._known = self._head.standard(vectors)
        shipped = np.zeros(len(texts), dtype=np.float32)
        if places := [self._head.labels.index(label) for label in topic.labels]:
            shipped = self._head.chances(texts, vectors)[:, places].sum(axis=1).clip(0, 1)
        buckets, words = _word_matrix(texts)
        kernel = nearness(self._known @ self._known.T) + WORD_SHARE * words @ words.T
        inverse = np.linalg.inv(kernel + np.diag([SMOOTHING[s.kind] for s in topic.specimens]))
        wanted = topic.reach * np.array([each.kind == "shows" for each in topic.specimens])
        self._duals = inverse @ (wanted - shipped)
        self._by_words = np.zeros(BUCKETS)
        self._by_words[buckets] = WORD_SHARE * words.T @ self._duals
        self.left_out: list[float] = (wanted - self._duals / inverse.diagonal()).tolist()
        """The chance of each specimen, had it been left out of the fit."""

    def lifts(self, texts: Sequence[str], vectors: Vectors) -> list[float]:
        """What to add to the shipped head's chance, for each plain text."""
        near = nearness(np.einsum("td,ld->tl", self._head.standard(vectors), self._known))
        words = [self._by_words[found].sum() / len(found) ** 0.5 for found in map(features, texts)]
        lifts: list[float] = (np.einsum("tl,l->t", near, self._duals) + words).tolist()
        return lifts


@lru_cache(maxsize=8)
def team_heads(lessons: Lessons, model: SentenceModel) -> tuple[TeamHead, ...]:
    return tuple(TeamHead(topic, model) for topic in lessons.topics)


def _word_matrix(texts: Sequence[str]) -> tuple[list[int], Vectors]:
    """The buckets that occur, and a row of length 1 over them for each text."""
    found = [features(text) for text in texts]
    buckets = sorted(set().union(*found))
    matrix = np.zeros((len(texts), len(buckets)), dtype=np.float32)
    for row, own in zip(matrix, found, strict=True):
        row[np.searchsorted(buckets, own)] = len(own) ** -0.5
    return buckets, matrix
