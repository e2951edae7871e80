"""Reads and writes scenario and agent files."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from scoring.errors import InputError, field_path, some_of
from scoring.formats.sheets import decode_text
from scoring.typed_yaml import plain_cause

Model = TypeVar("Model", bound=BaseModel)


def validate(model: type[Model], data: object, **context: object) -> Model:
    try:
        return model.model_validate(data, context=context)
    except ValidationError as error:
        raise InputError(_refusal(error)) from error


def _refusal(error: ValidationError) -> str:
    items = error.errors(include_url=False)
    # A list whose only item was refused is also called too short, which would mislead.
    holders = {item["loc"][:depth] for item in items for depth in range(len(item["loc"]))}
    causes = []
    for item in (item for item in items if item["loc"] not in holders):
        place = field_path(part for part in item["loc"] if part != "[key]")
        causes.append(f"{place}: {plain_cause(item)}".removeprefix(": "))
    return some_of(causes)


def read_text(path: Path) -> str:
    try:
        return decode_text(path.read_bytes()).replace("\r\n", "\n")
    except OSError as error:
        raise InputError(f"cannot read {path.name}: {error.strerror}") from error
