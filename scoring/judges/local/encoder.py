"""The pretrained sentence model, run on CTranslate2 so that it needs no PyTorch."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import ctranslate2
import numpy as np
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

PIECES = "sentencepiece.bpe.model"
MAX_TOKENS = 96
BATCH_TOKENS = 512
MOST_PADDING = 2
"""A batch is as wide as its longest sentence, so sentences of unlike lengths go apart."""

_START, _END, _UNKNOWN = 0, 2, 3


class Encoder:
    def __init__(self, folder: Path) -> None:
        self._pieces = _pieces((folder / PIECES).read_bytes())
        self._model = ctranslate2.Encoder(str(folder), compute_type="int8", intra_threads=1)

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One vector of length 1 for each text."""
        # The model's ids are one above SentencePiece's, apart from that of an unknown piece.
        tokens = [
            [_START, *(piece + 1 if piece else _UNKNOWN for piece in pieces[:MAX_TOKENS]), _END]
            for pieces in map(self._pieces.encode, texts)
        ]
        vectors: dict[int, NDArray[np.float32]] = {}
        for batch in _batches(tokens):
            output = self._model.forward_batch([tokens[at] for at in batch])
            for at, states in zip(batch, np.asarray(output.last_hidden_state), strict=True):
                mean = states[: len(tokens[at])].mean(axis=0)
                vectors[at] = mean / np.linalg.norm(mean)
        return np.array([vectors[at] for at in range(len(texts))], dtype=np.float32)


@lru_cache(maxsize=1)
def _pieces(vocabulary: bytes) -> SentencePieceProcessor:
    """It takes 50 MB, and the models of eight and of twelve layers have the same one."""
    return SentencePieceProcessor(model_proto=vocabulary)


def _batches(tokens: list[list[int]]) -> list[list[int]]:
    batches: list[list[int]] = []
    for at in sorted(range(len(tokens)), key=lambda at: len(tokens[at])):
        last, width = batches[-1] if batches else [], len(tokens[at])
        if (
            last
            and width <= MOST_PADDING * len(tokens[last[0]])
            and width * len(last) < BATCH_TOKENS
        ):
            last.append(at)
        else:
            batches.append([at])
    return batches
