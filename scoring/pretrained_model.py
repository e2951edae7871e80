"""A published model: fetched and converted once for each machine, loaded once for each process."""

import logging
import shutil
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from platformdirs import user_cache_path

from scoring.environment import setting
from scoring.fingerprint import fingerprint

logger = logging.getLogger(__name__)

Model = TypeVar("Model")


class ModelUnavailableError(Exception):
    """The model could not be fetched or read. The message says what to do."""


@dataclass(kw_only=True)
class Pretrained(Generic[Model]):
    name: str
    repository: str
    revision: str
    files: tuple[str, ...]
    megabytes: int
    variable: str
    """Names a folder with the published files, for a machine that cannot reach the hub."""
    convert: Callable[[Path, Path], None]
    """From the folder of published files into an empty one."""
    read: Callable[[Path], Model]
    recipe: tuple[object, ...] = ()
    """Whatever else decides what `convert` writes. Another recipe is converted afresh."""
    _loaded: dict[Path, Model] = field(default_factory=dict, init=False)
    _loading: threading.Lock = field(default_factory=threading.Lock, init=False)

    @property
    def folder(self) -> Path:
        version = fingerprint(str(self._named_folder or self.revision), *self.recipe)[:8]
        return user_cache_path("callqa") / f"{self.name.replace(' ', '-')}-{version}"

    @property
    def is_fetched(self) -> bool:
        return self.folder.exists()

    def load(self) -> Model:
        """Waits for the download, if this is the first use."""
        folder = self.folder
        with self._loading:
            if folder not in self._loaded:
                self.fetch()
                try:
                    self._loaded[folder] = self.read(folder)
                except Exception as error:  # Each runtime has errors of its own.
                    raise ModelUnavailableError(
                        f"The {self.name} could not be read ({type(error).__name__}). "
                        f"Delete {folder}, and it will be fetched again."
                    ) from error
            return self._loaded[folder]

    def unload(self) -> None:
        """Its memory is freed once nothing else holds it."""
        with self._loading:
            self._loaded.clear()

    def fetch(self) -> None:
        if self.is_fetched:
            return
        from filelock import FileLock

        folder, source = self.folder, self._published_files()
        unfinished = folder.with_suffix(".part")
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_suffix(".lock")):
                if not folder.exists():
                    shutil.rmtree(unfinished, ignore_errors=True)
                    unfinished.mkdir()
                    self.convert(source, unfinished)
                    unfinished.rename(folder)
        except Exception as error:  # So has each converter.
            raise self._unavailable(f"could not be prepared ({error})") from error

    @property
    def _named_folder(self) -> Path | None:
        named = setting(self.variable)
        return Path(named).expanduser().absolute() if named else None

    def _published_files(self) -> Path:
        if named := self._named_folder:
            if missing := [name for name in self.files if not (named / name).is_file()]:
                raise self._unavailable(f"is not in {named}, which lacks {', '.join(missing)}")
            return named
        from huggingface_hub import hf_hub_download

        logger.info(
            "Fetching the %s (%s MB, once) from %s.", self.name, self.megabytes, self.repository
        )
        try:
            paths = [
                hf_hub_download(self.repository, name, revision=self.revision)
                for name in self.files
            ]
        except Exception as error:  # The hub's client lets its HTTP library's errors through.
            raise self._unavailable(f"could not be fetched ({type(error).__name__})") from error
        return Path(paths[0]).parent

    def _unavailable(self, cause: str) -> ModelUnavailableError:
        return ModelUnavailableError(
            f"The {self.name} {cause}. Allow access to huggingface.co, or set "
            f"{self.variable} to a folder with the files of {self.repository}."
        )
