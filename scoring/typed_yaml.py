"""YAML as people type it.

YAML 1.1 reads `+15125550142` as a number, `no` as false and `8:30` as 510. Here only what JSON
would also take for a number or a boolean is one, and everything else stays the text that was typed.
"""

import re
from typing import Any

import yaml

from scoring.errors import InputError
from scoring.storable import MAX_DEPTH

MAX_CHARACTERS = 2_000_000
MAX_VALUES = 200_000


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
