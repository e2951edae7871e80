"""Every personal detail of a call: first what its records name, then what only its speech shows."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import Any

from scoring.call import Call
from scoring.drafting.scenario.forms import (
    EVERYDAY,
    STREET_ENDINGS,
    Detail,
    Kind,
    Replacement,
    name_parts,
)
from scoring.drafting.scenario.mentions import NOT_NAMES, details_in
from scoring.drafting.scenario.replacements import Replacer, is_id_key
from scoring.drafting.scenario.stand_ins import StandIns
from scoring.formats.cells import snake
from scoring.inference import name_words, understood
from scoring.privacy.mask import ADDRESS_KEY, NAME_KEY
from scoring.privacy.names import MISHEARD
from scoring.rubric import Rubric
from scoring.speech.words import folded
from scoring.tools import decoded
from scoring.values import leaves, objects

_KEYS: dict[Kind, re.Pattern[str]] = {
    "email": re.compile(r"e_?mail"),
    "phone": re.compile(r"phone|mobile|caller_id|(callback|contact|from|to|caller)_number"),
    "birth_date": re.compile(r"^dob$|birth"),
    "zip": re.compile(r"zip|post(al)?_?code"),
    "unit": re.compile(r"^(address_?(line_?)?2|unit|suite|apartment|apt)$"),
    "address": ADDRESS_KEY,
    "name": NAME_KEY,
    "id": re.compile(r"last_?(four|4)|(card|account|invoice|confirmation|job)_(number|code)|^ssn$"),
}
_OF_A_THING = re.compile(r"price|amount|product|sku|options|variants")
_HANDLE = re.compile(r"([a-z]{2,})[_.]([a-z]{2,})_?\d+")
_NOT_A_PERSON = re.compile(r"card|cert|customer|order|user|account|job|item|pay|agent|assistant")


def find_replacements(call: Call, rubric: Rubric, *, numeric_ids: bool) -> list[Replacement]:
    """A stand-in for each detail. The fake CRM needs `numeric_ids`, whatever the source's are."""
    stand_ins = StandIns(call.model_dump_json(), numeric_ids=numeric_ids)
    recorded = list(dict.fromkeys(_recorded(call, rubric)))
    handles = [name for detail in recorded for name in _names_in_handle(detail)]
    found = stand_ins.for_all([*recorded, *handles])

    # What the records already explain must not be found a second time under another guise.
    known = Replacer(found, rubric)
    impersonal = _impersonal(call, rubric)
    spoken = [
        detail
        for detail in dict.fromkeys(_spoken(call))
        if folded(detail.value) not in impersonal and _says_more(detail, known)
    ]
    spoken += [name for detail in spoken for name in _names_in_handle(detail)]
    found += stand_ins.for_all(spoken)
    return found + [stand_ins.alias(*pair) for pair in _misheard(call, found, impersonal)]


def replacement_for(text: str, source: str) -> Replacement:
    """A stand-in for something that a person pointed out. It is none of the words of `source`."""
    whole = (detail for detail in details_in(text) if folded(detail.value) == folded(text))
    detail = next(whole, Detail("id" if any(map(str.isdigit, text)) else "name", text))
    return StandIns(source).for_all([detail])[0]


def guessed_names(
    call: Call, replacements: Sequence[Replacement], rubric: Rubric
) -> list[Replacement]:
    """Those that no record bears out, and whose stand-in stands for nothing else."""
    rubric = understood(rubric, call)
    recorded = {folded(part) for each in _recorded(call, rubric) for part in name_parts(each.value)}
    uses = Counter(folded(part) for each in replacements for part in name_parts(each.stand_in))
    return [
        each
        for each in replacements
        if each.kind == "name"
        and recorded.isdisjoint(map(folded, name_parts(each.original)))
        and all(uses[folded(part)] == 1 for part in name_parts(each.stand_in))
    ]


def business_words(rubric: Rubric) -> set[str]:
    """The company's own names and places, such as what its agent is called."""
    return {folded(word) for word in re.findall(r"\b[A-Z]\w+", rubric.facts.model_dump_json())}


def _says_more(detail: Detail, known: Replacer) -> bool:
    rest = re.findall(r"[^\W_]+", known.without(detail.value))
    return any(detail.kind != "address" or folded(word) not in STREET_ENDINGS for word in rest)


def _values(call: Call) -> Iterator[Any]:
    for tool in call.tool_calls or ():
        yield decoded(tool.arguments)
        yield decoded(tool.result)


def _recorded(call: Call, rubric: Rubric) -> Iterator[Detail]:
    if call.caller:
        yield Detail("phone" if re.search(r"\d{4}", call.caller) else "other", call.caller)
    for tool in call.tool_calls or ():
        meaning, result = rubric.tools.get(tool.name), decoded(tool.result)
        if meaning and meaning.finds and re.fullmatch(r"\S*\d\S*", str(result)):
            yield Detail("id", str(result))
    # ElevenLabs' own variables are about the line and the platform, and not the caller.
    given = {key: value for key, value in call.variables.items() if not key.startswith("system__")}
    for value in (*_values(call), call.metadata, given):
        for item in objects(value):
            for key, child in item.items():
                if kind := _kind(key, item, rubric):
                    yield from _fields(kind, child if isinstance(child, list) else [child])


def _fields(kind: Kind, values: list[Any]) -> Iterator[Detail]:
    for value in values:
        if isinstance(value, str | int) and not isinstance(value, bool):
            yield from _field(kind, str(value).strip())


def _kind(key: str, item: dict[str, Any], rubric: Rubric) -> Kind | None:
    name = snake(key)
    if key in rubric.fields.phone:
        return "phone"
    if key in rubric.fields.address:
        return "address"
    if name != "caller_id" and is_id_key(key, rubric):
        return "id"
    if name == "name":
        return None if any(map(_OF_A_THING.search, item)) else "name"
    if name == "value" and "type" in item:  # A list of contacts: {"type": "Email", "value": …}
        name = str(item["type"]).lower()
    return next((kind for kind, pattern in _KEYS.items() if pattern.search(name)), None)


def _field(kind: Kind, value: str) -> Iterator[Detail]:
    has_digit = any(map(str.isdigit, value))
    if kind == "address":
        street, *rest = value.split(",")
        if re.search(r"[^\W\d]", street):
            yield Detail(kind, street.strip())
        yield from (Detail("zip", code) for code in re.findall(r"\b\d{5}\b", " ".join(rest)))
    elif kind == "name":
        if folded(value):
            yield Detail("id" if has_digit else "name", value)
    elif kind == "email":
        if "@" in value:
            yield Detail(kind, value)
    elif has_digit or (kind == "id" and value.isupper()):
        yield Detail(kind, value)


def _names_in_handle(detail: Detail) -> Iterator[Detail]:
    """A user id such as `sofia_kim_7287` may be the only place that gives the name."""
    found = _HANDLE.match(detail.value) if detail.kind in ("id", "email") else None
    if found and not _NOT_A_PERSON.search(f"{found[1]} {found[2]}"):
        yield Detail("name", f"{found[1]} {found[2]}".title())


def _spoken(call: Call) -> Iterator[Detail]:
    asked = ""
    for turn in call.turns:
        yield from details_in(turn.text, by_caller=turn.speaker == "caller", asked=asked)
        asked = turn.text if turn.speaker == "agent" else ""
    for value in _values(call):
        for _, leaf in leaves(value):
            if isinstance(leaf, str) and (" " in leaf or "@" in leaf):
                yield from details_in(leaf)


def _impersonal(call: Call, rubric: Rubric) -> set[str]:
    """Whole values under keys that name no person, such as a flight number or a product."""
    values = (leaf for value in _values(call) for leaf in leaves(value))
    named = {folded(str(leaf)) for key, leaf in values if re.search("flight|sku|model|^name$", key)}
    # A voucher's code may be spelt out as M-E-A-L, and the tool that issues it must keep its name.
    of_tools = {word for tool in call.tool_calls or () for word in name_words(tool.name)}
    return named | of_tools | business_words(rubric)


def _misheard(
    call: Call, found: list[Replacement], impersonal: set[str]
) -> Iterator[tuple[str, str]]:
    """Capitalised words that are nearly a known name, each with that name."""
    names = {folded(p) for item in found if item.kind == "name" for p in name_parts(item.original)}
    said = (word for turn in call.turns for word in re.findall(r"\b[A-Z][^\W\d_]{3,}", turn.text))
    for word in dict.fromkeys(said):
        key = folded(word)
        is_known = key in names or key.removesuffix("s") in names
        if not is_known and not any(key in words for words in (impersonal, NOT_NAMES, EVERYDAY)):
            yield from ((word, name) for name in get_close_matches(key, names, 1, MISHEARD))
