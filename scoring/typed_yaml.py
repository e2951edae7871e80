"""YAML as people type it.

YAML 1.1 reads `+15125550142` as a number, `no` as false and `8:30` as 510. Here only what JSON
would also take for a number or a boolean is one, and everything else stays the text that was typed.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from scoring.errors import InputError, field_path
from scoring.storable import MAX_DEPTH

MAX_CHARACTERS = 2_000_000
MAX_VALUES = 200_000
LINE_WIDTH = 100

_TAG = "tag:yaml.org,2002:"
_PLAINER = {
    "extra_forbidden": "is not a known key. Check its spelling",
    "invalid_key": "is not a known key. Check its spelling",
    "missing": "is missing",
    "tuple_type": "should be a list: [one, two], or a line that starts with “- ” for each",
    "dict_type": "should be `key: value` lines",
    "model_type": "should be `key: value` lines",
    "string_type": "should be text. Put it in quotes",
    "float_parsing": "should be a number",
    "float_type": "should be a number",
    "string_pattern_mismatch": "should be lower-case letters, digits and underscores",
    "string_too_short": "is empty",
    "string_too_long": "should have at most {max_length} characters",
    "too_short": "should list at least {min_length}",
    "too_long": "should list at most {max_length}",
    **dict.fromkeys(("int_parsing", "int_type", "int_from_float"), "should be a whole number"),
    **dict.fromkeys(("bool_parsing", "bool_type"), "should be true or false"),
    **dict.fromkeys(
        ("timezone_aware", "datetime_type", "datetime_parsing", "datetime_from_date_parsing"),
        "should be a time with its UTC offset, such as 2026-07-14T11:00:00-05:00",
    ),
    "date_from_datetime_parsing": "should be a date, such as 2026-09-01",
    "date_from_datetime_inexact": "should be a date, such as 2026-09-01",
}
_STRAY_WORDS = "is not a known key. If it is part of the text before it, put that text in quotes"
_SYNTAX_HINTS = {
    "mapping values are not allowed": "Check the indentation, and put text with a colon in quotes",
    "cannot start any token": "Indent with spaces, and put text that starts with a sign in quotes",
    "tab character": "Indent with spaces",
    "did not find expected key": "Check the indentation and the quotes",
}


@dataclass(frozen=True)
class Problem:
    line: int
    field: str
    cause: str

    def __str__(self) -> str:
        return ": ".join(filter(None, (f"line {self.line}", self.field, self.cause)))


class YamlError(InputError):
    """Everything that is wrong with a text, in the order of its lines."""

    def __init__(self, *problems: Problem) -> None:
        self.problems = sorted(problems, key=lambda problem: problem.line)
        super().__init__("\n".join(map(str, self.problems)))


class _Loader(yaml.CSafeLoader):
    yaml_implicit_resolvers = {}


for _tag, _pattern in {
    "null": "~|null|",
    "bool": "true|True|false|False",
    "int": "-?(0|[1-9][0-9]*)",
    "float": r"-?(0|[1-9][0-9]*)\.[0-9]+(e[-+][0-9]+)?",
    "merge": "<<",
}.items():
    _Loader.add_implicit_resolver(_TAG + _tag, re.compile(f"({_pattern})$"), None)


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


def dump_mapping(data: dict[str, Any]) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=LINE_WIDTH)


def parse_mapping(
    text: str, *, skip_blank: bool = False, may_be_empty: bool = False
) -> dict[str, Any]:
    """With `skip_blank`, a key on a line of its own with nothing under it is left out."""
    if may_be_empty and not re.sub(r"#.*|\s|---", "", text):
        return {}
    root = compose(text)
    if skip_blank:
        for _, mapping in _mappings(root, (), set()):
            if not mapping.flow_style:
                mapping.value = [pair for pair in mapping.value if not _is_blank(pair[1])]
    with _by_line():
        return dict(_Loader("").construct_document(root))


def compose(text: str) -> yaml.MappingNode:
    """The document as nodes, which know where in the text they stand."""
    with _by_line():
        _check_size(text)
        root = yaml.compose(text, Loader=_Loader)
    if not isinstance(root, yaml.MappingNode):
        raise YamlError(Problem(1, "", "expected `key: value` lines"))
    repeats: list[Problem] = []
    for place, mapping in _mappings(root, (), set()):
        _join_numbers(mapping)
        repeats += _repeated_keys(mapping, place)
    if repeats:
        raise YamlError(*repeats)
    return root


def with_numbers_quoted(text: str) -> str:
    """The same document, in which other YAML readers also see `{amount: 1,450}` as one value."""
    lines = re.split("(?<=[\n\x85\u2028\u2029])", text)
    values = (
        value
        for _, mapping in _mappings(compose(text), (), set())
        for _, value in mapping.value
        if mapping.flow_style and isinstance(value, yaml.ScalarNode) and not value.style
    )
    for value in values:
        if "," in value.value:
            plain = rf"(?<=:\s){re.escape(value.value)}(?=\s*(,(?!\d)|\}}|$))"
            line = value.start_mark.line
            lines[line] = re.sub(plain, r'"\g<0>"', lines[line])
    return "".join(lines)


def unclear_amounts(text: str) -> Iterator[Problem]:
    """To some people 1.450 is over a thousand, and to YAML it is under two."""
    for place, mapping in _mappings(compose(text), (), set()):
        for name, label, value in _children(mapping):
            if name in ("amount", "up_to") and re.fullmatch(
                r"[1-9]\d{0,2}\.\d{3}", str(value.value)
            ):
                cause = f"write {value.value.replace('.', '')}, or give two decimals"
                yield Problem(label.start_mark.line + 1, field_path((*place, name)), cause)


def problem_at(text: str, place: Sequence[int | str], cause: str) -> Problem:
    return Problem(_line_of(compose(text), place), field_path(place), cause)


def problems_of(error: ValidationError, text: str) -> Iterator[Problem]:
    """What a model refused in the document that `text` holds, in plain words."""
    root = compose(text)
    for item in error.errors(include_url=False):
        place = [part for part in item["loc"] if part != "[key]"]
        cause = plain_cause(item)
        if not place and ": " in cause:
            # A check across sections names its place at the start of its message.
            path, cause = cause.split(": ", 1)
            place = [*path.split(".", 1)]
        yield Problem(_line_of(root, place), field_path(place), cause)


def plain_cause(item: ErrorDetails) -> str:
    """One of a model's refusals, in words that follow the field's name."""
    if item["type"] == "extra_forbidden" and item["input"] is None:
        return _STRAY_WORDS
    if item["type"] == "string_type" and isinstance(item["input"], dict):
        return "has a colon in it. Put it in quotes"
    if plainer := _PLAINER.get(item["type"]):
        return plainer.format_map(item.get("ctx", {}))
    return item["msg"].removeprefix("Value error, ").removeprefix("Input ")


@contextmanager
def _by_line() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except yaml.MarkedYAMLError as error:
        cause = f"not valid YAML: {error.problem}"
        if error.context and error.context_mark:
            cause += f", {error.context} from line {error.context_mark.line + 1}"
        cause += next((f". {hint}" for sign, hint in _SYNTAX_HINTS.items() if sign in cause), "")
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise YamlError(Problem(line, "", cause)) from error
    except (yaml.YAMLError, ValueError) as error:
        cause = f"not valid YAML: {' '.join(str(error).split())}"
        raise YamlError(Problem(1, "", cause)) from error


def _check_size(text: str) -> None:
    """Refuse deep nesting, and aliases that multiply, before anything is built from them."""
    if len(text) > MAX_CHARACTERS:
        raise YamlError(Problem(1, "", f"the text is over {MAX_CHARACTERS:,} characters"))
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
            cause = f"over {MAX_VALUES:,} values or {MAX_DEPTH} levels deep"
            raise YamlError(
                Problem(event.start_mark.line + 1 if event.start_mark else 1, "", cause)
            )


def _mappings(
    node: yaml.Node, place: tuple[int | str, ...], seen: set[int]
) -> Iterator[tuple[tuple[int | str, ...], yaml.MappingNode]]:
    if id(node) in seen:
        return
    seen.add(id(node))
    if isinstance(node, yaml.MappingNode):
        yield place, node
    for name, _, child in _children(node):
        yield from _mappings(child, (*place, name), seen)


def _join_numbers(mapping: yaml.MappingNode) -> None:
    """To YAML, `{amount: 1,450}` is an amount of 1 and a key 450. Nobody means that."""
    pairs: list[tuple[yaml.Node, yaml.Node]] = []
    for key, value in mapping.value:
        if pairs and _is_blank(value) and _continues(before := pairs[-1][1], key):
            text = f"{before.value},{key.value}"
            pairs[-1] = (
                pairs[-1][0],
                yaml.ScalarNode(f"{_TAG}str", text, before.start_mark, key.end_mark),
            )
        else:
            pairs.append((key, value))
    mapping.value = pairs


def _continues(before: yaml.Node, after: yaml.Node) -> bool:
    """Digits, a comma and digits, with no quote or space between."""
    return (
        all(isinstance(node, yaml.ScalarNode) and not node.style for node in (before, after))
        and before.value[-1:].isdecimal()
        and after.value[:1].isdecimal()
        and after.start_mark.index == before.end_mark.index + 1
    )


def _is_blank(node: yaml.Node) -> bool:
    return node.tag == f"{_TAG}null" and not node.value


def _repeated_keys(mapping: yaml.MappingNode, place: Iterable[int | str]) -> Iterator[Problem]:
    """YAML lets the later of two keys win, which would switch the earlier one off unnoticed."""
    names = set()
    for name, label, _ in _children(mapping):
        if name in names:
            yield Problem(label.start_mark.line + 1, field_path((*place, name)), "is given twice")
        names.add(name)


def _line_of(node: yaml.Node, place: Sequence[int | str]) -> int:
    """The line of a field or, if it is missing, of the nearest one above it."""
    mark = node.start_mark
    for part in place:
        step = next((child for child in _children(node) if str(child[0]) == str(part)), None)
        if step is None:
            break
        _, label, node = step
        mark = label.start_mark
    return int(mark.line) + 1


def _children(node: yaml.Node) -> list[tuple[int | str, yaml.Node, yaml.Node]]:
    """Each child's key or index, the node where it starts, and its value."""
    if isinstance(node, yaml.MappingNode):
        pairs = [pair for pair in node.value if isinstance(pair[0], yaml.ScalarNode)]
        return [(key.value, key, value) for key, value in pairs]
    if isinstance(node, yaml.SequenceNode):
        return [(index, item, item) for index, item in enumerate(node.value)]
    return []
