"""The sentence model: fetched once, loaded once, and asked about each distinct sentence once."""

import logging
import shutil
import threading
from collections import OrderedDict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from scoring.pretrained_model import ModelUnavailableError, Pretrained

if TYPE_CHECKING:
    from scoring.judges.local.heads import Vectors

logger = logging.getLogger(__name__)

LAYERS = 8
"""Of its twelve. The last ones blur tense and negation, which is what the heads must hear."""
REMEMBERED_SENTENCES = 10_000


class SentenceModel:
    def __init__(self, folder: Path) -> None:
        from scoring.judges.local.encoder import Encoder

        self._encoder = Encoder(folder)
        self._known: OrderedDict[str, Vectors] = OrderedDict()
        self._lock = threading.Lock()

    def encode(self, texts: Sequence[str]) -> "Vectors":
        import numpy as np

        with self._lock:
            found = {text: self._known.pop(text) for text in texts if text in self._known}
            self._known.update(found)
        new = list(dict.fromkeys(text for text in texts if text not in found))
        found |= {
            text: row.copy() for text, row in zip(new, self._encoder.encode(new), strict=True)
        }
        with self._lock:
            self._known.update(found)
            while len(self._known) > REMEMBERED_SENTENCES:
                self._known.popitem(last=False)
        return np.array([found[text] for text in texts])


def convert_layers(layers: int, source: Path, target: Path) -> None:
    from scoring.bert import convert
    from scoring.judges.local.encoder import PIECES

    convert(source, target, layers)
    shutil.copyfile(source / PIECES, target / PIECES)


SENTENCE_MODEL = Pretrained(
    name="sentence model",
    repository="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    files=("config.json", "model.safetensors", "sentencepiece.bpe.model"),
    megabytes=470,
    #: CALLQA_SENTENCE_MODEL: A folder with the local judge's model, in place of fetching it.
    variable="CALLQA_SENTENCE_MODEL",
    convert=partial(convert_layers, LAYERS),
    read=SentenceModel,
    recipe=(LAYERS,),
)

_given_up: set[Path] = set()
_fetching = threading.Lock()


def sentence_model() -> SentenceModel | None:
    """None until it is there. The first use fetches it, unless `never_wait` was called."""
    folder = SENTENCE_MODEL.folder
    with _fetching:
        if not folder.exists() and folder not in _given_up:
            _given_up.add(folder)
            try:
                SENTENCE_MODEL.fetch()
            except ModelUnavailableError as error:
                logger.warning("%s Until then, most spoken criteria are unchecked.", str(error))
    return SENTENCE_MODEL.load() if folder.exists() else None


def never_wait() -> None:
    """For a server, which goes on without the model while a thread of its own fetches it."""
    _given_up.add(SENTENCE_MODEL.folder)
