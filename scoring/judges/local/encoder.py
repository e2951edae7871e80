"""The pretrained sentence model, run on CTranslate2 so that it needs no PyTorch."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from ctranslate2 import specs
from numpy.typing import NDArray
from safetensors import safe_open
from sentencepiece import SentencePieceProcessor

from scoring.judges.local.heads import Vectors

PIECES = "sentencepiece.bpe.model"
MAX_TOKENS = 96
BATCH_TOKENS = 512
MOST_PADDING = 2
"""A batch is as wide as its longest sentence, so sentences of unlike lengths go apart."""

_START, _END, _UNKNOWN = 0, 2, 3
_ROWS_AT_ONCE = 10_000


class Encoder:
    def __init__(self, folder: Path) -> None:
        self._pieces = SentencePieceProcessor(model_file=str(folder / PIECES))
        self._model = ctranslate2.Encoder(str(folder), compute_type="int8", intra_threads=1)

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One vector of length 1 for each text."""
        # The model's ids are one above SentencePiece's, apart from that of an unknown piece.
        tokens = [
            [_START, *(piece + 1 if piece else _UNKNOWN for piece in pieces[:MAX_TOKENS]), _END]
            for pieces in map(self._pieces.encode, texts)
        ]
        vectors: dict[int, Vectors] = {}
        for batch in _batches(tokens):
            output = self._model.forward_batch([tokens[at] for at in batch])
            for at, states in zip(batch, np.asarray(output.last_hidden_state), strict=True):
                mean = states[: len(tokens[at])].mean(axis=0)
                vectors[at] = mean / np.linalg.norm(mean)
        return np.array([vectors[at] for at in range(len(texts))], dtype=np.float32)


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


def convert(source: Path, target: Path, layers: int) -> None:
    """Turn the published BERT weights into an 8-bit model, a quarter of their size."""
    config = json.loads((source / "config.json").read_text(encoding="utf-8"))
    weights = _Weights(source / "model.safetensors")
    encoder = specs.TransformerEncoderSpec(
        layers,
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    words = encoder.embeddings[0]
    words.weight, words.weight_scale = weights.in_8_bits("embeddings.word_embeddings.weight")
    # Every token is of the first type, so that type's vector is folded into the positions.
    encoder.position_encodings.encodings = (
        weights["embeddings.position_embeddings.weight"]
        + weights["embeddings.token_type_embeddings.weight"][0]
    )
    weights.set_norm(encoder.layernorm_embedding, "embeddings.LayerNorm")
    for number, layer in enumerate(encoder.layer):
        at, attention = f"encoder.layer.{number}", layer.self_attention
        parts = (f"{at}.attention.self.{part}" for part in ("query", "key", "value"))
        weights.set_linear(attention.linear[0], *parts)
        weights.set_linear(attention.linear[1], f"{at}.attention.output.dense")
        weights.set_norm(attention.layer_norm, f"{at}.attention.output.LayerNorm")
        weights.set_linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        weights.set_linear(layer.ffn.linear_1, f"{at}.output.dense")
        weights.set_norm(layer.ffn.layer_norm, f"{at}.output.LayerNorm")

    model = specs.TransformerEncoderModelSpec(encoder)
    model.config.layer_norm_epsilon = config["layer_norm_eps"]
    model.register_vocabulary([str(number) for number in range(len(words.weight))])
    model.validate()
    model.optimize()
    model.save(str(target))
    shutil.copyfile(source / PIECES, target / PIECES)


class _Weights:
    """Opens the file for each read: held open, all 470 MB of it would come to stay in memory."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def __getitem__(self, name: str) -> Any:
        with safe_open(self._path, "numpy") as file:
            return file.get_tensor(name)

    def in_8_bits(self, *names: str) -> tuple[NDArray[np.int8], Vectors]:
        """These matrices one under another, and what each row was multiplied by."""
        blocks, scales = [], []
        for name in names:
            with safe_open(self._path, "numpy") as file:
                height = file.get_slice(name).get_shape()[0]
            for start in range(0, height, _ROWS_AT_ONCE):
                with safe_open(self._path, "numpy") as file:
                    rows = file.get_slice(name)[start : min(start + _ROWS_AT_ONCE, height)]
                scales.append(127 / np.abs(rows).max(axis=1).clip(min=1e-9))
                blocks.append(np.rint(rows * scales[-1][:, None]).astype(np.int8))
        return np.concatenate(blocks), np.concatenate(scales)

    def set_linear(self, layer: Any, *names: str) -> None:
        layer.weight, layer.weight_scale = self.in_8_bits(*(f"{name}.weight" for name in names))
        layer.bias = np.concatenate([self[f"{name}.bias"] for name in names])

    def set_norm(self, layer: Any, name: str) -> None:
        layer.gamma, layer.beta = self[f"{name}.weight"], self[f"{name}.bias"]
