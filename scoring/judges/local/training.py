"""Fits the heads on the constructed sentences: `python -m scoring.judges.local.training`.

The result is committed, so that one judge version behaves alike on every machine.
"""

import zlib
from collections.abc import Callable, Sequence

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.sparse import csr_matrix
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import MultiLabelBinarizer, label_binarize, normalize

from scoring.call import Speaker
from scoring.fingerprint import fingerprint
from scoring.judges.local.heads import (
    BUCKETS,
    SENTENCES,
    Vectors,
    features,
    head_file,
    nearness,
    plain,
    unit,
)
from scoring.judges.local.model import SENTENCE_MODEL, sentence_model

LANDMARKS = 5_000
WORD_SHARE = 0.35
SMOOTHING = 0.2
JITTER = 0.01

_URGENT = ("emergency", "person")


def labelled(speaker: Speaker) -> list[tuple[str, str]]:
    """Each sentence with its label. One that is also a plea or a danger counts as that alone."""
    pairs = {
        (line, path.stem)
        for path in (SENTENCES / speaker).glob("*.txt")
        for line in path.read_text(encoding="utf-8").splitlines()
        if line and not line.startswith("#")
    }
    urgent = {text for text, label in pairs if label in _URGENT}
    return sorted(pair for pair in pairs if pair[0] not in urgent or pair[1] in _URGENT)


def train(speaker: Speaker, encode: Callable[[Sequence[str]], Vectors]) -> None:
    pairs = labelled(speaker)
    texts, labels = [_as_heard(text) for text, _ in pairs], [label for _, label in pairs]
    vectors, words = encode(texts), _word_matrix(texts)
    centre, scale = vectors.mean(axis=0), vectors.std(axis=0)
    standard = unit((vectors - centre) / scale)

    # The landmarks are kept in 8 bits, so the fit is made on them as they will be read back.
    chosen = np.random.default_rng(0).choice(standard, LANDMARKS, replace=False)
    rounded = np.rint(chosen * 127 / np.abs(chosen).max(axis=1, keepdims=True)).astype(np.int8)
    landmarks = unit(rounded.astype(np.float32))
    # The Nyström approximation, by Cholesky: scikit-learn's takes an SVD, and minutes.
    root = cholesky(
        nearness(landmarks @ landmarks.T) + JITTER * np.eye(LANDMARKS, dtype=np.float32)
    )
    mapped = solve_triangular(root, nearness(landmarks @ standard.T), trans="T").T
    glance = LogisticRegression(C=20, max_iter=400).fit(words, labels)
    kernel = mapped @ mapped.T + WORD_SHARE * (words @ words.T).toarray()
    targets = label_binarize(labels, classes=glance.classes_).astype(np.float32)
    duals = KernelRidge(alpha=SMOOTHING, kernel="precomputed").fit(kernel, targets).dual_coef_
    np.savez_compressed(
        head_file(speaker),
        labels=glance.classes_,
        fingerprint=fingerprint(pairs),
        centre=centre,
        scale=scale,
        landmarks=rounded,
        by_landmarks=solve_triangular(root, mapped.T @ duals).astype(np.float16),
        by_words=(WORD_SHARE * words.T @ duals).astype(np.float16),
        glance_by_words=glance.coef_.T.astype(np.float16),
        glance_bias=glance.intercept_,
    )


def _as_heard(text: str) -> str:
    """One question in four loses its mark, as it would to some recognisers."""
    return plain(text if zlib.crc32(text.encode()) % 4 else text.removesuffix("?"))


def _word_matrix(texts: Sequence[str]) -> csr_matrix:
    present = MultiLabelBinarizer(classes=range(BUCKETS), sparse_output=True)
    matrix: csr_matrix = normalize(present.fit_transform(map(features, texts)).astype(np.float32))
    return matrix


if __name__ == "__main__":
    SENTENCE_MODEL.fetch()
    model = sentence_model()
    assert model
    train("caller", model.encode)
    train("agent", model.encode)
