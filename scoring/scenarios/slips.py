"""A name or number as a speech recogniser gets it wrong, and the caller's correction."""

import re
from collections.abc import Iterable
from random import Random
from typing import NamedTuple

from scoring.speech.numbers import VALUES, spelled_out
from scoring.typed_values import DAY_NAMES, MONTH_NAMES

_DIGITS = tuple(VALUES)[:10]
_SOUNDS_LIKE = dict(zip("0123456789", "4932197635", strict=True))
_WORD = "|".join(_DIGITS)
# Not a date, a time, an amount or a year: those are what is asked for, and no slip in who asks.
_NUMBER = re.compile(
    r"(?<![\w$€£:./-])(?!\d{4}-\d\d-\d\d|(?:19|20)\d\d\b(?![ -]\d))"
    r"(?:[A-Z]{1,3}-?)?\d(?:[ ()-]{0,2}\d){3,}(?![\w:/]|-\d)"
    rf"|\b(?:(?i:{_WORD})[ ,-]+){{3,}}(?i:{_WORD})\b"
)
_DIGIT = re.compile(rf"\d|{_WORD}", re.I)
_NAME = re.compile(
    r"(?:(?i:name is|name['’]s|this is|it['’]s|i['’]m|i am) |^(?=\w+ \w+(?:[,.]|$)))"
    r"(?P<first>[A-Z][a-z]+) (?P<last>[A-Z][a-z]{2,})\b",
    re.M,
)
_CALENDAR = "|".join((*DAY_NAMES, *MONTH_NAMES)).title()
_NOT_A_NAME = re.compile(rf"\b({_CALENDAR}|Street|Road|Avenue|Drive|Lane)\b")
_CONFUSED = dict(zip("bdgkmnptvfsaeiou", "ptkgnmbdbszeieuo", strict=True))
_DOUBT = re.compile(
    r"\b(n['’]?t|not|unable to|couldn['’]t|can['’]t|cannot|don['’]t) (find|locate|see|match)"
    r"|\bno (record|match|account)|\b(spell|repeat) |\b(say|give me) that again",
    re.I,
)


class Slip(NamedTuple):
    said: str
    heard: str

    @property
    def is_number(self) -> bool:
        return not self.said.isalpha()

    def shows_in(self, reply: str) -> bool:
        """The agent read it back wrongly, in any form, or could do nothing with it."""
        if self.is_number:
            is_repeated = spelled_out(self.heard)[-4:] in spelled_out(reply)
        else:
            is_repeated = bool(re.search(r"\b" + r"\W{0,2}".join(self.heard) + r"\b", reply, re.I))
        return is_repeated or bool(_DOUBT.search(reply))

    @property
    def correction(self) -> str:
        spelling = "" if self.is_number else f", {'-'.join(self.said.upper())}"
        return f"That's not quite right. It's {self.said}{spelling}."


def details_in(line: str, names: Iterable[str] = ()) -> list[str]:
    """Surnames and long numbers. `names` are known to be the caller's."""
    introduced = (it for it in _NAME.finditer(line) if not _NOT_A_NAME.search(it[0]))
    surnames = [it["last"] for it in introduced]
    surnames += [last for name in names for last in name.split()[-1:] if last in line]
    alterable = (name for name in surnames if name.isalpha() and _CONFUSED.keys() & name[1:])
    return list(dict.fromkeys([*alterable, *_NUMBER.findall(line)]))


def slip_in(detail: str, random: Random) -> Slip:
    if detail.isalpha():
        place = random.choice([at for at, it in enumerate(detail) if at and it in _CONFUSED])
        return Slip(detail, detail[:place] + _CONFUSED[detail[place]] + detail[place + 1 :])
    # Among the last four, which is all that many agents read back.
    digit = random.choice(list(_DIGIT.finditer(detail))[-4:])
    other = _SOUNDS_LIKE[spelled_out(digit[0])]
    written = other if digit[0].isdigit() else _DIGITS[int(other)]
    return Slip(detail, detail[: digit.start()] + written + detail[digit.end() :])
