"""The user's code: hashing it without running it, and importing the version that was hashed."""

import hashlib
import importlib
import importlib.util
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from threading import Lock
from typing import Any

from scoring.errors import InputError
from scoring.fingerprint import fingerprint

MAX_FILES = 20_000
_NOT_SOURCE = {"__pycache__", "node_modules", "site-packages"}

_lock = Lock()
_homes: dict[str, tuple[Path, str]] = {}
"""The folder and code digest that each top-level module was last imported for."""


def digest(paths: Iterable[Path], *, suffix: str = "") -> str:
    """Hash files and folders by content, so that a checkout hashes alike wherever it is."""
    hashes = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist")
        for file in walk(path, suffix) if path.is_dir() else [path]:
            try:
                content = hashlib.sha256(file.read_bytes()).hexdigest()
            except OSError as error:
                raise InputError(f"cannot read {file}: {error.strerror}") from error
            hashes.append((file.relative_to(path).as_posix(), content))
            if len(hashes) > MAX_FILES:
                raise InputError(f"{path} holds over {MAX_FILES:,} files; name the source folder")
    return fingerprint(sorted(hashes))


def python_digest(root: Path, targets: Iterable[str]) -> str:
    """Hash every Python file under `root`, and any installed package that a target is in."""
    installed: list[Path] = []
    for package in sorted({_package(target) for target in targets}):
        if _is_in(root, package):
            continue
        spec = None if package in _homes else importlib.util.find_spec(package)
        if spec is None or not (spec.submodule_search_locations or spec.has_location):
            raise InputError(f"no module {package} in {root}; set `path` to the folder that has it")
        installed += map(Path, spec.submodule_search_locations or [str(spec.origin)])
    return digest([root, *installed], suffix=".py")


def import_target(target: str, root: Path, version: str) -> Callable[..., Any]:
    """Import `module:function` from `root`.

    A baseline and a candidate are often two checkouts with the same module names, and a worker
    outlives edits. So modules imported for another folder or version are dropped from the cache
    first. Functions taken from them earlier keep working.
    """
    module_name, _, attribute = target.partition(":")
    with _lock:
        _forget_other_versions(root, version, _package(target))
        before, writing = set(sys.modules), sys.dont_write_bytecode
        # Cached bytecode is keyed by size and whole seconds, so it can hide a quick edit.
        sys.dont_write_bytecode = True
        try:
            function: Callable[..., Any] = getattr(importlib.import_module(module_name), attribute)
        except (Exception, SystemExit) as error:
            raise InputError(f"cannot import {target}: {type(error).__name__}: {error}") from error
        finally:
            sys.dont_write_bytecode = writing
            for name in set(sys.modules) - before:
                if "." not in name and _is_in(root, name):
                    _homes[name] = (root, version)
    if not callable(function):
        raise InputError(f"{target} is not a function")
    return function


def _forget_other_versions(root: Path, version: str, package: str) -> None:
    stale = {name for name, home in _homes.items() if home != (root, version)}
    loaded_from = getattr(sys.modules.get(package), "__file__", None)
    if loaded_from and _is_in(root, package) and not Path(loaded_from).is_relative_to(root):
        stale.add(package)
    if stale:
        for name in [name for name in sys.modules if name.partition(".")[0] in stale]:
            del sys.modules[name]
    folders = {str(root), *(str(_homes.pop(name)[0]) for name in stale & _homes.keys())}
    sys.path[:] = [str(root), *(entry for entry in sys.path if entry not in folders)]
    importlib.invalidate_caches()


def _package(target: str) -> str:
    return target.partition(":")[0].partition(".")[0]


def _is_in(root: Path, package: str) -> bool:
    return (root / package).is_dir() or (root / f"{package}.py").is_file()


def walk(root: Path, suffix: str = "") -> Iterator[Path]:
    seen: set[Path] = set()
    # Python imports through a linked folder, so its code counts too.
    for folder, subfolders, names in os.walk(root, followlinks=True):
        seen.add(Path(folder).resolve())
        subfolders[:] = [
            name
            for name in sorted(subfolders)
            if not name.startswith(".")
            and name not in _NOT_SOURCE
            and Path(folder, name).resolve() not in seen
            and not Path(folder, name, "pyvenv.cfg").exists()
        ]
        for name in names:
            if name.endswith(suffix) and not name.startswith("."):
                yield Path(folder, name)
