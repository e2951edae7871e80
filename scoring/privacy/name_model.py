"""The pretrained model that finds people's names: fetched once, and run here on CTranslate2."""

import re
import shutil
from functools import lru_cache
from pathlib import Path

from scoring.pretrained_model import ModelUnavailableError, Pretrained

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
        import numpy as np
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
        import numpy as np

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


def _convert(source: Path, target: Path) -> None:
    import numpy as np

    from scoring.bert import Weights, convert

    weights = Weights(source / "model.safetensors", "classifier.")
    np.savez(target / "head.npz", weight=weights["weight"], bias=weights["bias"])
    convert(source, target, prefix="bert.")
    shutil.copyfile(source / "vocab.txt", target / "vocab.txt")


NAME_MODEL = Pretrained(
    name="name model",
    repository="dslim/bert-base-NER",
    revision="d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc",
    files=("config.json", "model.safetensors", "vocab.txt"),
    megabytes=430,
    #: CALLQA_NAME_MODEL: A folder with `dslim/bert-base-NER`, in place of fetching it.
    variable="CALLQA_NAME_MODEL",
    convert=_convert,
    read=NameModel,
)


def name_model() -> NameModel:
    try:
        return NAME_MODEL.load()
    except ModelUnavailableError as error:
        raise CannotMaskError(
            f"Nothing was sent, because callers' names could not be found. {error}"
        ) from error
