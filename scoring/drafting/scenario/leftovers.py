"""What still looks personal in a draft, for a person to judge."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scoring.drafting.scenario.details import business_words
from scoring.drafting.scenario.forms import STREET_ENDINGS, Replacement
from scoring.drafting.scenario.mentions import NOT_NAMES, details_in
from scoring.drafting.scenario.replacements import Replacer
from scoring.rubric import Rubric
from scoring.scenarios.scenario import Scenario
from scoring.speech.words import folded
from scoring.typed_values import MONTH_NAMES, WEEKDAYS
from scoring.values import leaves

CONTEXT = 40
_CAPITALISED = re.compile(r"(?<=[\w,]\s)[A-ZÀ-ÖØ-Þ][^\W\d_A-Z]+(?: [A-ZÀ-ÖØ-Þ][^\W\d_A-Z]+)*")
_ADDRESSED = re.compile(r"(?:^|(?<=[.!?] ))[A-Z][a-z]+(?='s |’s | (?:said|told|will|is going) )")
_NUMBER = re.compile(r"(?<![\w$.,:/-])\d{3,}(?![\w:/-]|[.,]\d)")
_PRIVATE = re.compile(
    r"\b(?:pregnan\w+|cancer|chemo\w*|surgery|hospital|diabet\w+|disab\w+|wheelchair|oxygen|asthma"
    r"|ill(?:ness)?|sick|flu|covid|fever|pneumonia|dementia|dialysis|medication|heart attack"
    r"|divorc\w+|funeral|password|passcode|(?:gate|door|alarm|garage) code|lockbox|spare key"
    r"|key is under|social security|\d\d? years? old)\b",
    re.I,
)
_PLAIN = (
    NOT_NAMES
    | STREET_ENDINGS
    | {*MONTH_NAMES, *(name[:3] for name in MONTH_NAMES), *WEEKDAYS}
    | {"that", "it", "there", "what", "let", "he", "she", "nobody", "early", "suite", "someone"}
)


class Leftover(NamedTuple):
    text: str
    why: str
    context: str

    @property
    def is_a_value(self) -> bool:
        """Whether a stand-in can take its place. Otherwise the sentence needs rewriting."""
        return not _PRIVATE.fullmatch(self.text) and not re.fullmatch(r"\d{3}", self.text)


def find_leftovers(
    scenario: Scenario, replacements: Sequence[Replacement], rubric: Rubric
) -> list[Leftover]:
    """Doubts in speech come first, as they are the likeliest to be real."""
    stand_ins = [item.model_copy(update={"original": item.stand_in}) for item in replacements]
    invented = Replacer(stand_ins, rubric)
    plain = _PLAIN | business_words(rubric)
    plain |= {folded(word) for item in replacements for word in item.stand_in.split()}
    plain |= {item.stand_in[:4] for item in replacements if item.kind == "birth_date"}
    document = scenario.to_json()
    spoken = [document.pop(key, None) for key in ("description", "conversation", "expect")]
    found: dict[str, Leftover] = {}
    for part in (*spoken, document):
        for text in dict.fromkeys(leaf for _, leaf in leaves(part) if isinstance(leaf, str)):
            for said, why in _doubts(text, is_speech=part is not document):
                words = [folded(word) for word in invented.without(said).split()]
                if any(word and word not in plain for word in words):
                    found.setdefault(folded(said), Leftover(said, why, _around(said, text)))
    return list(found.values())


def _doubts(text: str, *, is_speech: bool) -> Iterator[tuple[str, str]]:
    if not is_speech and len(text.split()) < 5 and "@" not in text:
        return  # A label or an id in the CRM or a canned result, and not prose.
    for detail in details_in(text, by_caller=is_speech):
        yield detail.value, f"Looks like a personal {detail.kind.replace('_', ' ')}"
    for pattern, why in (
        (_CAPITALISED, "May be a name or a place"),
        (_ADDRESSED, "May be a name or a place"),
        (_NUMBER, "An unexplained number"),
        (_PRIVATE, "A private matter"),
    ):
        yield from ((found[0], why) for found in pattern.finditer(text))


def _around(said: str, text: str) -> str:
    at = max(text.find(said), 0)
    start, end = max(0, at - CONTEXT), at + len(said) + CONTEXT
    return f"{'…' * (start > 0)}{text[start:end]}{'…' * (end < len(text))}"
