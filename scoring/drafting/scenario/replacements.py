"""Putting stand-ins in the place of a caller's details, and finding any that remain."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from scoring.call import Call
from scoring.drafting.scenario.forms import SHORTEST_NUMBER, Form, Replacement, forms_of
from scoring.privacy.known_values import WORD, KnownValues, Match
from scoring.rubric import Rubric
from scoring.speech.numbers import VALUES
from scoring.speech.words import folded
from scoring.tools import decoded
from scoring.values import leaves, objects, with_contents, with_leaves

_DIGIT_NAMES = {str(value): word for word, value in VALUES.items() if value < 10}
_INTRODUCED = re.compile(
    r"(name is|name's|this is|thanks|thank you|hi|hello|mrs?|ms|miss|dr)\W+$", re.I
)
_USED_AS_A_WORD = re.compile(
    r" (i|you|we|he|she|it|they|the|that|this|there|my|your|me|some\w+|do|morning|afternoon"
    r"|\d\w*|first|second|third|\w+th|twenty|thirty)\b",
    re.I,
)
_FIELD_NAME = re.compile(r"[a-z_]+")
_ID_KEY = re.compile(r"(^|_)ids?$|Ids?$")


def is_id_key(key: str, rubric: Rubric) -> bool:
    named = (*rubric.fields.customer, *rubric.fields.record, *rubric.fields.location)
    # A customer's `orders` lists values that are elsewhere under `order_id`.
    return key in named or f"{key.removesuffix('s')}_id" in named or bool(_ID_KEY.search(key))


class Replacer:
    def __init__(self, replacements: Iterable[Replacement], rubric: Rubric) -> None:
        self._rubric = rubric
        self._finder: KnownValues[Form] = KnownValues()
        self._short_ids: dict[str, str] = {}
        for replacement in replacements:
            for form in forms_of(replacement):
                self._finder.add(form.text, form)
            if replacement.kind == "id" and len(folded(replacement.original)) < SHORTEST_NUMBER:
                self._short_ids[replacement.original] = replacement.stand_in
        # A caller called Park must not rename Cedar Park.
        for phrase in (rubric.facts.company, *(area.text for area in rubric.facts.service_area)):
            if " " in phrase:
                self._finder.add(phrase, Form(phrase, phrase, None))

    def text(self, text: str) -> str:
        return self._rewrite(text, _in_kind)

    def without(self, text: str) -> str:
        """What is left of a text once the known values are taken out."""
        return self._rewrite(text, lambda match, said: " ")

    def _rewrite(self, text: str, write: Callable[[Match[Form], str], str]) -> str:
        parts, position = [], 0
        for match in self._matches(text):
            parts += [text[position : match.start], write(match, text[match.start : match.end])]
            position = match.end
        return "".join([*parts, text[position:]])

    def json(self, value: Any) -> Any:
        return with_leaves(decoded(value), self._leaf, self._key)

    def _key(self, name: str) -> str:
        return name if _FIELD_NAME.fullmatch(name) else self.text(name)

    def _leaf(self, value: Any, key: str) -> Any:
        if isinstance(value, bool) or not isinstance(value, str | int):
            return value
        is_short_id = str(value) in self._short_ids and is_id_key(key, self._rubric)
        text = self._short_ids[str(value)] if is_short_id else self.text(str(value))
        return int(text) if isinstance(value, int) and re.fullmatch(r"-?\d+", text) else text

    def call(self, call: Call) -> Call:
        """Only what a scenario or a replay reads is kept."""
        tool_calls = call.tool_calls and tuple(with_contents(t, self.json) for t in call.tool_calls)
        turns = tuple(turn.model_copy(update={"text": self.text(turn.text)}) for turn in call.turns)
        caller = call.caller and self.text(call.caller)
        changes = {"caller": caller, "turns": turns, "tool_calls": tool_calls}
        return call.model_copy(update=changes | {"id": "replay", "aliases": (), "metadata": {}})

    def found_in(self, value: Any) -> list[Replacement]:
        """The details that are still somewhere in a text or a JSON value, in any form."""
        texts = dict.fromkeys(_texts_in(value))
        forms = (match.value for text in texts for match in self._matches(text))
        # A stand-in may share a part with its original, such as an area code.
        found = (form.replacement for form in forms if folded(form.text) != folded(form.stand_in))
        return list(dict.fromkeys(filter(None, found)))

    def _matches(self, text: str) -> Iterator[Match[Form]]:
        position = 0
        for match in self._finder.matches_in(text):
            if match.start >= position and _is_meant(match, text):
                position = match.end
                if match.value.replacement:
                    yield match


def _texts_in(value: Any) -> Iterator[str]:
    """Every string and whole number in a JSON value, and the keys that may be data."""
    yield from (key for item in objects(value) for key in item if not _FIELD_NAME.fullmatch(key))
    yield from (str(leaf) for _, leaf in leaves(value) if isinstance(leaf, str | int))


def _is_spelled(match: Match[Form]) -> bool:
    return len(match.letters) > 1 and all(len(set(letter)) == 1 for letter in match.letters)


def _is_meant(match: Match[Form], text: str) -> bool:
    """Whether the words are this value, and do not just happen to spell it."""
    form, said = match.value, text[match.start : match.end]
    before, after = text[max(0, match.start - 20) : match.start], text[match.end : match.end + 20]
    kind = form.replacement.kind if form.replacement else "name"
    if said.isdigit() and re.match(r"\.\d\d\b", after) and len(said) == SHORTEST_NUMBER:
        return False
    if folded(form.text).isdigit() and kind != "birth_date":
        is_short = len(folded(form.text)) <= SHORTEST_NUMBER + 1
        is_amount = before.endswith("$") or bool(re.search(r":|\d\.\d\d$", said))
        return "joint" not in match.manners and not (is_short and is_amount)
    if kind in ("email", "id", "birth_date") and not folded(form.text).isalpha():
        return True
    if _is_spelled(match):
        return "joint" not in match.manners
    # "No, or" is not Noor.
    words = [word for word in map(folded, WORD.findall(form.text)) if word.isalpha()]
    if kind != "email" and match.letters != words and len(match.letters) > 1:
        return not form.is_ambiguous and min(map(len, match.letters)) > 3
    if not form.is_ambiguous or said == text or _INTRODUCED.search(before):
        return True
    starts_sentence = not before.strip() or before.rstrip()[-1] in ".!?"
    is_month = folded(said) in ("march", "april", "may", "june", "august")
    return said[0].isupper() and not (
        (starts_sentence or is_month) and _USED_AS_A_WORD.match(after)
    )


def _in_kind(match: Match[Form], said: str) -> str:
    """The stand-in, in the manner of the words that it replaces."""
    assert match.value.replacement
    stand_in, kind = match.value.stand_in, match.value.replacement.kind
    if kind == "birth_date":
        return stand_in
    if kind == "email" and "@" not in said and (match.manners != {"written"} or _is_spelled(match)):
        return stand_in.replace("@", " at ").replace(".", " dot ")
    if _is_spelled(match) and kind in ("name", "address", "other"):
        return " ".join("-".join(word.upper()) for word in stand_in.split())
    if "number" in match.manners:
        spoken = re.sub(r"[0-9]", lambda digit: f" {_DIGIT_NAMES[digit[0]]} ", stand_in)
        return " ".join(spoken.split())
    characters = [character for character in stand_in if character.isalnum()]
    if kind in ("phone", "id", "zip") and len(characters) == sum(map(str.isalnum, said)):
        return "".join(characters.pop(0) if old.isalnum() else old for old in said)
    if kind == "name" and "_" in said:
        stand_in = stand_in.replace(" ", "_")
    return stand_in.lower() if said.islower() else stand_in.upper() if said.isupper() else stand_in
