"""The pretrained model that finds people's names: fetched once, and run here on CTranslate2."""

import logging
import os
import re
import shutil
import threading
from functools import lru_cache
from pathlib import Path

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

from scoring.fingerprint import fingerprint

logger = logging.getLogger(__name__)

REPOSITORY = "dslim/bert-base-NER"
REVISION = "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc"
FILES = ("config.json", "model.safetensors", "vocab.txt")
LONGEST_TEXT = 400
"""Characters. However they are split into tokens, that is under the model's 512."""
PERSON = (3, 4)
"""The model's labels for the first word of a person's name, and for a further one."""
LIKELY = 0.5

_WORD = re.compile(r"[^\W\d_]+|\d+|\S")


class CannotMaskError(Exception):
    """Names cannot be found, so nothing may be sent. The message says what to do."""


class NameModel:
    def __init__(self, folder: Path) -> None:
        import ctranslate2
        from tokenizers import Tokenizer
        from tokenizers.models import WordPiece

        pieces = (folder / "vocab.txt").read_text(encoding="utf-8").removesuffix("\n").split("\n")
        self._ids = {piece: number for number, piece in enumerate(pieces)}
        self._pieces = Tokenizer(WordPiece(self._ids, unk_token="[UNK]")).compile()
        self._encoder = ctranslate2.Encoder(str(folder), compute_type="int8", intra_threads=1)
        self._head = dict(np.load(folder / "head.npz"))
        self.names_in = lru_cache(maxsize=5000)(self._names_in)

    def is_everyday(self, word: str) -> bool:
        """Whether it is also written without a capital, as `will` and `mark` are."""
        return word.lower() in self._ids

    def _names_in(self, text: str) -> tuple[tuple[int, int], ...]:
        """Where each word of a person's name is, in a text of at most `LONGEST_TEXT`."""
        words = list(_WORD.finditer(text))
        tokens, firsts = [self._ids["[CLS]"]], []
        lacks_capitals = is_uncased(text)
        for word in words:
            firsts.append(len(tokens))
            spelt = self._recased(word[0]) if lacks_capitals else word[0]
            tokens += self._pieces.encode(spelt).ids
        output = self._encoder.forward_batch([[*tokens, self._ids["[SEP]"]]])
        states = np.asarray(output.last_hidden_state)[0, firsts]
        odds = np.exp(states @ self._head["weight"].T + self._head["bias"])
        chances = odds[:, PERSON].sum(axis=1) / odds.sum(axis=1)
        return tuple(
            word.span()
            for word, chance in zip(words, chances, strict=True)
            if chance > LIKELY and word[0].isalpha()
        )

    def _recased(self, word: str) -> str:
        """The model leans on capitals, so it is given some."""
        return word.lower() if self.is_everyday(word) else word.title()


def is_uncased(text: str) -> bool:
    """As some speech recognisers write, with no capital but on the first word and on `I`."""
    return re.sub(r"\bI\b", "i", text[1:]).islower() or (text.isupper() and " " in text)


_loaded: dict[Path, NameModel] = {}
_loading = threading.Lock()


def name_model() -> NameModel:
    named = os.environ.get("CALLQA_NAME_MODEL", "").strip()
    source = Path(named).expanduser().absolute() if named else None
    folder = user_cache_path("callqa") / f"name-model-{fingerprint(str(source or REVISION))[:8]}"
    with _loading:
        try:
            if folder not in _loaded:
                _prepare(folder, source)
                _loaded[folder] = NameModel(folder)
        except Exception as error:  # Three libraries and the network, each with its own errors.
            raise CannotMaskError(
                "Nothing was sent, because the model that finds callers' names could not be "
                f"loaded ({type(error).__name__}). Allow access to huggingface.co, or set "
                f"CALLQA_NAME_MODEL to a folder with the files of {REPOSITORY}."
            ) from error
        return _loaded[folder]


def _prepare(folder: Path, source: Path | None) -> None:
    if folder.exists():
        return
    from scoring.bert import Weights, convert

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if folder.exists():
            return
        source, unfinished = source or _download(), folder.with_suffix(".part")
        weights = Weights(source / "model.safetensors")
        head = {part: weights[f"classifier.{part}"] for part in ("weight", "bias")}
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir()
        convert(source, unfinished, prefix="bert.")
        np.savez(unfinished / "head.npz", **head)
        shutil.copyfile(source / "vocab.txt", unfinished / "vocab.txt")
        unfinished.rename(folder)


def _download() -> Path:
    from huggingface_hub import hf_hub_download

    logger.info("Fetching the model that finds names (430 MB, once) from %s.", REPOSITORY)
    paths = [hf_hub_download(REPOSITORY, name, revision=REVISION) for name in FILES]
    return Path(paths[0]).parent
