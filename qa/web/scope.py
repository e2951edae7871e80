"""The agent and period that a page of figures is about, and the links from figures to calls."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from django.urls import reverse
from django.utils import timezone

from qa.agents.models import Agent
from qa.insights.changes import changes_in
from qa.insights.conversion import conversion_title
from qa.insights.figures import Figures
from qa.insights.history import STRAY_CALLS, History, load_history, version_periods
from qa.insights.periods import Period
from qa.insights.totals import catch_up
from qa.web.access import Request, current_agent
from qa.web.charts import Marker, Point
from scoring.rubric import Rubric

PERIODS = {
    "7d": ("7 days", 7),
    "30d": ("30 days", 30),
    "8w": ("8 weeks", 56),
    "26w": ("6 months", 182),
    "all": ("All time", 0),
}
DEFAULT_PERIOD = "8w"


@dataclass(frozen=True)
class Scope:
    agent: Agent
    choice: str
    history: History
    versions: dict[str, Period]
    is_up_to_date: bool
    rubric: Rubric

    @classmethod
    def of(cls, request: Request, agent: Agent | None = None) -> Self:
        """Without `?period=`: the last eight weeks, or all time if few calls are that recent."""
        agent = agent or current_agent(request)
        is_up_to_date = catch_up(agent)
        rubric = agent.current_rubric().rubric
        zone = ZoneInfo(rubric.facts.time_zone)
        versions = version_periods(agent, zone)
        today = timezone.localdate(timezone=zone)
        first = min((span.first for span in versions.values()), default=today)
        last = max((span.last for span in versions.values()), default=today)
        choice = request.GET.get("period", "")
        if is_default := choice not in PERIODS:
            usual = Period.ending(today, days=PERIODS[DEFAULT_PERIOD][1])
            choice = DEFAULT_PERIOD if usual.first <= last and first <= today else "all"
        days = PERIODS[choice][1]
        period = Period.ending(today, days=days, zone=zone) if days else Period(first, last, zone)
        history = load_history(agent, period, request.user)
        if is_default and first < period.first and (recent := _calls(history)) < STRAY_CALLS:
            whole = load_history(agent, Period(first, last, zone), request.user)
            if _calls(whole) > 2 * recent:
                choice, history = "all", whole
        return cls(agent, choice, history, versions, is_up_to_date, rubric)

    @property
    def choices(self) -> dict[str, str]:
        return {key: label for key, (label, _) in PERIODS.items()}

    @property
    def query(self) -> str:
        """Carries the scope to another page of figures."""
        return urlencode({"agent": self.agent.slug, "period": self.choice})

    @property
    def conversion_title(self) -> str:
        return conversion_title(self.rubric)

    @cached_property
    def labels(self) -> list[str]:
        return [str(step) for step, _ in self.history.steps]

    @cached_property
    def markers(self) -> list[Marker]:
        period = self.history.period
        return [
            Marker(period.place(each.day), each.name, each.url or self.calls_url(version=each.name))
            for each in changes_in(self.agent, period, self.versions)
        ]

    def calls_url(self, period: Period | None = None, **filters: Any) -> str:
        """The list of a figure's calls. `counted` keeps out those that no figure here counts."""
        return self._during(period or self.history.period, self._filtered(filters))

    def over_time(self, point: Callable[[Figures, str], Point], **filters: Any) -> list[Point]:
        """`point` is given each step's figures and the address of its calls."""
        url = self._filtered(filters)
        return [point(figures, self._during(step, url)) for step, figures in self.history.steps]

    def _filtered(self, filters: dict[str, Any]) -> str:
        query = {"agent": self.agent.slug, "counted": "calls"} | filters
        return f"{self._call_list}?{urlencode(query)}"

    def _during(self, period: Period, url: str) -> str:
        return f"{url}&since={period.first}&until={period.last}"

    @cached_property
    def _call_list(self) -> str:
        return reverse("calls:list")


def _calls(history: History) -> int:
    return history.overall.calls + history.withheld
