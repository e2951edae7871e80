"""Things that happen once, read from the rows that record them."""

from datetime import datetime, timedelta

from qa.agents.models import Acceptance, Agent
from qa.alerts.models import Topic
from qa.alerts.services import raise_alert
from qa.gold.misses import confirmed_misses

LOOK_BACK = timedelta(days=7)
SECOND_AUDIT_WAIT = timedelta(days=1)


def notice_missed_caps(agent: Agent, now: datetime) -> None:
    rubric = agent.current_rubric().rubric
    for miss in reversed(confirmed_misses(agent=agent, since=now - LOOK_BACK)):
        # Naming the call would tell a second reviewer what the first one found.
        if miss.call.audits_due and now - miss.confirmed_at < SECOND_AUDIT_WAIT:
            continue
        raise_alert(
            agent=agent,
            kind=Topic.MISSED_CAP,
            key=f"{miss.call.pk}:{miss.criterion}",
            text=f"A person found a cap that the judge missed in call {miss.call.pk}: "
            f"{rubric.title_of(miss.criterion)}.",
            path=miss.call.get_absolute_url(),
            call=miss.call,
        )


def notice_suspended_judges(agent: Agent, now: datetime) -> None:
    suspensions = Acceptance.objects.filter(
        judge__agent=agent, action=Acceptance.Action.SUSPENDED, created_at__gte=now - LOOK_BACK
    )
    for suspension in suspensions.select_related("judge").defer("figures"):
        raise_alert(
            agent=agent,
            kind=Topic.SUSPENDED_JUDGE,
            key=str(suspension.pk),
            text=f"The judge {suspension.judge} was suspended, so its scores are provisional "
            f"again. {suspension.reason}",
            path=agent.page_url("calibration:acceptance", judge=suspension.judge_id),
        )
