"""Which calls a rubric would score differently. No score is kept, and no paid judge is asked.

A worker does it, since it holds the sentence model already and the web server need not.
"""

from datetime import timedelta

from django.utils import timezone
from pydantic import BaseModel

from qa.accounts.models import User
from qa.agents.judges import judge_kind
from qa.agents.models import Agent, RubricTrial
from qa.calls.models import Call
from qa.calls.rows import load_calls
from qa.jobs.kinds import Attempt, job
from qa.jobs.models import Queue
from scoring.judges import make_judge
from scoring.rubric_text import RubricText
from scoring.score import score_call
from scoring.scorecard import Scorecard

SAMPLE_SIZE = 100
KEPT_FOR = timedelta(hours=1)


class ScoreSummary(BaseModel):
    """A scorecard without any of the call's words."""

    status: str
    score: float | None
    band: str | None
    outcome: str
    intent: str | None
    findings: frozenset[str]

    @classmethod
    def of(cls, card: Scorecard) -> "ScoreSummary":
        return cls(**dict(card), findings=frozenset(it.criterion for it in card.deductions))


class Change(BaseModel):
    call_pk: int
    before: ScoreSummary
    after: ScoreSummary
    checks_gained: int

    @property
    def found(self) -> list[str]:
        return sorted(self.after.findings - self.before.findings)

    @property
    def cleared(self) -> list[str]:
        return sorted(self.before.findings - self.after.findings)

    @property
    def points(self) -> float:
        return (self.after.score or 0) - (self.before.score or 0)


class Preview(BaseModel):
    sampled: int
    changes: list[Change]
    """The largest first."""
    better_checked: int
    less_checked: int
    stands_in: bool
    """The agent has a paid judge, so the local one scored both sides."""
    lacks_model: bool


def open_trial(*, agent: Agent, text: RubricText, user: User) -> RubricTrial:
    RubricTrial.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
    return RubricTrial.objects.create(agent=agent, user=user, text=text.text, base=text.base)


@job("Try a rubric on recent calls", Queue.JUDGE, can_cancel=False)
def try_rubric(attempt: Attempt, trial_id: int) -> None:
    """On the latest calls whose verdict the trial's user may see."""
    if not (trial := RubricTrial.objects.filter(pk=trial_id, result__isnull=True).first()):
        return
    calls = trial.agent.calls.live().open_to(trial.user).filter(scorecard__isnull=False)
    # One that was set aside would hang or crash the trial too.
    calls = calls.exclude(status=Call.Status.INCOMPLETE, outcome="unknown", scoring_failures__gt=0)
    rows = list(calls.order_by("-pk")[:SAMPLE_SIZE])
    rubrics = trial.agent.current_rubric().rubric, RubricText(trial.text, trial.base).rubric
    judge, pairs, lacks_model = make_judge("local"), [], False
    for row, call in zip(rows, load_calls(rows), strict=True):
        old, new = (score_call(call, rubric, judge) for rubric in rubrics)
        lacks_model |= "no_model" in new.gaps.values()
        gained = len(old.unchecked) - len(new.unchecked)
        before, after = ScoreSummary.of(old), ScoreSummary.of(new)
        pairs.append(Change(call_pk=row.pk, before=before, after=after, checks_gained=gained))
    changes = [pair for pair in pairs if pair.before != pair.after]
    preview = Preview(
        sampled=len(rows),
        changes=sorted(changes, key=lambda it: (-abs(it.points), not (it.found or it.cleared))),
        better_checked=sum(pair.checks_gained > 0 for pair in pairs),
        less_checked=sum(pair.checks_gained < 0 for pair in pairs),
        stands_in=judge_kind(trial.agent) != "local",
        lacks_model=lacks_model,
    )
    RubricTrial.objects.filter(pk=trial.pk).update(result=preview.model_dump(mode="json"))
