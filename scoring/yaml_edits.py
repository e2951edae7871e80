"""Changes values in a YAML file that a person wrote, keeping its comments and its layout."""

import io
import json
import re
from copy import deepcopy
from difflib import SequenceMatcher
from typing import Any

import yaml
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarstring import (
    DoubleQuotedScalarString,
    LiteralScalarString,
    PlainScalarString,
)

from scoring.errors import InputError
from scoring.typed_yaml import parse_mapping, with_numbers_quoted

_COMMENT_OR_BLANK = re.compile(r"\s*(#|$)")
_MERGE = "<<"


def edit_yaml(text: str, after: dict[str, Any], *, before: dict[str, Any] | None = None) -> str:
    """The text with the JSON values `after`. Only what differs from `before` is written.

    `before` is what the text says. Pass it when `after` comes from a model that spells values its
    own way or leaves out defaults.
    """
    before = parse_mapping(text) if before is None else before
    text = with_numbers_quoted(text)
    original = (text.removesuffix("\n") + "\n").splitlines(keepends=True)
    # ruamel ties a comment to the entry above it, and would delete it with that entry. So it sees
    # only the comments at the ends of lines, and the others are put back afterwards.
    notes = _note_lines(text, original)
    tree = _round_trip().load("".join(it for n, it in enumerate(original) if n not in notes))
    plain, edited = _dump(tree), _dump(_changed(tree, before, after))
    laid_out = _in_layout(original, notes, plain.splitlines(True), edited.splitlines(True))
    if _read(laid_out) == parse_mapping(edited):
        return laid_out
    return "".join(original[n].lstrip(" ") for n in sorted(notes) if original[n].strip()) + edited


class _AsTyped(VersionedResolver):
    """Every scalar is text, so that `+1512` or a date is written back as it was typed."""

    @property
    def versioned_resolver(self) -> dict[str, Any]:
        return {}


def _round_trip() -> YAML:
    editor = YAML()
    editor.Resolver = _AsTyped
    editor.preserve_quotes = True
    editor.width = 1_000_000
    editor.indent(mapping=2, sequence=4, offset=2)
    return editor


def _dump(tree: object) -> str:
    _round_trip().dump(tree, stream := io.StringIO())
    return stream.getvalue()


def _read(text: str) -> dict[str, Any] | None:
    try:
        return parse_mapping(text)
    except InputError:
        return None


def _spelling(value: object) -> str:
    """Tells `1` from `true`, which Python holds to be equal."""
    return json.dumps(value, sort_keys=True, default=str)


def _changed(node: Any, before: Any, after: Any) -> Any:
    if _spelling(before) == _spelling(after):
        return node
    if isinstance(node, CommentedMap | CommentedSeq) and node.anchor.value:
        # Its aliases keep the old value.
        node = deepcopy(node)
        node.yaml_set_anchor(None)
    if isinstance(node, CommentedMap) and isinstance(before, dict) and isinstance(after, dict):
        return _changed_mapping(node, before, after)
    if isinstance(node, CommentedSeq) and isinstance(before, list) and isinstance(after, list):
        return (
            _changed_list(node, before, after)
            if after and len(node) == len(before)
            else _new(after)
        )
    return _new(after)


def _changed_mapping(node: CommentedMap, before: dict[Any, Any], after: dict[Any, Any]) -> Any:
    gone = before.keys() - after.keys()
    if _MERGE in node and gone:
        return _new(after)
    for key in gone:
        node.pop(str(key), None)
    if not node:
        return _new(after)
    for key, value in after.items():
        if key not in before or _spelling(before[key]) != _spelling(value):
            is_known = key in before and str(key) in node
            node[_new(key)] = (
                _changed(node[str(key)], before[key], value) if is_known else _new(value)
            )
    return node


def _changed_list(node: CommentedSeq, before: list[Any], after: list[Any]) -> CommentedSeq:
    steps = SequenceMatcher(None, [*map(_spelling, before)], [*map(_spelling, after)], False)
    for _, start, end, first, last in reversed(steps.get_opcodes()):
        paired = min(end - start, last - first)
        for place in reversed(range(start + paired, end)):
            del node[place]
        for step, value in enumerate(after[first:last]):
            if step < paired:
                node[start + step] = _changed(node[start + step], before[start + step], value)
            else:
                node.insert(start + step, _new(value))
    return node


def _new(value: Any) -> Any:
    if isinstance(value, dict):
        return CommentedMap((_new(key), _new(item)) for key, item in value.items())
    if isinstance(value, list | tuple):
        return CommentedSeq(map(_new, value))
    if not isinstance(value, str):
        return PlainScalarString(yaml.safe_dump(value).partition("\n")[0])
    if "\n" in value and value == value.strip() and value.replace("\n", "").isprintable():
        return LiteralScalarString(value)
    is_plain = value.isprintable() and _read(f"key: {value}") == {"key": value}
    return value if is_plain else DoubleQuotedScalarString(value)


def _note_lines(text: str, lines: list[str]) -> set[int]:
    """The lines that hold only a comment, or nothing, and are not part of a longer value."""
    scalars = (it for it in yaml.scan(text, yaml.CSafeLoader) if isinstance(it, yaml.ScalarToken))
    within = {
        number
        for it in scalars
        for number in range(it.start_mark.line + 1, it.end_mark.line + bool(it.end_mark.column))
    }
    return {n for n, line in enumerate(lines) if _COMMENT_OR_BLANK.match(line)} - within


def _in_layout(original: list[str], notes: set[int], plain: list[str], edited: list[str]) -> str:
    """Undo, in `edited`, what ruamel did to `original` in making `plain` of it."""
    places = {len(plain): len(edited)}
    for _, start, end, first, last in SequenceMatcher(None, plain, edited, False).get_opcodes():
        places |= {n: min(first + n - start, last) for n in range(start, end)}
    lines = list(edited)
    differences = SequenceMatcher(None, plain, original, False).get_opcodes()
    for _, start, end, first, last in reversed([it for it in differences if it[0] != "equal"]):
        place, length = places[start], end - start
        if lines[place : place + length] == plain[start:end]:
            lines[place : place + length] = original[first:last]
        else:
            lines[place:place] = [original[n] for n in range(first, last) if n in notes]
    return "".join(lines)
