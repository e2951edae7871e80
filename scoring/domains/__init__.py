"""The rubric templates, and how one rubric extends another."""

from pathlib import Path
from typing import Any

from scoring.errors import InputError
from scoring.formats.sheets import decode_text
from scoring.typed_yaml import parse_mapping

GENERAL = "general"
TEMPLATES = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))}


def extended(
    document: dict[str, Any], folder: Path | None = None, _seen: tuple[Path, ...] = ()
) -> dict[str, Any]:
    """The whole document: what it states, laid over the rubric that it extends."""
    if (name := document.get("extends")) is None:
        return document
    path = _base_file(str(name), folder)
    if path in _seen:
        raise InputError(f"extends: {name} extends itself")
    try:
        base = parse_mapping(decode_text(path.read_bytes()))
    except (OSError, InputError) as error:
        raise InputError(f"extends: {name}: {error}") from error
    own = {key: value for key, value in document.items() if key != "extends"}
    return _overlaid(extended(base, path.parent, (*_seen, path)), own)


def _base_file(name: str, folder: Path | None) -> Path:
    if name in TEMPLATES:
        return TEMPLATES[name]
    if folder and (folder / name).is_file():
        return (folder / name).resolve()
    choices = f"{'a file beside this one or ' if folder else ''}one of: {', '.join(TEMPLATES)}"
    raise InputError(f"extends: “{name}” is not {choices}")


def _overlaid(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """Mappings merge key by key, `null` removes a key, and any other value replaces the base's."""
    merged = dict(base)
    for key, value in own.items():
        if value is None:
            merged.pop(key, None)
        elif isinstance(value, dict) and isinstance(base.get(key), dict):
            merged[key] = _overlaid(base[key], value)
        else:
            merged[key] = value
    return merged
