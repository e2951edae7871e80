"""Hiding callers' phones, emails, street addresses and names from a hosted model.

A value gets the same stand-in however it is spelt, so a wrong number still shows as wrong.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from copy import deepcopy
from functools import lru_cache
from typing import Any

from scoring.call import Call
from scoring.environment import setting
from scoring.errors import InputError
from scoring.formats import cells
from scoring.formats.cells import snake
from scoring.phones import country_of_number, is_phone, unpunctuated
from scoring.privacy import labels
from scoring.privacy.contacts import Phones, Streets, emails_in
from scoring.privacy.names import Names
from scoring.privacy.removal import Remover
from scoring.privacy.spans import Span, apart, replaced
from scoring.speech.words import folded
from scoring.tools import decoded
from scoring.values import with_contents, with_leaves

REVISION = 2
"""Part of a masking judge's version. Raise it when what is hidden changes."""

_STAND_IN = re.compile(r"(\[[A-Z]+_\d+\])")
_PEOPLE = (
    "customer|caller|contact|user|client|patient|passenger|guest|member|account|owner|tenant|holder"
    "|lead|recipient|travell?er|driver|technician|tech|doctor|person|receiver"
)
NAME_KEY = re.compile(rf"(first|last|middle|full|given|family|sur|{_PEOPLE})_?name$|^({_PEOPLE})$")
_PERSON_KEY = re.compile(rf"{_PEOPLE}|phone|mail|address|dob|birth")
_THING_KEY = re.compile(r"price|product|sku|variants")
ADDRESS_KEY = re.compile(r"street|(?<!mail_)(?<!ip_)address(_?(line_?)?1)?$")


def masks(choice: bool | None = None) -> bool:
    """`choice` is an agent's. The server's setting can overrule it only by turning masking on."""
    #: CALLQA_MASK_FOR_JUDGE: `1` masks whatever an agent's settings say. `0` turns masking off for
    #  commands that use no agent.
    stated = setting("CALLQA_MASK_FOR_JUDGE")
    try:
        asked = cells.boolean(stated) if stated else None
    except ValueError as error:
        raise InputError(f"CALLQA_MASK_FOR_JUDGE {error}") from None
    return asked is not False if choice is None else bool(choice or asked)


class Mask:
    """The stand-ins of one call. Card and id numbers are removed even where nothing is hidden.

    `public` is what the model is told of the business anyway. Its own names, numbers and addresses
    stay in the call, or the agent would seem to have made them up.
    """

    def __init__(self, *, hides: bool = True, public: str = "", country: str | None = None) -> None:
        self._hides, self._public, self._country = hides, public, country
        self._remover = Remover()
        self._finder: _Finder | None = None
        self._stand_ins: dict[tuple[str, str], str] = {}
        self._spellings: dict[str, list[str]] = defaultdict(list)

    def learn(self, call: Call) -> None:
        """Raises `CannotMaskError`, as `call` and `text` do."""
        self._remover = Remover.of(call)
        if self._hides:
            self._country = self._country or country_of_number(call.caller or "")
            self._find().study(call)

    def call(self, call: Call) -> Call:
        self.learn(call)
        call = self._remover.call(call)
        if not self._hides:
            return call
        # First, so that calls which share a prompt number it alike, and it stays cached.
        instructions = call.instructions and self._hide(call.instructions)
        caller = call.caller and self._hide(call.caller, key="caller")
        turns = tuple(
            turn.model_copy(update={"text": self._hide(turn.text, asked=asked)})
            for turn, asked in zip(call.turns, _questions(call), strict=True)
        )
        tool_calls = call.tool_calls and tuple(
            with_contents(t, self._json) for t in call.tool_calls
        )
        tools = tuple(
            tool.model_copy(update={"description": self._hide(tool.description)})
            for tool in call.tools
        )
        shown = {"instructions": instructions, "caller": caller, "turns": turns, "tools": tools}
        rest = self._json({"variables": call.variables, "end_reason": call.end_reason})
        return call.model_copy(update={**shown, **rest, "tool_calls": tool_calls, "metadata": {}})

    def text(self, text: str) -> str:
        """Words about the call that was last given, or about none."""
        text = self._remover.text(text)
        if not self._hides:
            return text
        self._find().hear(text)
        return self._hide(text)

    def reveal(self, text: str) -> str:
        """The model's own words, with each value as it was first spelt."""
        return _STAND_IN.sub(lambda found: (self._spellings[found[0]] or [found[0]])[0], text)

    def original(self, quote: str, text: str) -> str | None:
        """The words of `text` that a masked quote stands for."""
        spellings = (self._spellings.get(part) or [part] for part in _STAND_IN.split(quote))
        ways = (map(re.escape, sorted(some, key=len, reverse=True)) for some in spellings)
        found = re.search("".join(f"(?:{'|'.join(some)})" for some in ways), text)
        return found[0] if found else None

    def _find(self) -> "_Finder":
        if self._finder is None:
            self._finder = _Finder(self._country, self._public)
        return self._finder

    def _json(self, value: Any, key: str = "") -> Any:
        return with_leaves(value, self._leaf, self._key, key)

    def _leaf(self, value: Any, key: str) -> Any:
        if (inner := decoded(value)) is not value:
            return self._json(inner, key)
        text = _as_text(value, key)
        return value if text is None or (hidden := self._hide(text, key=key)) == text else hidden

    def _key(self, name: str) -> str:
        """Records are sometimes keyed by a phone, an email or a user's id."""
        return self._hide(name) if re.search(r"[\d@ ]", name) else name

    def _hide(self, text: str, *, asked: str = "", key: str = "") -> str:
        spans = self._find().spans_in(text, asked, key)
        return replaced(text, ((span, self._stand_in(span, text)) for span in spans))

    def _stand_in(self, span: Span, text: str) -> str:
        if (span.kind, span.value) not in self._stand_ins:
            number = 1 + sum(kind == span.kind for kind, _ in self._stand_ins)
            self._stand_ins[span.kind, span.value] = f"[{span.kind}_{number}]"
        stand_in, spelling = self._stand_ins[span.kind, span.value], text[span.start : span.end]
        if spelling not in self._spellings[stand_in]:
            self._spellings[stand_in].append(spelling)
        return stand_in


class _Finder:
    """What is learnt anywhere in a call is found everywhere in it."""

    def __init__(self, country: str | None, public: str) -> None:
        self._public, phones = _read_public(public, country)
        self._names, self._streets, self._phones = Names(), Streets(), deepcopy(phones)
        self._codes = ""

    def study(self, call: Call) -> None:
        records = [[tool.arguments, tool.result] for tool in call.tool_calls or ()]
        self._read([{"caller": call.caller}, call.variables, records], "")
        for turn, asked in zip(call.turns, _questions(call), strict=True):
            self.hear(turn.text, asked)
        for text in (call.instructions, call.end_reason):
            self.hear(text or "")

    def hear(self, text: str, asked: str = "") -> None:
        emails = list(emails_in(text))
        rest = replaced(text, ((span, ";") for span in emails))
        self._streets.hear(rest)
        streets = apart(self._streets.spans_in(rest))
        self._names.hear(replaced(rest, ((span, "home") for span in streets)), asked)

    def spans_in(self, text: str, asked: str, key: str) -> list[Span]:
        question = labels.labels_in(asked)
        label = labels.label_of_key(key) or min(question, default=None, key=labels.PHONE.__ne__)
        spans = (
            *emails_in(text),
            *self._streets.spans_in(text),
            *self._phones.spans_in(text, label),
            *self._names.spelled_in(text, asked, self._codes),
            *self._names.spans_in(text),
        )
        return [span for span in apart(spans) if span.value not in self._public]

    def _read(self, value: Any, key: str) -> None:
        value = decoded(value)
        if isinstance(value, dict):
            is_person = any(_PERSON_KEY.search(snake(name)) for name in (key, *value))
            is_thing = any(map(_THING_KEY.search, value))
            for name, item in value.items():
                is_name = name == "name" and (is_person or is_thing)
                self._read(item, ("thing" if is_thing else "full_name") if is_name else name)
        elif isinstance(value, list):
            for item in value:
                self._read(item, key)
        elif isinstance(value, str | int) and not isinstance(value, bool):
            self._note(str(value), key)

    def _note(self, text: str, key: str) -> None:
        if labels.label_of_key(key) == labels.PHONE and is_phone(text):
            self._phones.add(unpunctuated(text))
        elif NAME_KEY.search(snake(key)) and not re.search(r"[\d@]", text):
            self._names.add(text)
            self._public -= set(map(folded, text.split()))
        elif ADDRESS_KEY.search(snake(key)) and "@" not in text:
            self._streets.add(text)
        elif text.count(" ") > 1 or key == "name":
            self.hear(text)
        elif "_" in text:
            self._names.add_handles(text)
        elif re.search(r"(?:id|number|code)s?$", key, re.I):
            self._phones.references.add(folded(text))
            self._codes += f" {folded(text)}"


@lru_cache(maxsize=16)
def _read_public(public: str, country: str | None) -> tuple[frozenset[str], Phones]:
    """It is the same for all of an agent's calls, and often longer than any of them."""
    phones = Phones(country)
    known = (*emails_in(public), *Streets().spans_in(public), *phones.spans_in(public))
    proper = map(folded, re.findall(r"\b[A-ZÀ-Þ][^\W\d_]+", public))
    return frozenset({*(span.value for span in known), *proper}), phones


def _questions(call: Call) -> Iterator[str]:
    """For each turn, what the agent had last said if the turn is the caller's."""
    asked = ""
    for turn in call.turns:
        yield asked if turn.speaker == "caller" else ""
        if turn.speaker == "agent" and len(turn.text.split()) > 2:
            asked = turn.text


def _as_text(value: Any, key: str) -> str | None:
    is_phone_number = isinstance(value, int | float) and value >= 1_000_000
    if is_phone_number and labels.label_of_key(key) == labels.PHONE:
        return str(int(value))
    return value if isinstance(value, str) else None
