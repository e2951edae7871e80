"""The heads: small classifiers that say what a sentence does, from its vector and its words.

`python -m scoring.judges.local.training` fits them. Running them needs only NumPy.
"""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from scoring.call import Speaker
from scoring.judges.local.model import REMEMBERED_SENTENCES
from scoring.speech.words import words_of

Vectors = NDArray[np.float32]

SENTENCES = Path(__file__).with_name("sentences")
BUCKETS = 2**14
STEM_LENGTH = 5
NARROWNESS = 2.5
"""Of the kernel. Far from every sentence that a head knows, its chances fall towards nothing."""

_PUNCTUATION = re.compile(r"[^\w\s'$€£%:.,]|[:.,](?!\d)")


def plain(text: str) -> str:
    """Without case and punctuation, which speech recognition may or may not supply."""
    words = _PUNCTUATION.sub(" ", text.lower().replace("’", "'")).split()
    return " ".join(words) + "?" * text.rstrip('"”) ').endswith("?")


def features(text: str) -> list[int]:
    """Words and pairs of words, hashed. They carry the tense and negation that a vector blurs."""
    words = ["^", *words_of(text), "?" if text.endswith("?") else "."]
    stems = (f"~{word[:STEM_LENGTH]}" for word in words if len(word) > STEM_LENGTH)
    parts = (*words[1:], *map(" ".join, pairwise(words)), *stems)
    return sorted({zlib.crc32(part.encode()) % BUCKETS for part in parts})


@dataclass(frozen=True)
class Head:
    labels: tuple[str, ...]
    fingerprint: str
    """Of the sentences that it was fitted on."""
    centre: Vectors
    scale: Vectors
    landmarks: Vectors
    by_landmarks: Vectors
    by_words: Vectors
    glance_by_words: Vectors
    glance_bias: Vectors
    _known: dict[str, Vectors] = field(default_factory=dict, init=False)

    def standard(self, vectors: Vectors) -> Vectors:
        """Of length 1, once what all sentences share is taken out."""
        return unit((vectors - self.centre) / self.scale)

    def glance(self, text: str) -> Vectors:
        """A rough chance of each label from the words alone, at a hundredth of the cost."""
        scores = _by_words(text, self.glance_by_words) + self.glance_bias
        odds = np.exp(scores - scores.max())
        chances: Vectors = odds / odds.sum()
        return chances

    def chances(self, texts: Sequence[str], vectors: Vectors) -> Vectors:
        """For each text, the chance of each label. Being a regression, it may pass 0 or 1."""
        # An agent says the same things call after call, and each meets thousands of landmarks.
        found = {text: row for text in texts if (row := self._known.get(text)) is not None}
        if places := [at for at, text in enumerate(texts) if text not in found]:
            new = [texts[at] for at in places]
            found.update(zip(new, self._work_out(new, vectors[places]), strict=True))
            if len(self._known) > REMEMBERED_SENTENCES:
                self._known.clear()
            self._known.update(found)
        return np.array([found[text] for text in texts])

    def _work_out(self, texts: Sequence[str], vectors: Vectors) -> Vectors:
        words = np.array([_by_words(text, self.by_words) for text in texts])
        # Not `@`: on products this small, the BLAS threads spend far longer waiting than working.
        near = nearness(np.einsum("td,ld->tl", self.standard(vectors), self.landmarks))
        chances: Vectors = np.einsum("tl,lc->tc", near, self.by_landmarks) + words
        return chances


def nearness(cosines: Vectors) -> Vectors:
    kernel: Vectors = np.exp(NARROWNESS * (cosines - 1))
    return kernel


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return scaled


def _by_words(text: str, weights: Vectors) -> Vectors:
    found = features(text)
    scores: Vectors = weights[found].sum(axis=0) / len(found) ** 0.5
    return scores


def head_file(speaker: Speaker) -> Path:
    return SENTENCES / f"{speaker}.npz"


@cache
def load_head(speaker: Speaker) -> Head:
    with np.load(head_file(speaker)) as saved:
        arrays = dict(saved)
    labels, fingerprint = tuple(map(str, arrays.pop("labels"))), str(arrays.pop("fingerprint"))
    weights = {name: array.astype(np.float32) for name, array in arrays.items()}
    return Head(labels, fingerprint, **weights | {"landmarks": unit(weights["landmarks"])})
