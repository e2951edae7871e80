"""Changing what a YAML text says, while its comments and every other line stay as they were typed.

A round-trip library would read the text by other rules than `typed_yaml`, lay all of it out again,
and drop the comment that follows a deleted item.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

import yaml

from scoring.errors import InputError
from scoring.typed_yaml import MAX_CHARACTERS, compose, parse_mapping

ONE_LINE = 100

Edit = tuple[int, int, str]


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_data(self, data: Any) -> yaml.Node:
        node = super().represent_data(data)
        if isinstance(node, yaml.CollectionNode):
            node.flow_style = _fits_a_line(data)
        elif isinstance(node, yaml.ScalarNode) and re.search("[\r\x85\u2028\u2029]", node.value):
            node.style = '"'
        elif isinstance(node, yaml.ScalarNode) and "\n" in node.value:
            node.style = "|" if node.value == node.value.strip() else '"'
        return node


def _fits_a_line(data: Any) -> bool:
    items = list(data.values() if isinstance(data, dict) else data)
    inner = [each for item in items if isinstance(item, list) for each in item]
    is_nested = any(isinstance(item, dict) for item in (*items, *inner))
    return not is_nested and len(str(data)) <= ONE_LINE and "\\n" not in str(data)


def dump(data: Any, *, flow: bool = False) -> str:
    """Small mappings and lists go on one line, as people write them."""
    dumper = _Dumper(None, sort_keys=False)
    node = dumper.represent_data([data] if flow else data)
    node.flow_style = flow  # type: ignore[attr-defined]
    text = yaml.serialize(node, Dumper=_Dumper, allow_unicode=True, width=MAX_CHARACTERS)
    return str(text).strip()[1:-1] if flow else str(text)


def rewrite(text: str, wanted: dict[str, Any]) -> str:
    """The text, changed only where it must be to say `wanted`."""
    text = text.rstrip("\n") + "\n"
    # Changing what an alias points to would change the alias too; then they are spelled out.
    for prepare in (str, _without_aliases):
        with suppress(InputError):
            edited = _Editor(prepare(text)).saying(wanted)
            if parse_mapping(edited) == wanted:
                return edited
    raise InputError("This change does not fit the way the YAML is written. Make it in the editor.")


def _without_aliases(text: str) -> str:
    editor, anchored, edits = _Editor(text), {}, []
    nodes = {editor.start(node): node for node in _walk(compose(text))}
    for token in yaml.scan(text, yaml.CSafeLoader):
        if isinstance(token, yaml.AnchorToken):
            anchored[token.value] = nodes[editor.start(token)]
        elif isinstance(token, yaml.AliasToken):
            value = yaml.CSafeLoader("").construct_document(anchored[token.value])
            edits.append((editor.start(token), editor.at(token.end_mark), dump(value, flow=True)))
    return editor.applied(edits)


def _walk(node: yaml.Node) -> Iterator[yaml.Node]:
    yield node
    if isinstance(node, yaml.CollectionNode):
        for child in node.value:
            for part in child if isinstance(child, tuple) else (child,):
                yield from _walk(part)


class _Editor:
    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = [0, *(m.end() for m in re.finditer("\r\n|[\r\n\x85\u2028\u2029]", text))]
        self.comments = list(self._comments())

    def saying(self, wanted: dict[str, Any]) -> str:
        root, old = compose(self.text), parse_mapping(self.text)
        if root.flow_style:
            return self.applied([self._replaced(self.start(root), self.end(root), wanted, 0)])
        return self.applied(list(self._mapping(root, old, wanted)))

    def applied(self, edits: list[Edit]) -> str:
        parts, done = [], 0
        for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
            parts += [self.text[done:start], new]
            done = max(done, end)
        return "".join(parts) + self.text[done:]

    def at(self, mark: Any) -> int:
        return int(self.lines[mark.line] + mark.column)

    def start(self, node: Any) -> int:
        return self.at(node.start_mark)

    def end(self, node: yaml.Node) -> int:
        """After its last character. A block's own mark lies beyond the comments that follow it."""
        if _is_block(node):
            last = node.value[-1]
            return max(map(self.end, last if isinstance(last, tuple) else (last,)))
        return len(self.text[: self.at(node.end_mark)].rstrip())

    def _mapping(self, node: yaml.Node, old: dict[str, Any], new: dict[str, Any]) -> Iterator[Edit]:
        column = node.value[0][0].start_mark.column
        for key, value in node.value:
            if (name := key.value) not in old:
                continue
            start, end = self.start(key), max(self.end(key) + 1, self.end(value))
            if name not in new:
                yield self._removed(start, end)
            elif old[name] != new[name]:
                yield from self._inside(value, old[name], new[name]) or [
                    self._replaced(start, end, {name: new[name]}, column)
                ]
        stated = {key.value for key, _ in node.value}
        changed = [name for name in new if name not in old or old[name] != new[name]]
        for name in changed:
            if name not in stated:
                gap = "\n" if column == 0 and isinstance(new[name], dict) else ""
                yield self._added(self._line_end(self.end(node)), {name: new[name]}, column, gap)

    def _sequence(self, node: yaml.Node, old: list[Any], new: list[Any]) -> Iterator[Edit]:
        dashes = [self._dash(item) for item in node.value]
        column = dashes[0] - self._line_start(dashes[0])
        was, now = ([json.dumps(item, sort_keys=True) for item in side] for side in (old, new))
        for kind, i, until, j, to in SequenceMatcher(None, was, now, False).get_opcodes():
            for before, after in zip_longest(range(i, until), range(j, to)):
                if kind == "equal":
                    break
                if before is None:
                    at = self._line_start(dashes[0])
                    at = self._line_end(self.end(node.value[until - 1])) if until else at
                    yield self._added(at, [new[after]], column)
                    continue
                item = node.value[before]
                if after is None:
                    yield self._removed(dashes[before], self.end(item))
                else:
                    yield from self._inside(item, old[before], new[after]) or [
                        self._replaced(dashes[before], self.end(item), [new[after]], column)
                    ]

    def _inside(self, node: yaml.Node, old: Any, new: Any) -> list[Edit]:
        """The edits within a block. None if it has to be written again."""
        if not (_is_block(node) and new and type(old) is type(new)):
            return []
        edit = self._mapping if isinstance(new, dict) else self._sequence
        return list(edit(node, old, new))

    def _replaced(self, start: int, end: int, data: Any, column: int) -> Edit:
        new, indent = _indented(data, column).strip(), " " * column
        if "\n" in new:
            end = self._line_end(end) - 1
        kept = "".join(f"{words}\n{indent}" for at, words in self.comments if start <= at < end)
        return start, end, kept + new

    def _added(self, at: int, data: Any, column: int, gap: str = "") -> Edit:
        return at, at, gap + _indented(data, column)

    def _removed(self, start: int, end: int) -> Edit:
        """With the comments on its own lines."""
        shares_a_dash = self.text[self._line_start(start) : start].strip()
        if shares_a_dash:
            return start, self._line_end(end) - 1, ""
        return self._line_start(start), self._line_end(end), ""

    def _dash(self, item: yaml.Node) -> int:
        return max(at for at in self.dashes if at <= self.start(item))

    def _line_start(self, at: int) -> int:
        return self.text.rfind("\n", 0, at) + 1

    def _line_end(self, at: int) -> int:
        return self.text.index("\n", at) + 1

    def _comments(self) -> Iterator[tuple[int, str]]:
        """Whatever starts with # between two tokens."""
        done, self.dashes = 0, [0]
        for token in yaml.scan(self.text, yaml.CSafeLoader):
            if isinstance(token, yaml.BlockEntryToken):
                self.dashes.append(self.start(token))
            for found in re.compile("#.*").finditer(self.text, done, self.start(token)):
                yield found.start(), found[0]
            done = max(done, self.at(token.end_mark))


def _is_block(node: yaml.Node) -> bool:
    return isinstance(node, yaml.CollectionNode) and not node.flow_style


def _indented(data: Any, column: int) -> str:
    return re.sub("(?m)^(?=.)", " " * column, dump(data))
