"""The lines of the call list. The template never gets a blind call's verdict to leak."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from qa.agents.models import JudgeVersion
from qa.calls.fields import stored_fields
from qa.calls.models import Call, Turn
from qa.calls.search_text import any_spelling, fold
from qa.queries import prepared
from qa.web.calls.fields import shown_value
from qa.web.templatetags.components import words
from qa.web.way_back import call_url
from scoring.rubric import Rubric
from scoring.transcript import sentences_in

if TYPE_CHECKING:
    from scoring.meaning.passages import Match

COLUMNS = (
    *("agent", "external_id", "occurred_at", "duration_s", "caller", "agent_version", "judge"),
    *("status", "score", "partly_checked", "intent", "outcome", "review_state", "severity"),
    *("standing", "standing_score", "standing_band", "standing_caps", "standing_criteria"),
    *("audits_due", "drawn_for_audit"),
)
"""All that `lines` reads of a call."""
FINDINGS_SHOWN = 2
EXCERPT_LENGTH = 130
_LEAD_IN = 30
_STEM_LENGTH = 5
_ENDING = re.compile(r"(?<=\w{4})(?:ed|ing|s)$")


@dataclass(frozen=True)
class ListedScore:
    status: str
    score: float | None
    band: str
    machine_score: float | None
    """Only where people have changed it."""
    intent: str
    outcome: str
    findings: list[tuple[str, bool]]
    """Titles, each with whether it capped the call."""
    more_findings: int
    marks: list[str]
    review: str


@dataclass(frozen=True)
class Line:
    url: str
    call_id: str
    when: tuple[str, str]
    duration_s: float | None
    caller: str
    source: str
    excerpt: tuple[str, str, str]
    """The words before a search's match, the match, and those after it."""
    cells: list[str]
    verdict: ListedScore | None


def lines(
    calls: Sequence[Call],
    *,
    query: str,
    list_query: str,
    columns: Sequence[str],
    matches: Mapping[int, "Match"],
    titles: Mapping[str, str],
    agents: Mapping[int, str],
    rubrics: Mapping[int, Rubric],
) -> list[Line]:
    """`agents` holds the names to show, if there is more than one."""
    if not calls:
        return []
    pattern = _sought(query)
    pks = [call.pk for call in calls]
    shown = {call.pk: matches[call.pk] for call in calls if call.pk in matches}
    said = (
        _from_the_match(shown)
        if shown
        else dict(_telling_turns(bool(pattern), calls=pks, pattern=pattern))
    )
    unexplained = [pk for pk, text in said.items() if not re.search(pattern, text or "", re.I)]
    fields = (
        stored_fields(Call.objects.sealed().filter(pk__in=pks)) if columns or unexplained else {}
    )
    for pk in unexplained:
        said[pk] = _telling_field(fields.get(pk, {}), pattern) or said[pk]
    judges = _judges(pks=list({call.judge_id for call in calls if call.judge_id}))
    provisional = {judge.pk for judge in judges if not judge.is_accepted}
    return [
        Line(
            url=call_url(call, list_query) + (f"#turn-{shown[call.pk].turn}" if shown else ""),
            call_id=call.external_id,
            when=_when(rubrics[call.agent_id].facts.local(call.occurred_at)),
            duration_s=call.duration_s,
            caller=call.caller,
            source=" · ".join(filter(None, (agents.get(call.agent_id), call.version_name))),
            excerpt=_excerpt(said.get(call.pk) or "", pattern),
            cells=_cells(fields.get(call.pk, {}), columns),
            verdict=None if call.is_blind else _verdict(call, titles, call.judge_id in provisional),
        )
        for call in calls
    ]


def _cells(fields: Mapping[str, str], columns: Sequence[str]) -> list[str]:
    return [shown_value(name, fields[name]) if name in fields else "" for name in columns]


def _telling_field(fields: Mapping[str, str], pattern: str) -> str | None:
    found = (name for name, value in fields.items() if re.search(pattern, value, re.I))
    return next((f"{words(name)}: {shown_value(name, fields[name])}" for name in found), None)


def _when(moment: datetime) -> tuple[str, str]:
    return f"{moment.day} {moment:%b %Y}", f"{moment:%H:%M %Z}"


def _verdict(call: Call, titles: Mapping[str, str], is_provisional: bool) -> ListedScore:
    caps, score = call.standing_caps, call.standing_score
    found = sorted(call.standing_criteria, key=lambda name: name not in caps)
    is_partial = call.standing["partly_checked"] if call.standing else call.partly_checked
    is_unsaid = is_partial and call.standing_band != "partly_checked"
    marks = {"provisional": is_provisional, "partly checked": is_unsaid}
    return ListedScore(
        status=call.status,
        score=score,
        band=call.standing_band,
        machine_score=None if call.score == score else call.score,
        intent=words(call.intent),
        outcome=words(call.outcome),
        findings=[
            (titles.get(name) or words(name), name in caps) for name in found[:FINDINGS_SHOWN]
        ],
        more_findings=len(found[FINDINGS_SHOWN:]),
        marks=[mark for mark, applies in marks.items() if applies and score is not None],
        review=_review(call),
    )


def _review(call: Call) -> str:
    if call.audits_due:
        return "Awaiting audit"
    if call.review_state == Call.ReviewState.REVIEWED:
        return "Reviewed"
    if call.severity is not None:
        return "In the queue"
    return "Audited" if call.drawn_for_audit else ""


def _sought(query: str) -> str:
    """A pattern for the starts of the query's longer words. It only chooses the excerpt."""
    found = re.findall(r"(?<![\w-])\w{3,}", fold(query))
    longest = max(map(len, found), default=0)
    long = (word for word in found if len(word) >= min(longest, 4))
    stems = (_ENDING.sub("", word)[:_STEM_LENGTH] for word in long)
    return "|".join(map(any_spelling, stems))


def _from_the_match(matches: Mapping[int, "Match"]) -> dict[int, str | None]:
    """Each turn that was found by meaning, from its nearest sentence on."""
    wanted = (Q(call=pk, number=match.turn) for pk, match in matches.items())
    return {
        pk: " ".join(list(sentences_in(text))[matches[pk].place :])
        for pk, text in Turn.objects.filter(Q(*wanted, _connector=Q.OR)).values_list("call", "text")
    }


@prepared
def _judges(*, pks: list[int]) -> QuerySet[JudgeVersion]:
    return JudgeVersion.objects.filter(pk__in=pks).defer("examples")


@prepared
def _telling_turns(
    is_search: bool, *, calls: list[int], pattern: str
) -> QuerySet[Call, tuple[int, str | None]]:
    """The first turn of each call that matches the search, or else the caller's opening words."""
    turns = Turn.objects.filter(call=OuterRef("pk")).order_by("number").values("text")
    opening = Subquery(turns.filter(speaker=Turn.Speaker.CALLER)[:1])
    text = (
        Coalesce(Subquery(turns.filter(text__iregex=pattern)[:1]), opening)
        if is_search
        else opening
    )
    return Call.objects.sealed().filter(pk__in=calls).values_list("pk", text)


def _excerpt(text: str, pattern: str) -> tuple[str, str, str]:
    found = re.search(rf"(?:{pattern})\w{{0,20}}", text, re.IGNORECASE) if pattern else None
    if not found:
        return text[:EXCERPT_LENGTH], "", ""
    start = max(found.start() - _LEAD_IN, 0)
    before = ("…" if start else "") + text[start : found.start()]
    return before, found[0], text[found.end() : found.end() + EXCERPT_LENGTH]
