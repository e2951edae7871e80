"""Gold labels beside one judge version's own verdicts, in a fixed number of queries."""

from datetime import datetime
from typing import Any, NamedTuple

from django.contrib.postgres.aggregates import ArrayAgg
from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import F, OuterRef, QuerySet
from django.db.models.lookups import Exact

from calibration.confusion import HumanLabel, JudgeLabel, Pair
from qa.agents.models import Agent, JudgeVersion, RubricVersion
from qa.calls.models import Call, Deduction, Scorecard
from qa.gold.models import Evidence, GoldCall, GoldLabel, RunResult

_HUMAN: dict[str, HumanLabel] = {"pass": "pass", "fail": "fail", "not_applicable": "not_applicable"}


class Outcome(NamedTuple):
    """What a judge version made of one call."""

    status: str
    failed: frozenset[str]
    unchecked: frozenset[str]

    def on(self, criterion: str) -> JudgeLabel:
        if self.status != Call.Status.SCORED or criterion in self.unchecked:
            return "abstained"
        return "fail" if criterion in self.failed else "pass"


NOT_JUDGED = Outcome(Call.Status.PENDING, frozenset(), frozenset())


class Gold(NamedTuple):
    """The facts about a gold call that decide whether, and how much, its labels count."""

    split: str
    known_since: datetime
    probability: float
    occurred_at: datetime
    expired_at: datetime | None
    from_examples: bool | None
    """Whether it was planted with one of the rubric's examples, which the local judge is given."""

    def may_have_shaped(self, judge: JudgeVersion) -> bool:
        """A call outside the test split counts only for versions that cannot have learnt from it.

        With any few-shot example the whole examples split goes, which takes the examples' callers
        and all that was planted from them. Leaving out only the chosen calls would drop hard cases.
        So, too, a version that has learnt from reviews is tested on the test split alone.
        """
        if self.from_examples and not judge.is_paid:
            return True
        if self.split == GoldCall.Split.TEST:
            return False
        is_shown = self.split == GoldCall.Split.EXAMPLES and bool(judge.examples)
        return is_shown or judge.lesson_set_id is not None or self.known_since < judge.created_at


class Labelled(NamedTuple):
    """What a standing label says, as lightly as the figures need it. Many calls share one."""

    criterion: str
    evidence: str
    label: str
    wording: str
    origin: str
    revealed: bool
    constructed: bool

    def pair(self, outcome: Outcome, probability: float) -> Pair:
        chance = probability if self.evidence == Evidence.AUDIT else 1
        return Pair(_HUMAN.get(self.label, "unsettled"), outcome.on(self.criterion), chance)


def rubric_of(judge: JudgeVersion) -> RubricVersion:
    """Today's rubric if this version belongs to it; else the one that it was made with."""
    today = judge.agent.current_rubric()
    return today if judge.version_under(today.rubric) == judge.version else judge.rubric_version


def gold_calls(agent: Agent) -> dict[int, Gold]:
    rows = agent.gold_calls.values_list(
        "call",
        "split",
        "known_since",
        "call__audit_probability",
        "call__occurred_at",
        "call__expired_at",
        "call__planted__from_examples",
    )
    return {row[0]: Gold._make(row[1:]) for row in rows}


def standing_labels(agent: Agent) -> dict[Labelled, set[int]]:
    """Each with its calls. An audit gives a label on every criterion, nearly all of them alike."""
    labels = GoldLabel.objects.of(agent).standing().values_list(*Labelled._fields)
    grouped = labels.annotate(calls=ArrayAgg("call_id"))
    return {Labelled(*said): set(calls) for *said, calls in grouped}


def outcomes(judge: JudgeVersion) -> dict[int, Outcome]:
    """This version's verdict on each gold call: its scorecard, or else its first run's result.

    A later run never replaces a verdict, so running a judge again cannot buy better figures.
    """
    results = RunResult.objects.filter(run__judge=judge, call__gold__isnull=False).order_by(
        "-run_id"
    )
    found: dict[int, Outcome] = {}
    for call, outcome in (*_run_rows(results), *scorecard_outcomes(judge).items()):
        if outcome.status != Call.Status.INCOMPLETE or call not in found:
            found[call] = outcome
    return found


def scorecard_outcomes(judge: JudgeVersion) -> dict[int, Outcome]:
    failed = Deduction.objects.filter(scorecard=OuterRef("pk")).order_by().values("criterion")
    latest = (
        Scorecard.objects.filter(judge=judge, call__in=judge.agent.gold_calls.values("call"))
        # An outage during rescoring does not undo the verdict before it.
        .order_by("call_id", Exact(F("status"), Call.Status.INCOMPLETE), "-id")
        .distinct("call_id")
        .annotate(failed=ArraySubquery(failed))
    )
    return dict(_outcomes(latest))


def run_outcomes(run_id: int) -> dict[int, Outcome]:
    return dict(_run_rows(RunResult.objects.filter(run=run_id)))


def _run_rows(results: QuerySet[RunResult]) -> list[tuple[int, Outcome]]:
    return _outcomes(results.exclude(status=Call.Status.PENDING))


def _outcomes(verdicts: QuerySet[Any]) -> list[tuple[int, Outcome]]:
    rows = verdicts.values_list("call_id", "status", "failed", "unchecked")
    return [
        (call, Outcome(status, frozenset(failed), frozenset(unchecked)))
        for call, status, failed, unchecked in rows
    ]
