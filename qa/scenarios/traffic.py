"""What an agent's recent live calls were about, which tools they used, and what was found."""

from collections import defaultdict
from dataclasses import dataclass

from qa.accounts.models import User
from qa.agents.models import Agent
from qa.calls.models import Call, ToolCall
from qa.scenarios.promotion import is_well_handled

RECENT_CALLS = 1_000
_UNFINISHED = ("abandoned", "failed")


@dataclass(frozen=True)
class Traffic:
    """Each list has the latest call first."""

    calls: list[Call]
    by_intent: dict[str, list[Call]]
    by_tool: dict[str, list[Call]]
    by_criterion: dict[str, list[Call]]


def traffic_of(agent: Agent, user: User) -> Traffic:
    live = Call.objects.live().open_to(user).filter(agent=agent, standing_score__isnull=False)
    fields = ("intent", "outcome", "standing_score", "standing_criteria", "partly_checked")
    calls = list(live.only(*fields, "audits_due").order_by("-occurred_at", "-id")[:RECENT_CALLS])
    tools: dict[int, list[str]] = defaultdict(list)
    uses = ToolCall.objects.filter(call__in=calls).order_by().values_list("call", "name")
    for pk, name in uses.distinct():
        tools[pk].append(name)
    traffic = Traffic(calls, defaultdict(list), defaultdict(list), defaultdict(list))
    for call in calls:
        traffic.by_intent[call.intent].append(call)
        for name in tools[call.pk]:
            traffic.by_tool[name].append(call)
        for name in call.standing_criteria:
            traffic.by_criterion[name].append(call)
    return traffic


def best_of(calls: list[Call]) -> Call | None:
    """The one to protect, if any was handled well."""
    good = (
        call
        for call in calls
        if is_well_handled(call) and call.outcome not in _UNFINISHED and not call.audits_due
    )
    return max(good, key=lambda call: (not call.partly_checked, call.standing_score), default=None)
