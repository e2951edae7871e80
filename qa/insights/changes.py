"""When the agent changed, for marking on charts."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from qa.agents.models import Agent
from qa.insights.periods import Period
from qa.releases.models import Release


@dataclass(frozen=True)
class Change:
    day: date
    name: str
    url: str = ""
    """Empty for a version that is known only from its calls."""


def changes_in(agent: Agent, period: Period, versions: Mapping[str, Period]) -> list[Change]:
    """Each once, from the best record: a deployment, a version's first call, or a promotion."""
    live = agent.deployments.filter(live_at__lte=period.moments[1])
    deployed = list(live.only("agent", "live_at", "version", "reverts", "gate_run"))
    changes = [
        Change(each.live_at.astimezone(period.zone).date(), str(each), each.get_absolute_url())
        for each in deployed
        if each.live_at
    ]
    named = {change.name for change in changes}
    changes += [
        Change(span.first, version)
        for version, span in list(versions.items())[1:]
        if version and version not in named
    ]
    days = {change.day for change in changes}
    gate_runs = {each.gate_run_id for each in deployed if each.gate_run_id}
    releases = agent.releases.filter(created_at__range=period.moments)
    for release in releases.exclude(kind=Release.Kind.FIRST).select_related("under_test"):
        name, day = release.under_test.name, release.created_at.astimezone(period.zone).date()
        if release.kind == Release.Kind.ROLLED_BACK:
            name = f"Back to {name}"
        elif name in versions or name in named or release.gate_run_id in gate_runs:
            continue
        if day not in days:
            changes.append(Change(day, name, release.get_absolute_url()))
    return [change for change in changes if change.day in period]
