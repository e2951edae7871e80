"""A scenario's world in a reviewer's words."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from scoring.rubric import Rubric
from scoring.scenarios.ledger import spell
from scoring.scenarios.world.spec import FixedAnswer, Tool, WorldSpec
from scoring.values import moment, spell_moment

_ACTIONS = {
    "find": "Finds one of the {}",
    "list": "Lists the {}",
    "create": "Adds to the {}",
    "change": "Changes one of the {}",
    "remove": "Removes one of the {}",
}


class ShownTool(NamedTuple):
    name: str
    does: str
    exceptions: list[str]


class ShownWorld(NamedTuple):
    collections: dict[str, list[list[tuple[str, str]]]]
    """Every field of every record, since a reviewer is to vouch for all of it."""
    tools: list[ShownTool]


def shown_world(world: WorldSpec, rubric: Rubric) -> ShownWorld:
    return ShownWorld(
        {
            _plain(name): [list(_fields(record, rubric)) for record in records]
            for name, records in world.records.items()
        },
        [
            ShownTool(tool.name, _does(tool), [_answer(each, rubric) for each in tool.results])
            for tool in world.tools
        ],
    )


def _does(tool: Tool) -> str:
    if tool.action is None:
        return "Hands the call over." if tool.transfers else ""
    parts = [_ACTIONS[tool.action].format(_plain(tool.collection))]
    parts += [f" by {_listed(tool.by)}"] if tool.by else []
    parts += [f", where {_pairs(tool.where)}"] if tool.where else []
    fixed = {key: value for key, value in tool.set.items() if not str(value).startswith("$")}
    parts += [f", and sets {_pairs(fixed)}"] if fixed else []
    parts += [f". Needs one of the {_listed(tool.needs)}"] if tool.needs else []
    parts += [f". Uses up one of the {_listed(tool.takes)}"] if tool.takes else []
    return "".join(parts) + "."


def _answer(answer: FixedAnswer, rubric: Rubric) -> str:
    when = ", ".join(f"{key} {value}" for key, value in _fields(answer.when, rubric))
    if answer.unknown:
        reply = "has no answer, so the run is an error"
    elif answer.error is not None:
        reply = f"fails with “{answer.error}”"
    else:
        reply = f"{'refuses with' if answer.refused else 'replies'} {_text(answer.result, rubric)}"
    return f"For {when}, it {reply}." if when else f"It {reply}."


def _fields(record: dict[str, Any], rubric: Rubric | None) -> Iterator[tuple[str, str]]:
    return ((_plain(key), _text(value, rubric)) for key, value in record.items())


def _pairs(record: dict[str, Any]) -> str:
    return ", ".join(f"{key}: {value}" for key, value in _fields(record, None))


def _text(value: Any, rubric: Rubric | None) -> str:
    if isinstance(value, dict):
        return f"({', '.join(f'{key}: {item}' for key, item in _fields(value, rubric))})"
    if isinstance(value, list):
        return ", ".join(_text(item, rubric) for item in value) or "none"
    if rubric and (when := moment(value, rubric.facts)):
        return spell_moment(when)
    return value if isinstance(value, str) else spell(value)


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(_plain, names))


def _plain(name: str) -> str:
    return name.removeprefix("$").replace("_", " ")
