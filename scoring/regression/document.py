"""YAML as people type it, for scenario and agent files.

YAML 1.1 reads `+15125550142` as a number, `no` as false and `8:30` as 510. Here only what JSON
would also take for a number or a boolean is one, and everything else stays the text that was typed.
"""

import re
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from scoring.errors import InputError, explain
from scoring.formats.sheets import decode_text
from scoring.storable import MAX_DEPTH

MAX_CHARACTERS = 2_000_000
MAX_VALUES = 200_000
LINE_WIDTH = 100

Model = TypeVar("Model", bound=BaseModel)


class _Loader(yaml.CSafeLoader):
    yaml_implicit_resolvers = {}

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                raise InputError(f"line {key.start_mark.line + 1}: `{key.value}` is given twice")
            seen.add(key.value)
        return super().construct_mapping(node, deep)


for _tag, _pattern in {
    "null": "~|null|",
    "bool": "true|True|false|False",
    "int": "-?(0|[1-9][0-9]*)",
    "float": r"-?(0|[1-9][0-9]*)\.[0-9]+(e[-+][0-9]+)?",
    "merge": "<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"({_pattern})$"), None)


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


def _check_size(text: str) -> None:
    """Refuse deep nesting, and aliases that multiply, before anything is built from them."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the file is over {MAX_CHARACTERS:,} characters")
    values = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, Loader=_Loader):
        values += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = values - start
        if values > MAX_VALUES or len(opened) > MAX_DEPTH:
            raise InputError(f"over {MAX_VALUES:,} values or {MAX_DEPTH} levels deep")


def parse_mapping(text: str) -> dict[str, Any]:
    try:
        _check_size(text)
        data = yaml.load(text, Loader=_Loader)
    except InputError:
        raise
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(data, dict):
        raise InputError("expected `key: value` lines")
    return data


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
