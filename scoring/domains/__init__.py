"""The rubric templates, and how one rubric extends another."""

from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Any

from scoring.errors import InputError
from scoring.formats.sheets import decode_text
from scoring.typed_yaml import YamlError, parse_mapping, problem_at

GENERAL = "general"
TEMPLATES = {
    path.stem: path
    for path in sorted(
        Path(__file__).parent.glob("*.yaml"), key=lambda path: (path.stem != GENERAL, path.stem)
    )
}

Document = dict[str, Any]


def stated(text: str) -> Document:
    """What a rubric says itself. A heading with nothing under it takes nothing from its base."""
    return deepcopy(_stated(text))


@lru_cache(maxsize=16)
def _stated(text: str) -> Document:
    """One page asks about the same rubric and its templates many times."""
    document = parse_mapping(text)
    return parse_mapping(text, skip_blank=True) if "extends" in document else document


def base_of(text: str, folder: Path | None = None, _seen: tuple[Path, ...] = ()) -> Document:
    """The whole of what a rubric extends. Files are read only if there is a `folder` to look in."""
    if (name := stated(text).get("extends")) is None:
        return {}
    try:
        path = _base_file(str(name), folder)
        if path in _seen:
            raise InputError(f"{name} extends itself")
        base = decode_text(path.read_bytes())
        return overlaid(base_of(base, path.parent, (*_seen, path)), stated(base))
    except YamlError as error:
        cause = f"{name}, {error.problems[0]}"
    except (OSError, InputError) as error:
        cause = str(error)
    raise YamlError(problem_at(text, ["extends"], cause))


def overlaid(base: Document, own: Document) -> Document:
    """Mappings merge key by key, `null` removes a key, and any other value replaces the base's."""
    return _merged(base, {key: value for key, value in own.items() if key != "extends"})


def _merged(base: Document, own: Document) -> Document:
    merged = dict(base)
    for key, value in own.items():
        if value is None and key in base:
            del merged[key]
        elif isinstance(value, dict) and isinstance(base.get(key), dict):
            merged[key] = _merged(base[key], value)
        else:
            merged[key] = value
    return merged


def _base_file(name: str, folder: Path | None) -> Path:
    if name in TEMPLATES:
        return TEMPLATES[name]
    if folder and (folder / name).is_file():
        return (folder / name).resolve()
    choices = f"{'a file beside this one or ' if folder else ''}one of: {', '.join(TEMPLATES)}"
    raise InputError(f"“{name}” is not {choices}")
