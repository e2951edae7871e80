"""Turning a published Whisper model into an 8-bit one for CTranslate2, without PyTorch."""

import json
import shutil
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs

from scoring.bert import Weights


def convert(source: Path, target: Path) -> None:
    config, generation, tokenizer = (
        json.loads((source / f"{name}.json").read_text(encoding="utf-8"))
        for name in ("config", "generation_config", "tokenizer")
    )
    layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
    model = specs.WhisperSpec(
        config["encoder_layers"], config["encoder_attention_heads"], layers, heads
    )
    encoder, decoder = (
        _Weights(source / "model.safetensors", f"model.{half}.") for half in ("encoder", "decoder")
    )
    encoder.set_stack(model.encoder)
    for name in ("conv1", "conv2"):
        layer = getattr(model.encoder, name)
        layer.weight, layer.bias = encoder[f"{name}.weight"], encoder[f"{name}.bias"]
    decoder.set_stack(model.decoder)
    # The output layer is tied to the embeddings, so it is not in the file.
    table = decoder.in_8_bits("embed_tokens.weight")
    for layer in (model.decoder.embeddings, model.decoder.projection):
        layer.weight, layer.weight_scale = table

    # CTranslate2 finds the special tokens by name, and the timestamps by their place at the end.
    ids = tokenizer["model"]["vocab"] | {
        token["content"]: token["id"] for token in tokenizer["added_tokens"]
    }
    tokens = sorted(ids, key=ids.get)
    tokens += [f"<|{step / 50:.2f}|>" for step in range(config["vocab_size"] - len(tokens))]
    model.register_vocabulary(tokens)
    model.config.suppress_ids = generation["suppress_tokens"]
    model.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    model.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    model.config.alignment_heads = generation.get("alignment_heads") or list(
        product(range(layers // 2, layers), range(heads))
    )
    model.validate()
    model.optimize()
    model.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")


class _Weights(Weights):
    def __getitem__(self, name: str) -> Any:
        if name.endswith("k_proj.bias"):  # Whisper's keys have none.
            return np.zeros_like(self[name.replace("k_proj", "q_proj")])
        return super().__getitem__(name).astype(np.float32)

    def set_stack(self, stack: Any) -> None:
        stack.position_encodings.encodings = self["embed_positions.weight"]
        self.set_norm(stack.layer_norm, "layer_norm")
        for number, layer in enumerate(stack.layer):
            at = f"layers.{number}"
            self._set_attention(layer.self_attention, f"{at}.self_attn", "q k v", "out")
            if hasattr(layer, "attention"):
                self._set_attention(layer.attention, f"{at}.encoder_attn", "q", "k v", "out")
            self.set_linear(layer.ffn.linear_0, f"{at}.fc1")
            self.set_linear(layer.ffn.linear_1, f"{at}.fc2")
            self.set_norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")

    def _set_attention(self, attention: Any, name: str, *fused: str) -> None:
        for layer, parts in zip(attention.linear, fused, strict=True):
            self.set_linear(layer, *(f"{name}.{part}_proj" for part in parts.split()))
        self.set_norm(attention.layer_norm, f"{name}_layer_norm")
