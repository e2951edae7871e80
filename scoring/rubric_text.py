"""A rubric as the text that people edit: its problems by line, and edits that keep its comments."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml
from pydantic import ValidationError

from scoring.errors import InputError, field_path
from scoring.rubric import DEFAULT_RUBRIC, Rubric, Tool, parse_rubric

MAX_CHARACTERS = 200_000

_PLAINER = {"extra_forbidden": "is not a known key. Check its spelling", "missing": "is missing"}


@dataclass(frozen=True)
class Problem:
    line: int
    field: str
    cause: str

    def __str__(self) -> str:
        return ": ".join(filter(None, (f"line {self.line}", self.field, self.cause)))


def shipped_rubrics() -> dict[str, Path]:
    others = sorted((DEFAULT_RUBRIC.parent / "rubrics").glob("*.yaml"))
    return {"home-services": DEFAULT_RUBRIC, **{path.stem: path for path in others}}


def read_rubric_text(source: str) -> str:
    """The text of a valid rubric, from a file or by a shipped rubric's name."""
    shipped = shipped_rubrics()
    path = Path(source) if Path(source).is_file() else shipped.get(source)
    if path is None:
        raise InputError(f"{source} is neither a file nor one of: {', '.join(shipped)}.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(f"{source} cannot be read as UTF-8 text: {error}") from error
    if found := problems(text):
        raise InputError("\n".join(f"{source}, {problem}" for problem in found))
    return text


def problems(text: str) -> list[Problem]:
    """Everything that is wrong with a rubric, in the order of its lines."""
    if len(text) > MAX_CHARACTERS:
        return [Problem(1, "", f"a rubric may hold up to {MAX_CHARACTERS:,} characters")]
    try:
        root = yaml.compose(text, yaml.SafeLoader)
        if not isinstance(root, yaml.MappingNode):
            return [Problem(1, "", "a rubric is a YAML mapping: name, weights, criteria and so on")]
        found = list(_repeated_keys(root, (), set())) + _invalid_fields(text, root)
    except yaml.MarkedYAMLError as error:
        return [_syntax_problem(error)]
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        # A date that is not in the calendar is a ValueError, and comes with no position.
        return [Problem(1, "", f"not valid YAML: {error}")]
    return sorted(found, key=lambda problem: problem.line)


def add_tools(text: str, tools: Mapping[str, Tool]) -> str:
    """The same text with these tools at the top of `tools`. Dumping it would lose the comments."""
    entries = [_entry(name, tool) for name, tool in tools.items()]
    root = yaml.compose(text, yaml.SafeLoader)
    sections = root.value if root else []
    key, section = next(((k, v) for k, v in sections if k.value == "tools"), (None, None))
    if key is None or section is None:
        edited = f"{text.rstrip()}\n\ntools:\n" + "".join(f"  {entry}\n" for entry in entries)
    elif section.flow_style:
        at = text.index("{", section.start_mark.index) + 1
        edited = text[:at] + ", ".join(entries) + (", " if section.value else "") + text[at:]
    else:
        at, indent = text.index("\n", key.end_mark.index) + 1, section.value[0][0].start_mark.column
        edited = text[:at] + "".join(f"{' ' * indent}{entry}\n" for entry in entries) + text[at:]
    if parse_rubric(edited).tools != {**tools, **parse_rubric(text).tools}:
        raise InputError("The tools could not be added to this rubric. Add them in the editor.")
    return edited


def _entry(name: str, tool: Tool) -> str:
    def on_one_line(value: object) -> str:
        flow = yaml.safe_dump(
            [value],
            default_flow_style=True,
            sort_keys=False,
            width=MAX_CHARACTERS,
            allow_unicode=True,
            default_style=None if name.isprintable() else '"',
        )
        return flow.strip()[1:-1]

    return (
        f"{on_one_line(name)}: {on_one_line(tool.model_dump(mode='json', exclude_defaults=True))}"
    )


def _invalid_fields(text: str, root: yaml.Node) -> list[Problem]:
    try:
        Rubric.model_validate(yaml.safe_load(text))
    except ValidationError as error:
        found = []
        for item in error.errors(include_url=False, include_input=False):
            place = [part for part in item["loc"] if part != "[key]"]
            cause = _PLAINER.get(item["type"]) or item["msg"].removeprefix("Value error, ")
            if not place and ": " in cause:
                # A check across sections names its place at the start of its message.
                path, cause = cause.split(": ", 1)
                place = [*path.split(".", 1)]
            found.append(Problem(_line_of(root, place), field_path(place), cause))
        return found
    return []


def _syntax_problem(error: yaml.MarkedYAMLError) -> Problem:
    cause = f"not valid YAML: {error.problem}"
    if error.context and error.context_mark:
        cause += f", {error.context} from line {error.context_mark.line + 1}"
    return Problem(error.problem_mark.line + 1 if error.problem_mark else 1, "", cause)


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


def _repeated_keys(
    node: yaml.Node, place: tuple[int | str, ...], seen: set[int]
) -> Iterator[Problem]:
    """YAML lets the later of two keys win, which would switch the earlier one off unnoticed."""
    if id(node) in seen:
        return
    seen.add(id(node))
    names = set()
    for name, label, child in _children(node):
        if name in names:
            yield Problem(label.start_mark.line + 1, field_path((*place, name)), "is given twice")
        names.add(name)
        yield from _repeated_keys(child, (*place, name), seen)


def _children(node: yaml.Node) -> list[tuple[int | str, yaml.Node, yaml.Node]]:
    """Each child's key or index, the node where it starts, and its value."""
    if isinstance(node, yaml.MappingNode):
        return [(str(key.value), key, value) for key, value in node.value]
    if isinstance(node, yaml.SequenceNode):
        return [(index, item, item) for index, item in enumerate(node.value)]
    return []
