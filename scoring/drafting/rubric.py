"""A first rubric for an agent, as the text that a person would have written."""

from collections.abc import Iterator, Sequence
from typing import Any

import yaml

from scoring.call import Call
from scoring.domains import GENERAL
from scoring.drafting.survey import Fact, Stated, Survey, survey
from scoring.errors import printable
from scoring.facts import Hours, Price
from scoring.figures import counted
from scoring.rubric_text import RubricText
from scoring.typed_yaml import MAX_CHARACTERS

LONGEST_NAME = 5


def draft_rubric(calls: Sequence[Call], *, instructions: str = "", extends: str = GENERAL) -> str:
    """What is only the agent's word, or could not be inferred, is there as a comment."""
    known = RubricText.extending(extends).with_values({("facts", "instructions"): instructions})
    found = survey(calls, known.rubric)
    languages = ", ".join(f"{name} ({count:,})" for name, count in found.languages if name)
    lines = [
        printable(
            f"# Drafted from {counted(found.calls, 'call')}. Languages: {languages or 'unknown'}."
        ),
        f"extends: {extends}",
        *_tools(found),
        *_fields(found),
        "",
        "facts:",
        "  # time_zone: America/Chicago",
        *_facts("prices", [it for it in found.prices if _is_well_named(it.fact)]),
        *_facts("hours", found.hours),
    ]
    draft = RubricText.read("\n".join(lines) + "\n")
    return (
        draft.with_values({("facts", "instructions"): instructions}) if instructions else draft
    ).text


def as_written(fact: Price | Hours) -> dict[str, Any]:
    written = fact.model_dump(mode="json", exclude_defaults=True)
    for key, value in written.items():
        if key in ("opens", "closes"):
            written[key] = "24:00" if value == "23:59:59" else value[:5]
        elif isinstance(value, float) and value.is_integer():
            written[key] = int(value)
    return written


def _is_well_named(price: Price) -> bool:
    """A price that stands within a long sentence is better left to the instructions."""
    return len(price.name.split()) <= LONGEST_NAME


def _tools(found: Survey) -> Iterator[str]:
    if found.tools:
        yield "\n# Inferred from names, arguments and results. Listing a tool confirms it."
        yield "tools:"
    for tool in found.tools:
        if tool.inferred:
            meaning = tool.inferred.model_dump(mode="json", exclude_defaults=True)
            yield f"  {_one_line(tool.name)}: {_one_line(meaning)}"
        else:
            choices = "lookup, availability, write, transfer or other"
            yield f"  # {_one_line(tool.name)}: {{meaning: other}}  # Not inferred: {choices}?"


def _fields(found: Survey) -> Iterator[str]:
    if roles := found.fields.model_dump(mode="json", exclude_defaults=True):
        yield "\nfields:"
        yield from (f"  {role}: {_one_line(keys)}" for role, keys in roles.items())


def _facts(key: str, stated: Sequence[Stated[Fact]]) -> Iterator[str]:
    if stated:
        yield f"  {key}:"
    yield from (f"    - {_one_line(as_written(it.fact))}" for it in stated if it.is_instructed)
    if spoken := [it for it in stated if not it.is_instructed]:
        yield "    # Only the agent said these. Take the # off any that is true."
    for it in spoken:
        yield f"    # - {_one_line(as_written(it.fact))}  # {counted(len(it.call_ids), 'call')}"


def _one_line(value: object) -> str:
    """Quoted and escaped where it must be, so that nothing from a call can leave its line."""
    is_plain = str(value).isprintable() and "\\" not in str(value)
    flow = yaml.safe_dump(
        [value],
        default_flow_style=True,
        default_style=None if is_plain else '"',
        sort_keys=False,
        width=MAX_CHARACTERS,
        allow_unicode=True,
    )
    return flow.strip()[1:-1]
