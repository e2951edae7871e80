"""A rubric as the text that people edit, together with what it extended when it was written."""

from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from scoring.domains import GENERAL, TEMPLATES, Document, base_of, overlaid, stated
from scoring.formats.sheets import decode_text
from scoring.rubric import Rubric, load_rubric, parse_rubric, rubric_file
from scoring.typed_yaml import dump_mapping, parse_mapping

Place = tuple[str, ...]


@dataclass(frozen=True)
class RubricText:
    text: str
    base: str = ""
    """The whole of what it extends, as YAML, so that no template or file can change its meaning."""

    @classmethod
    def read(cls, text: str, folder: Path | None = None) -> Self:
        """With what it extends today. Without a `folder`, that can only be a template."""
        base = base_of(text, folder)
        return cls(text.replace("\r\n", "\n"), dump_mapping(base) if base else "")

    @classmethod
    def extending(cls, template: str = GENERAL) -> Self:
        return cls.read(f"# Only what differs from the template.\nextends: {template}\n")

    @classmethod
    def load(cls, source: str) -> Self:
        """A valid rubric from a file, or a new one that extends the template of that name."""
        if (path := rubric_file(source)) == TEMPLATES.get(source):
            return cls.extending(source)
        load_rubric(path)
        return cls.read(decode_text(path.read_bytes()), path.parent)

    @property
    def rubric(self) -> Rubric:
        return _parsed(self.text, self.base)

    @property
    def extends(self) -> str | None:
        name = stated(self.text).get("extends")
        return None if name is None else str(name)

    @property
    def document(self) -> Document:
        """All that it says, with what it inherits."""
        return overlaid(self.inherited, stated(self.text))

    @property
    def whole(self) -> str:
        """A text that means the same anywhere, since it extends nothing."""
        return dump_mapping(self.document) if self.base else self.text

    def with_text(self, text: str) -> "RubricText":
        """An edit keeps its base for as long as it names the same one."""
        edited = RubricText(text.replace("\r\n", "\n"), self.base)
        return edited if edited.extends == self.extends else self.read(text)

    def with_template(self, template: str) -> "RubricText":
        return self.read(self._saying(parse_mapping(self.text) | {"extends": template}))

    def with_values(self, values: dict[Place, Any]) -> "RubricText":
        """Each value takes its place whole, and None removes what is there. Comments are kept."""
        own, base = parse_mapping(self.text), self.inherited
        for place, value in values.items():
            own = _placed(own, base, place, deepcopy(value))
        return RubricText(self._saying(own), self.base)

    def _saying(self, own: Document) -> str:
        from scoring.yaml_edits import edit_yaml  # Slow to import, and seldom needed.

        return edit_yaml(self.text, own)

    @property
    def inherited(self) -> Document:
        return parse_mapping(self.base) if self.base else {}


# Parsing YAML takes longer than the rest of a page.
@lru_cache(maxsize=64)
def _parsed(text: str, base: str) -> Rubric:
    return parse_rubric(text, base=parse_mapping(base) if base else {})


def _placed(own: Document, base: Document, place: Place, value: Any) -> Document:
    """A copy of `own` that, laid over `base`, has `value` at `place`, and repeats nothing of it."""
    key, *rest = place
    if rest:
        inner = _placed(own.get(key) or {}, base.get(key) or {}, tuple(rest), value)
        return own | {key: inner} if inner else _without(own, key)
    if value == base.get(key) or (value in ([], "") and key not in base):
        return _without(own, key)
    return own | {key: _difference(base.get(key), value)}


def _difference(base: Any, value: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(value, dict)):
        return value
    changed = {key: _difference(base.get(key), item) for key, item in value.items()}
    return {key: item for key, item in changed.items() if value[key] != base.get(key)} | {
        key: None for key in base if key not in value
    }


def _without(document: Document, key: str) -> Document:
    return {name: value for name, value in document.items() if name != key}
