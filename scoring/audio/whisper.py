"""Whisper, run on this machine."""

import os
import re
from pathlib import Path
from typing import Any

import numpy as np

from scoring.audio.sound import RATE, Samples
from scoring.audio.spectrum import HOP, mel_power
from scoring.audio.transcriber import UNSPACED, WINDOW_S, Heard, Word
from scoring.pretrained_model import Pretrained

MAX_THREADS = 4
MAX_TOKENS = 440
TOKENS_A_SECOND = 14
"""More than anyone says, even in a script that takes several tokens a letter."""
SURE_OF_LANGUAGE = 0.85
NO_SPEECH, UNLIKELY_WORDS = 0.6, -1.0
"""OpenAI's own limits: when both are passed, the words are made up."""

_ALIGNED_EVERY_S = 0.02


class Whisper:
    def __init__(self, folder: Path) -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        threads = 0 if "OMP_NUM_THREADS" in os.environ else min(os.cpu_count() or 1, MAX_THREADS)
        self._storage = ctranslate2.StorageView
        self._model = ctranslate2.models.Whisper(
            str(folder), compute_type="int8", intra_threads=threads
        )
        self._tokenizer: Any = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()

    def hear(self, samples: Samples, language: str) -> Heard:
        encoded = self._model.encode(self._storage.from_array(self._features(samples)))
        marks = ["<|startoftranscript|>"]
        if self._model.is_multilingual:
            likeliest, chance = self._model.detect_language(encoded)[0][0]
            # A few short answers can sound like any language.
            if chance > SURE_OF_LANGUAGE or not language:
                language = likeliest.strip("<|>")
            marks += [f"<|{language}|>", "<|transcribe|>"]
        start = [self._tokenizer.token_to_id(mark) for mark in marks]
        tokens = self._tokens(encoded, start, len(samples) / RATE)
        if not tokens:
            return Heard([], language)
        path = self._model.align(encoded, start, [tokens], len(samples) // HOP)[0].alignments
        first_frames = dict(reversed(path))
        times = [
            first_frames.get(n, path[-1][1]) * _ALIGNED_EVERY_S for n in range(len(tokens) + 1)
        ]
        return Heard(self._words(tokens, times), language)

    def _features(self, samples: Samples) -> Samples:
        padded = np.pad(samples, (0, WINDOW_S * RATE - len(samples)))
        power = np.log10(mel_power(padded, self._model.n_mels).clip(min=1e-10))
        scaled = (power.clip(min=power.max() - 8) + 4) / 4
        return np.ascontiguousarray(scaled.T[None], np.float32)

    def _tokens(self, encoded: Any, start: list[int], seconds: float) -> list[int]:
        limit = min(10 + int(seconds * TOKENS_A_SECOND), MAX_TOKENS // 2)
        # A decoder that reaches the limit is going round in circles, so repeats are then banned.
        for no_repeats_of in (0, 4):
            (result,) = self._model.generate(
                encoded,
                [[*start, self._tokenizer.token_to_id("<|notimestamps|>")]],
                beam_size=1,
                max_length=2 * limit,  # CTranslate2 halves it, as OpenAI's decoder does.
                no_repeat_ngram_size=no_repeats_of,
                return_scores=True,
                return_no_speech_prob=True,
            )
            if len(result.sequences_ids[0]) < limit:
                break
        if result.no_speech_prob > NO_SPEECH and result.scores[0] < UNLIKELY_WORDS:
            return []
        end = self._tokenizer.token_to_id("<|endoftext|>")
        return [token for token in result.sequences_ids[0] if token < end]

    def _words(self, tokens: list[int], times: list[float]) -> list[Word]:
        words: list[Word] = []
        first = 0
        for last in range(1, len(tokens) + 1):
            text = self._tokenizer.decode(tokens[first:last])
            if text.endswith("\ufffd"):  # The rest of this letter is in the next token.
                continue
            if not words or text.startswith(" ") or UNSPACED.match(text):
                words.append(Word(text, times[first], times[last]))
            else:
                # Punctuation is aligned with the pause after a word, which is no part of it.
                end = times[last] if re.search(r"\w", text) else words[-1].end
                words[-1] = Word(words[-1].text + text, words[-1].start, end)
            first = last
        return words


def _convert(source: Path, target: Path) -> None:
    from scoring.audio.whisper_weights import convert

    convert(source, target)


MODELS = {
    size: Pretrained(
        name="speech model",
        repository=f"openai/whisper-{size}",
        revision=revision,
        files=("config.json", "generation_config.json", "model.safetensors", "tokenizer.json"),
        megabytes=megabytes,
        #: CALLQA_SPEECH_MODEL: A folder with an `openai/whisper-*` model, in place of fetching one.
        variable="CALLQA_SPEECH_MODEL",
        convert=_convert,
        read=Whisper,
    )
    for size, megabytes, revision in (
        ("tiny", 150, "169d4a4341b33bc18d8881c4b69c2e104e1cc0af"),
        ("base", 290, "e37978b90ca9030d5170a5c07aadb050351a65bb"),
        ("small", 970, "973afd24965f72e36ca33b3055d56a652f456b4d"),
    )
}
