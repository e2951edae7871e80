"""Whether a judge version may be relied on. `qa.gold.acceptance` makes these decisions."""

from datetime import datetime

from django.utils import timezone

from calibration.acceptance import Limits
from qa.agents.models import Acceptance, Agent, JudgeVersion, Waiver
from scoring.frozen import Frozen
from scoring.rubric import Rubric

COMMAND_LINE = "the command line"


class WaiverUsed(Frozen):
    criterion: str
    reason: str
    expires_at: datetime
    by: str

    def __str__(self) -> str:
        until = f"{self.expires_at:%Y-%m-%d}"
        return f"{self.criterion} is waived until {until} by {self.by}: {self.reason}"


class AcceptanceState(Frozen):
    """What a release gate needs to know about its judge. Store it with the verdict."""

    accepted: bool
    waivers: tuple[WaiverUsed, ...]
    """Those in force on criteria that the judge is not proven on."""
    obstacle: str
    """Why a gate cannot pass with this judge, and what to do next. Empty if it can."""

    @property
    def may_pass(self) -> bool:
        return not self.obstacle


def judge_standing(judge: JudgeVersion, rubric: Rubric) -> AcceptanceState:
    """A gate may pass with an accepted judge, or with one whose every cap criterion is waived.

    Waivers alone leave its scores provisional, since nothing has been shown about them.
    """
    judge.refresh_from_db(fields=["accepted_at", "accepted_until"])
    latest = judge.acceptances.first()
    required = required_criteria(rubric)
    proven = latest.proven if latest and judge.is_accepted else []
    waivers = waivers_in_force(judge)
    unproven = [name for name in required if name not in proven]
    missing = [name for name in unproven if name not in waivers]
    may_pass = not missing and (judge.is_accepted or bool(required))
    return AcceptanceState(
        accepted=judge.is_accepted,
        waivers=tuple(_used(waivers[name]) for name in unproven if name in waivers),
        obstacle="" if may_pass else _obstacle(judge, latest, missing),
    )


def required_criteria(rubric: Rubric) -> list[str]:
    """The cap criteria that need the judge: those that acceptance is about."""
    return [name for name in rubric.cap_criteria if rubric.criteria[name].needs_judge]


def waivers_in_force(judge: JudgeVersion) -> dict[str, Waiver]:
    waivers = judge.waivers.filter(ended_at=None, expires_at__gt=timezone.now())
    return {waiver.criterion: waiver for waiver in waivers.select_related("author")}


def limits_of(agent: Agent, rubric: Rubric) -> dict[str, Limits]:
    latest = agent.limits.order_by("criterion", "-id").distinct("criterion")
    return dict.fromkeys(rubric.criteria, Limits()) | {
        row.criterion: Limits(false_pass=row.false_pass, precision=row.precision) for row in latest
    }


def _used(waiver: Waiver) -> WaiverUsed:
    return WaiverUsed(
        criterion=waiver.criterion,
        reason=waiver.reason,
        expires_at=waiver.expires_at,
        by=waiver.author.username if waiver.author else COMMAND_LINE,
    )


def _obstacle(judge: JudgeVersion, latest: Acceptance | None, missing: list[str]) -> str:
    if judge.is_accepted:
        state = f"was accepted before {', '.join(missing)} had a cap"
    elif latest is None:
        state = "is not accepted"
    elif latest.action == Acceptance.Action.ACCEPTED:
        state = "was accepted on a waiver that has run out"
    else:
        state = f"is not accepted: it was {latest.action}"
    return (
        f"The judge {judge} {state}. An admin can accept it under Calibration, or waive what is "
        "unproven with `callqa waive --all --reason TEXT --days N`."
    )
