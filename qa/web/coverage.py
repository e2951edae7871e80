"""What went unchecked, as the pages tell it, and where an admin can put it right."""

from collections import defaultdict
from dataclasses import dataclass

from django.urls import reverse

from qa.accounts.models import User
from qa.agents.models import Agent
from scoring.coverage import REMEDIES, main_gap
from scoring.rubric import Rubric
from scoring.scorecard import Gap, Scorecard

_PAGES: dict[Gap, str] = {
    "unknown_tool": "rubric:setup",
    "no_policy": "rubric:setup",
    "no_prices": "rubric:setup",
    "no_time_zone": "rubric:setup",
    "unread": "calls:upload",
    "no_tool_records": "calls:upload",
    "no_timings": "calls:upload",
    "no_speech_times": "calls:upload",
    "no_end_reason": "calls:upload",
}


@dataclass(frozen=True)
class Step:
    cause: str
    text: str
    url: str
    """Empty if this user cannot take the step, or no page does it."""


def step_for(gap: Gap, agent: Agent, user: User) -> Step:
    return Step(*REMEDIES[gap], _page(gap, agent) if user.is_admin else "")


def main_step(scorecard: Scorecard, rubric: Rubric, agent: Agent, user: User) -> Step | None:
    gap = main_gap(scorecard.gaps, rubric.cap_criteria)
    return step_for(gap, agent, user) if gap else None


def unchecked_by_cause(scorecard: Scorecard, rubric: Rubric) -> dict[str, list[tuple[str, bool]]]:
    """Titles, each with whether it could have capped the call. Those come first."""
    causes, caps = defaultdict(list), rubric.cap_criteria
    for name in sorted(scorecard.unchecked, key=lambda name: name not in caps):
        gap = scorecard.gaps.get(name)
        cause = REMEDIES[gap].cause if gap else "The reason was not recorded"
        causes[cause].append((rubric.title_of(name), name in caps))
    return dict(causes)


def _page(gap: Gap, agent: Agent) -> str:
    if gap in ("language", "needs_model_judge"):
        return reverse("settings:agent", args=[agent.slug])
    return agent.page_url(_PAGES[gap]) if gap in _PAGES else ""
