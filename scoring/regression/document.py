"""Reads and writes scenario and agent files."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from scoring.errors import InputError, explain
from scoring.formats.sheets import decode_text
from scoring.typed_yaml import dump_mapping, parse_mapping

__all__ = ["dump_mapping", "parse_mapping", "read_text", "validate"]


Model = TypeVar("Model", bound=BaseModel)


def validate(model: type[Model], data: object) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise InputError(explain(error)) from error


def read_text(path: Path) -> str:
    try:
        return decode_text(path.read_bytes()).replace("\r\n", "\n")
    except OSError as error:
        raise InputError(f"cannot read {path.name}: {error.strerror}") from error
