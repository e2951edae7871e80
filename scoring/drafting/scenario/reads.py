"""A tool that reads, as collections of records and a `find` or `list` over one of them."""

from dataclasses import dataclass
from typing import Any

from scoring.checks.records import ToolUse
from scoring.drafting.scenario.replacements import is_id_key
from scoring.inference import name_words, nouns_in
from scoring.rubric import Rubric
from scoring.scenarios.patterns import matches
from scoring.scenarios.world.templates import SPREAD
from scoring.values import Json

_FLAGS = ("found", "success", "ok")
_ABOUT_THE_REPLY = (*_FLAGS, "status", "message", "count", "total", "error")


@dataclass(frozen=True)
class Reading:
    """One result, taken apart."""

    action: str
    records: list[Json]
    reply: Any
    name: str = ""
    """What the result itself calls its records."""


def reading_of(use: ToolUse, rubric: Rubric) -> Reading:
    result = use.result
    if _are_records(result):
        return Reading("list", result, "$records")
    if not isinstance(result, dict):
        return Reading("find", [{"value": result}], "$record.value")
    lists = [key for key, value in result.items() if _are_records(value)]
    # An order with its items is one record. A patient's id beside their visits is only an echo.
    ids = [key for key in result.keys() - lists if key == "id" or is_id_key(key, rubric)]
    is_a_record = any(key not in rubric.fields.customer or key not in use.arguments for key in ids)
    is_a_person = use.finds == "customer" and {*result} - {*_ABOUT_THE_REPLY, *lists}
    if len(lists) == 1 and (use.meaning == "availability" or not (is_a_record or is_a_person)):
        records = result[lists[0]]
        around = {
            key: f"$arguments.{key}" if key in use.arguments else value
            for key, value in result.items()
            if key != "message"  # It would tell of these records, whichever were found.
        }
        counts = {key: "$count" for key in ("count", "total") if result.get(key) == len(records)}
        return Reading("list", records, around | counts | {lists[0]: "$records"}, lists[0])
    inner = [key for key in result if key not in _ABOUT_THE_REPLY]
    if len(inner) == 1 and isinstance(result[inner[0]], dict):
        return Reading("find", [result[inner[0]]], result | {inner[0]: "$record"}, inner[0])
    flags = {key: value for key, value in result.items() if key in _FLAGS}
    record = {key: value for key, value in result.items() if key not in flags}
    return Reading("find", [record], flags | {SPREAD: "$record"} if flags else "$record")


def collection_name(tool_name: str, reading: Reading | None = None) -> str:
    """`patients`, for `lookup_patient_by_name`."""
    own = name_words(reading.name) if reading else ()
    words = own if own and own[0] not in ("result", "data", "item") else nouns_in(tool_name)
    name = "_".join(words) or "record"
    if name.endswith("y") and name[-2:-1] not in "aeiou":
        return f"{name[:-1]}ies"
    return f"{name}es" if name.endswith(("s", "x", "ch")) else f"{name}s"


def field_for(argument: str, value: Any, records: list[Json]) -> str | None:
    """The field by which this argument chose these records, if they all show it."""
    paths = sorted(_paths(records[0]), key=lambda path: path.rpartition(".")[2] != argument)
    for path in paths:
        is_namesake = path.rpartition(".")[2] == argument
        if (is_namesake or ("." not in path and len(str(value)) > 4)) and all(
            _shows(_paths(record).get(path), value) for record in records
        ):
            return path
    return None


def _shows(held: Any, given: Any) -> bool:
    text = str(given).casefold()
    return matches(given, held) or text in (str(held).casefold(), str(held).partition("T")[0])


def _paths(value: Any, path: str = "") -> Json:
    if isinstance(value, list) and value:
        return _paths(value[0], f"{path}0.")
    if not isinstance(value, dict):
        return {path.removesuffix("."): value}
    return {k: v for key, item in value.items() for k, v in _paths(item, f"{path}{key}.").items()}


def _are_records(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
