"""Reads and writes scenario and agent files."""

import re
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from scoring.errors import InputError, explain
from scoring.formats.sheets import decode_text
from scoring.typed_yaml import parse_mapping

__all__ = ["dump_mapping", "parse_mapping", "read_text", "validate"]

LINE_WIDTH = 100

Model = TypeVar("Model", bound=BaseModel)


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        # Only double quotes keep these line breaks; any other style folds them to a space.
        return super().represent_scalar(
            tag, value, '"' if re.search("[\x85\u2028\u2029]", value) else style
        )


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


def dump_mapping(data: dict[str, Any]) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=LINE_WIDTH)
