"""Where a call's words are repeated: in verdicts, in people's notes and in what models drafted."""

import re
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from django.db.models import Exists, Model, OuterRef, Q, QuerySet

from qa.calls.models import Call, Deduction, Scorecard
from qa.fixes.models import TARGET, Draft
from qa.gold.models import GoldLabel, PlantedCase, RunResult
from qa.insights.models import Contact, Occurrence, Pattern
from qa.releases.erasure import forget_earlier_texts
from qa.reviews.models import Comment, Finding, Flag, Review, Ruling
from qa.scenarios.models import Scenario

ERASED = "[erased]"
_PROSE_KEYS = {"quote", "reason", "status_reason", "outcome_cause", "supplied_outcome"}


class Place(NamedTuple):
    model: type[Model]
    path_to_call: str
    fields: tuple[str, ...]
    """Text, or JSON that has its text under `_PROSE_KEYS`."""

    def rows_of(self, pks: Collection[int]) -> QuerySet[Any]:
        return self.model._default_manager.filter(**{f"{self.path_to_call}__in": pks})


PLACES = (
    Place(Call, "pk", ("standing",)),
    Place(
        Scorecard,
        "call",
        ("status_reason", "outcome_cause", "supplied_outcome", "claims", "verdict"),
    ),
    Place(Deduction, "scorecard__call", ("reason", "quote")),
    Place(Flag, "call", ("note",)),
    Place(Comment, "call", ("text",)),
    Place(Review, "call", ("note",)),
    Place(Finding, "review__call", ("reason",)),
    Place(Ruling, "call", ("note",)),
    Place(GoldLabel, "call", ("note",)),
    Place(PlantedCase, "source", ("change",)),
    Place(RunResult, "call", ("scorecard",)),
    Place(Occurrence, "call", ("reason", "quote")),
    Place(Contact, "call", ("note",)),
)


def rewrite_quotations(pks: Collection[int], rewrite: Callable[[str], str]) -> None:
    def rewritten(value: Any, is_prose: bool) -> Any:
        if isinstance(value, dict):
            return {key: rewritten(item, key in _PROSE_KEYS) for key, item in value.items()}
        if isinstance(value, list):
            return [rewritten(item, False) for item in value]
        return rewrite(value) if is_prose and isinstance(value, str) else value

    for place in PLACES:
        for row in place.rows_of(pks).values("pk", *place.fields):
            after = {name: rewritten(row[name], True) for name in place.fields}
            if changed := {name: value for name, value in after.items() if value != row[name]}:
                place.model._default_manager.filter(pk=row["pk"]).update(**changed)


def blank_quotations_of(call: Call, texts: Collection[str]) -> None:
    def blanked(prose: str) -> str:
        quotes = (prose.strip("…"), *re.findall("“([^”]+)”", prose))
        is_quoted = any(quote and quote.strip("…") in text for quote in quotes for text in texts)
        return ERASED if is_quoted or any(text in prose for text in texts) else prose

    rewrite_quotations([call.pk], blanked)


def forget_what_was_made_from(pks: Collection[int]) -> None:
    """Whatever outlives these calls and may hold their words. Call it while they are whole."""
    for scenario in Scenario.objects.filter(source_call__in=pks):
        forget_earlier_texts(scenario=scenario)
    _blank_drafts(pks)
    _blank_intents(pks)


def _blank_drafts(pks: Collection[int]) -> None:
    """What a model wrote about a failure's findings may quote any of them."""
    failures = Occurrence.objects.filter(call__in=pks)
    alike = {f"pattern__{name}": OuterRef(f"fix__pattern__{name}") for name in TARGET}
    drafts = Draft.objects.filter(Exists(failures.filter(**alike)) | Q(fix__calls__in=pks))
    for field in ("rationale", "problem"):
        drafts.exclude(**{field: ""}).update(**{field: ERASED})


def _blank_intents(pks: Collection[int]) -> None:
    """An intent that only these calls had, and that no rubric knows, may be about the caller."""
    theirs = Call.objects.filter(pk__in=pks).exclude(intent="")
    others = Call.objects.exclude(pk__in=pks).exclude(intent="")
    for call in theirs.distinct("agent_id", "intent"):
        alike = {"agent": call.agent, "intent": call.intent}
        is_known = call.intent in call.agent.current_rubric().rubric.intents
        if not is_known and not others.filter(**alike).exists():
            Pattern.objects.filter(**alike).update(intent=ERASED)
            Scorecard.objects.filter(call__in=pks, intent=call.intent).update(intent=ERASED)
            theirs.filter(**alike).update(intent=ERASED)
