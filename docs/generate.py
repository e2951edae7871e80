"""Writes docs/reference.md from the code. Run it with `make docs`."""

import json
import os
import re
from argparse import SUPPRESS, Action
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import django
from django.core.management import get_commands, load_command_class
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from scoring.call import Call
from scoring.domains import TEMPLATES
from scoring.domains.home_services import servicetitan
from scoring.domains.home_services.operations import OPERATIONS
from scoring.formats.records import _VENDOR_NAMES
from scoring.gate.thresholds import Thresholds
from scoring.llm import PROVIDERS
from scoring.rubric import Rubric, load_rubric
from scoring.scenarios.agents.files import KINDS
from scoring.scenarios.agents.spec import AgentSpec
from scoring.scenarios.scenario import Scenario

ROOT = Path(__file__).resolve().parents[1]
REFERENCE = ROOT / "docs/reference.md"
# A variable is described where it is read: "#: NAME: words", going on in lines of "#  more".
_SETTING = re.compile(r"^ *#: ([A-Z_<>, ]+): (.+(?:\n *#  .+)*)", re.M)
_OTHER_READERS = (
    "chat realtime traces diarisation captions plain_text speakers results "
    "rows call_rows sheets cells"
)

Row = Sequence[object]


def table(headings: Row, rows: Iterable[Row]) -> str:
    lines = (
        " | ".join(" ".join(str(cell).split()).replace("|", r"\|") for cell in row)
        for row in (headings, ["---"] * len(headings), *rows)
    )
    return "\n".join(f"| {line} |" for line in lines)


def names(values: Iterable[object]) -> str:
    return ", ".join(f"`{value}`" for value in values)


def sources() -> Iterator[str]:
    for package in ("qa", "scoring", "calibration"):
        yield from (path.read_text("utf-8") for path in (ROOT / package).rglob("*.py"))


def settings() -> dict[str, str]:
    found = (match.groups() for text in sources() for match in _SETTING.finditer(text))
    return {variables: re.sub(r"\n *#  ", " ", words) for variables, words in sorted(found)}


def options(name: str) -> list[tuple[str, str]]:
    parser = load_command_class("qa", name).create_parser("callqa", name)
    return [
        (f"`{_usage(action)}`", (action.help or "") % vars(action))
        for action in parser._actions
        if action.help != SUPPRESS and action.dest != "help"
    ]


def _usage(action: Action) -> str:
    value = action.metavar or "|".join(map(str, action.choices or [action.dest.upper()]))
    many = "…" if action.nargs in ("*", "+") else ""
    return " ".join([*action.option_strings, *([] if action.nargs == 0 else [f"{value}{many}"])])


def command_names() -> list[str]:
    return sorted(name for name, app in get_commands().items() if app == "qa")


def commands() -> Iterator[str]:
    yield "Results go to stdout and progress to stderr. Bad usage or input exits 2."
    for name in command_names():
        command = load_command_class("qa", name)
        yield f"### {name}\n\n{command.help}\n\n```sh\n{command.example}\n```"
        yield table(["Argument", "Meaning"], options(name))


def keys(model: type[BaseModel], prefix: str = "", shown: dict | None = None) -> Iterator[Row]:
    """Every key under a model. A part that occurs again is only pointed to."""
    shown = {} if shown is None else shown
    for name, field in model.model_fields.items():
        path = prefix + (field.alias or name)
        yield f"`{path}`", _values(field), field.description or ""
        for part, step in _parts(field.annotation):
            if part in shown:
                yield f"`{path}{step}…`", "", f"The keys of `{shown[part]}`."
            else:
                shown[part] = path
                yield from keys(part, f"{path}{step}.", shown)


def _parts(kind: Any, step: str = "") -> Iterator[tuple[type[BaseModel], str]]:
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        yield kind, step
    step += {dict: ".NAME", tuple: "[]", list: "[]"}.get(get_origin(kind), "")
    for inner in get_args(kind):
        yield from _parts(inner, step)


def _choices(kind: Any) -> list[object]:
    if isinstance(kind, type) and issubclass(kind, Enum):
        return [member.value for member in kind]
    if get_origin(kind) is Literal:
        return list(get_args(kind))
    return [choice for inner in get_args(kind) for choice in _choices(inner)]


def _values(field: FieldInfo) -> str:
    said = [names(_choices(field.annotation))]
    if field.is_required():
        said.append("required")
    elif isinstance(field.default, str | int | float) and field.default != "":
        default = round(field.default, 3) if isinstance(field.default, float) else field.default
        said.append(f"default `{json.dumps(default).strip(chr(34))}`")
    return "; ".join(filter(None, said))


def key_table(rows: Iterable[Row]) -> str:
    return table(["Key", "Values", "Meaning"], rows)


def criteria() -> str:
    rubric = load_rubric()
    return table(
        ["Criterion", "Dimension (weight)", "Decided by", "Points", "Cap", "Wording"],
        (
            (
                f"`{name}`",
                f"{item.dimension} ({rubric.weights[item.dimension]:g})",
                item.decided_by,
                f"{item.points:g}{' each' if item.each else ''}",
                "" if item.cap is None else f"{item.cap:g}",
                item.wording,
            )
            for name, item in rubric.criteria.items()
        ),
    )


def templates() -> str:
    general, rows = load_rubric(), []
    for name, path in TEMPLATES.items():
        rubric = load_rubric(path)
        added = (
            names(
                key
                for key in getattr(rubric, part)
                if rubric == general or key not in getattr(general, part)
            )
            for part in ("intents", "operations", "outcome_names")
        )
        rows.append([f"[`{name}`](../{path.relative_to(ROOT)})", *added])
    return table(["Template", "Intents that it adds", "Operations", "Outcomes"], rows)


def agent_files() -> Iterator[str]:
    common = list(keys(AgentSpec))
    yield key_table(common)
    for spec in dict.fromkeys(KINDS.values()):
        yield f"With the `kind` {names(kind for kind in KINDS if KINDS[kind] is spec)}:"
        yield key_table(row for row in keys(spec) if row not in common and row[0] != "`kind`")


def crm_operations() -> Iterator[Row]:
    for name, shape in OPERATIONS.items():
        required = [key for key, field in shape.model_fields.items() if field.is_required()]
        optional = [key for key in shape.model_fields if key not in required]
        yield f"`{name}`", names(required), names(optional), shape.__doc__


def readers() -> Iterator[Row]:
    for name in (*_VENDOR_NAMES, *_OTHER_READERS.split()):
        package = "evidence" if name == "twilio" else "formats"
        module = import_module(f"scoring.{package}.{name}")
        yield f"[`{name}`](../scoring/{package}/{name}.py)", module.__doc__


def routes() -> Iterator[Row]:
    from drf_spectacular.generators import SchemaGenerator

    for path, methods in SchemaGenerator().get_schema(public=True)["paths"].items():
        for method, about in methods.items():
            yield f"`{method.upper()} {path}`", f"{about['summary']} {about['description']}"


def call_filters() -> Iterator[Row]:
    from qa.meaning.filters import MeaningFilter

    for name, each in MeaningFilter.base_filters.items():
        values = names(value for value, _ in each.extra.get("choices", ()))
        label = each.label or name.capitalize()
        yield f"`{name}`", values, f"{label}. {each.extra.get('help_text', '')}"


def sections() -> dict[str, Iterable[str]]:
    providers = (
        (f"`{name}`", names([m.key_variable, m.address_variable]), f"`{m.default_name}`", m.advice)
        for name, m in PROVIDERS.items()
    )
    return {
        "Commands": commands(),
        "Settings": [
            "All come from the environment, and none is required. Percent-encode a password that "
            "is part of an address: `p@ss` is `p%40ss`.",
            table(
                ["Variable", "Meaning"],
                ((names(listed.split(", ")), words) for listed, words in settings().items()),
            ),
            table(["Model provider", "Variables", "Default model", "Notes"], providers),
        ],
        "Call keys": [key_table(keys(Call))],
        "Sources": [table(["Reader", "Reads"], readers())],
        "Call filters": [
            "Repeat a band, status, finding or outcome to match any of several.",
            table(["Parameter", "Values", "Meaning"], call_filters()),
        ],
        "API routes": [table(["Route", "Does"], routes())],
        "Default criteria": [criteria()],
        "Templates": [templates()],
        "Rubric keys": [
            "A rubric that `extends` another needs none of the required keys that it inherits.",
            key_table(keys(Rubric)),
        ],
        "Scenario keys": [key_table(keys(Scenario))],
        "Fake CRM operations": [
            table(["Operation", "Required", "Optional", "Meaning"], crm_operations()),
            servicetitan.__doc__.strip(),
        ],
        "Agent file keys": agent_files(),
        "Gate thresholds": [key_table(row for row in keys(Thresholds) if "." in str(row[0]))],
    }


def reference() -> str:
    parts = sections()
    contents = (f"- [{title}](#{title.lower().replace(' ', '-')})" for title in parts)
    blocks = ["# Reference", "`make docs` writes this page from the code.", "\n".join(contents)]
    for title, body in parts.items():
        blocks += [f"## {title}", *body]
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "qa.settings")
    django.setup()
    REFERENCE.write_text(reference(), encoding="utf-8")
