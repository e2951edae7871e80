"""Tools written in Python. Only a scenario read from a file on this machine may name one."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator, ValidationInfo

from scoring.fingerprint import fingerprint

_TARGET = re.compile(r"(.+\.py):(\w+)")


@dataclass(frozen=True)
class PythonTool:
    """The source is kept as it was read, so that what runs is what the scenario's hash covers."""

    target: str
    path: Path = field(compare=False)
    source: bytes = field(repr=False)

    @property
    def digest(self) -> str:
        return fingerprint(self.source.hex())

    def load(self) -> Callable[..., Any]:
        function: Callable[..., Any] = getattr(
            _module(self.path, self.source), self.target.rpartition(":")[2]
        )
        return function


@cache
def _module(path: Path, source: bytes) -> ModuleType:
    module = ModuleType(f"callqa_world_{fingerprint(str(path), source.hex())}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # Dataclasses look their module up there.
    exec(compile(source, path, "exec"), module.__dict__)
    return module


def _read(value: object, info: ValidationInfo) -> PythonTool:
    """The folder comes from `load_scenario` alone, and no text can supply it."""
    if isinstance(value, PythonTool):
        return value
    if not (folder := (info.context or {}).get("folder")):
        raise ValueError(
            "a function can be named only in a scenario file that is run from its folder, "
            "and not in the stored suite; use find, list, create, change or remove here"
        )
    if not (named := _TARGET.fullmatch(str(value))):
        raise ValueError("name it as file.py:function")
    path = (folder / named[1]).resolve()
    try:
        return PythonTool(named[0], path, path.read_bytes())
    except OSError as error:
        raise ValueError(f"cannot read {named[1]}: {error.strerror}") from error


Function = Annotated[
    PythonTool,
    PlainValidator(_read, json_schema_input_type=str),
    PlainSerializer(lambda tool: tool.target, return_type=str),
]
