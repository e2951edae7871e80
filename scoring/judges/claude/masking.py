"""Hides phone numbers, email addresses and card numbers from the judge.

A value gets the same placeholder however it is spelt, so a wrong number still shows as wrong.
"""

import re
from collections import defaultdict
from typing import Any

from scoring.call import Call

_DIGIT_NAMES = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_DIGITS = {name: str(digit) for digit, name in enumerate(_DIGIT_NAMES)} | {"oh": "0"}
_SAID = rf"\b(?:{'|'.join(_DIGITS)})\b"
_TIMES = {"double": 2, "triple": 3}
_ONE = rf"(?:\b(?:{'|'.join(_TIMES)}) )?(?:{_SAID}|\b\d\b)"
_DASH = r"\s?[-\u2010-\u2015]\s?"
_SENSITIVE = re.compile(
    r"(?P<date>\b[0-3]?\d-[0-3]?\d-20\d\d\b"
    r"|\b(?:19|20)\d\d-[01]\d-[0-3]\d(?:[T ]\d\d:\d\d[\d:.]*)?(?!\d))"
    r"|(?P<email>(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+"
    r"|\b\w{1,64}(?:(?:\.| dot | underscore )\w{1,64}){0,4} at \w{1,63}(?: dot \w{2,63}){1,3}\b)"
    r"|(?P<number>(?:(?<![\w$#])|(?<=%2B)|(?<=#)(?=\d{10}))(?:"
    rf"(?:\+?1[\s.-]?)?(?:\(\d{{3}}\)\s?|\d{{3}}(?:\.|{_DASH}))\d{{3}}(?:[\s.]|{_DASH})\d{{4}}"
    r"|\d{3}, \d{3}, \d{4}|\d{4}(?:(?:, |[.\u2010-\u2015])\d{4}){3}"
    r"|[+(]?\d(?:(?:[ \xa0\u202f-]|\) ?| \()?\d){6,18})(?=(?:x|ext)\.?\d|(?!\w))"
    rf"|{_ONE}(?:[ ,.-]{{1,3}}{_ONE}){{6,}})",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"(\[(?:PHONE|EMAIL|CARD)_\d+\])")
_NUMBER_KEY = re.compile("phone|mobile|number|card|caller|^(?:to|from|tel|cell)$", re.IGNORECASE)


class Mask:
    """The placeholders of one call."""

    def __init__(self) -> None:
        self._values: dict[str, list[str]] = defaultdict(list)
        self._spellings: dict[str, list[str]] = defaultdict(list)

    def call(self, call: Call) -> Call:
        caller = call.caller and self.text(call.caller)
        turns = [turn.model_copy(update={"text": self.text(turn.text)}) for turn in call.turns]
        tool_calls = call.tool_calls and tuple(
            tool.model_copy(
                update={"arguments": self._json(tool.arguments), "result": self._json(tool.result)}
            )
            for tool in call.tool_calls
        )
        return call.model_copy(
            update={
                "caller": caller,
                "turns": tuple(turns),
                "tool_calls": tool_calls,
                "end_reason": call.end_reason and self.text(call.end_reason),
            }
        )

    def text(self, text: str) -> str:
        return _SENSITIVE.sub(self._hide, text)

    def reveal(self, text: str) -> str:
        """The judge's own words, with each value as it was first spelt."""
        return _PLACEHOLDER.sub(lambda found: (self._spellings[found[0]] or [found[0]])[0], text)

    def original(self, quote: str, text: str) -> str | None:
        """The words of `text` that a masked quote stands for."""
        pattern = "".join(
            f"(?:{'|'.join(map(re.escape, self._spellings.get(part) or [part]))})"
            for part in _PLACEHOLDER.split(quote)
        )
        found = re.search(pattern, text)
        return found[0] if found else None

    def _json(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {self.text(str(k)): self._json(item, str(k)) for k, item in value.items()}
        if isinstance(value, list):
            return [self._json(item, key) for item in value]
        if isinstance(value, int | float) and value >= 1_000_000 and _NUMBER_KEY.search(key):
            return self.text(str(int(value)))
        return self.text(value) if isinstance(value, str) else value

    def _hide(self, found: re.Match[str]) -> str:
        spelling = found[0]
        if found["date"]:
            return spelling
        if found["email"]:
            kind, value = "EMAIL", spelling.lower()
            for said, written in ((" at ", "@"), (" dot ", "."), (" underscore ", "_")):
                value = value.replace(said, written)
        else:
            parts = re.findall(r"(?:(double|triple) )?(\d|[a-z]+)", spelling.lower())
            value = "".join(_DIGITS.get(one, one) * _TIMES.get(times, 1) for times, one in parts)
            value = value.lstrip("0")
            if spelling.isdigit() and len(spelling) < 10:  # A job or customer number.
                return spelling
            kind = "CARD" if len(value) > 12 and not spelling.startswith("+") else "PHONE"
        placeholder = f"[{kind}_{self._number(kind, value)}]"
        if spelling not in self._spellings[placeholder]:
            self._spellings[placeholder].append(spelling)
        return placeholder

    def _number(self, kind: str, value: str) -> int:
        """A phone number is the same one with or without its country or area code."""
        known = self._values[kind]
        for index, other in enumerate(known):
            short, long = sorted((value, other), key=len)
            if short == long or (kind == "PHONE" and len(short) >= 7 and long.endswith(short)):
                known[index] = long
                return index + 1
        known.append(value)
        return len(known)
