"""The sentence model: fetched once, loaded once, and asked about each distinct sentence once."""

import logging
import os
import shutil
import threading
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

from scoring.fingerprint import fingerprint
from scoring.judges.local.heads import Vectors

logger = logging.getLogger(__name__)

REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
FILES = ("config.json", "model.safetensors", "sentencepiece.bpe.model")
LAYERS = 8
"""Of its twelve. The last ones blur tense and negation, which is what the heads must hear."""
REMEMBERED_SENTENCES = 10_000


class ModelUnavailableError(Exception):
    """The model could not be fetched or read. The message says what to do."""


class SentenceModel:
    def __init__(self, folder: Path) -> None:
        from scoring.judges.local.encoder import Encoder

        self._encoder = Encoder(folder)
        self._known: OrderedDict[str, Vectors] = OrderedDict()
        self._lock = threading.Lock()

    def encode(self, texts: Sequence[str]) -> Vectors:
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


_loaded: dict[Path, SentenceModel] = {}
_given_up: set[Path] = set()
_loading = threading.Lock()


def sentence_model() -> SentenceModel | None:
    """None until it is there. The first use fetches it, unless `never_wait` was called."""
    folder = _folder()
    with _loading:
        if not folder.exists() and folder not in _given_up:
            _given_up.add(folder)
            try:
                fetch_model()
            except ModelUnavailableError as error:
                logger.warning("%s Until then, most spoken criteria are unchecked.", str(error))
        if folder not in _loaded and folder.exists():
            _loaded[folder] = SentenceModel(folder)
        return _loaded.get(folder)


def never_wait() -> None:
    """For a server, which goes on without the model while a thread of its own fetches it."""
    _given_up.add(_folder())


def has_model() -> bool:
    return _folder().exists()


def fetch_model() -> None:
    """Download the model, or read it from CALLQA_SENTENCE_MODEL, and keep an 8-bit copy."""
    from safetensors import SafetensorError

    from scoring.bert import convert
    from scoring.judges.local.encoder import PIECES

    folder = _folder()
    unfinished = folder.with_suffix(".part")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                source = _source()
                shutil.rmtree(unfinished, ignore_errors=True)
                unfinished.mkdir()
                convert(source, unfinished, LAYERS)
                shutil.copyfile(source / PIECES, unfinished / PIECES)
                unfinished.rename(folder)
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise _unavailable(f"could not be prepared ({error})") from error


def _source() -> Path:
    if named := _named_folder():
        if missing := [name for name in FILES if not (named / name).is_file()]:
            raise _unavailable(f"is not in {named}, which lacks {', '.join(missing)}")
        return named
    from huggingface_hub import hf_hub_download

    logger.info("Fetching the sentence model (470 MB, once) from %s.", REPOSITORY)
    try:
        paths = [hf_hub_download(REPOSITORY, name, revision=REVISION) for name in FILES]
    except Exception as error:  # The hub's client lets its HTTP library's errors through.
        raise _unavailable(f"could not be fetched ({type(error).__name__})") from error
    return Path(paths[0]).parent


def _unavailable(cause: str) -> ModelUnavailableError:
    return ModelUnavailableError(
        f"The sentence model {cause}. Allow access to huggingface.co, or set "
        f"CALLQA_SENTENCE_MODEL to a folder with the files of {REPOSITORY}."
    )


def _named_folder() -> Path | None:
    named = os.environ.get("CALLQA_SENTENCE_MODEL", "").strip()
    return Path(named).expanduser().absolute() if named else None


def _folder() -> Path:
    name = fingerprint(str(_named_folder() or REVISION), LAYERS)[:8]
    return user_cache_path("callqa") / f"sentence-model-{name}"
