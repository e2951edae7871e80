"""The call list's filter bar: its menus, and a removable chip for each filter in force."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from django.db.models import QuerySet
from django.http import QueryDict
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from qa.agents.models import Agent
from qa.calls.models import Call
from qa.insights.filters import CountedCallFilter, figure_title
from qa.queries import prepared
from qa.web.calls.fields import shown_value
from qa.web.templatetags.components import words
from qa.worklists.saved_views import without_paging
from scoring.scorecard import BANDS

MAIN = ("agent", "standing_band", "standing_criterion", "standing_cap", "review")
MORE = (
    "outcome",
    "intent",
    "standing_dimension",
    "standing_status",
    "standing_partly_checked",
    "criterion",
    "confirmed",
    "rejected",
    "kind",
    "conflict",
    "unmet",
)
LINKED_ONLY = (
    *("band", "cap", "dimension", "status", "partly_checked"),
    *("score_from", "score_below", "counted", "field", "column", "like", "topic"),
)
RECENT_CALLS = 1000
"""The versions on offer are those of so many of the newest calls. Any other can be typed."""

_YES_OR_NO = {"true": "Yes", "false": "No"}
_FIXED: dict[str, Mapping[str, str]] = {
    "band": {name: words(name) for name in BANDS},
    "status": {name: str(label) for name, label in Call.Status.choices},
    "kind": {"challenge": "Challenge", "scenario_run": "Scenario run", "all": "Every kind"},
    "partly_checked": _YES_OR_NO,
    "conflict": _YES_OR_NO,
    "unmet": _YES_OR_NO,
    "review": {
        "queued": "In the queue",
        "flagged": "Flagged by hand",
        "reviewed": "Reviewed",
        "unreviewed": "Not reviewed",
        "awaiting_audit": "Awaiting audit",
        "audited": "Audited",
    },
    "order": {
        "oldest": "Oldest first",
        "standing_lowest": "Lowest score",
        "standing_highest": "Highest score",
        "lowest": "Machine's lowest",
        "highest": "Machine's highest",
    },
}
_NUMBERED = {"like": "one turn", "topic": "one from the overview"}
_UNSET = {"kind": "Live", "order": "Newest first"}


@dataclass(frozen=True)
class Menu:
    name: str
    label: str
    options: SafeString


@dataclass(frozen=True)
class Chip:
    label: str
    value: str
    without: str
    """The query string of the same list without this filter."""


@lru_cache(maxsize=200)
def _markup(options: tuple[tuple[str, str], ...], chosen: str) -> SafeString:
    """Escaping a page's 150 options takes longer than the database does over the list."""
    return format_html_join(
        "",
        '<option value="{}"{}>{}</option>',
        ((key, " selected" if key == chosen else "", text) for key, text in options),
    )


@prepared
def _recent_versions() -> QuerySet[Call, str]:
    newest = Call.objects.sealed().order_by("-occurred_at", "-id")
    return newest.values_list("agent_version", flat=True)[:RECENT_CALLS]


class Controls:
    def __init__(
        self, filterset: CountedCallFilter, parameters: QueryDict, agents: list[Agent]
    ) -> None:
        self._filterset, self._parameters, self._agents = filterset, parameters, agents

    def main(self) -> list[Menu]:
        names = (name for name in MAIN if name != "agent" or len(self._agents) > 1)
        return [self._menu(name) for name in names]

    def more(self) -> list[Menu]:
        return [self._menu(name) for name in MORE]

    def order(self) -> Menu:
        return self._menu("order")

    def zone(self) -> str:
        first, *others = self._filterset.zones
        return "each agent's time" if others else first.rpartition("/")[2].replace("_", " ")

    def versions(self) -> list[str]:
        return sorted(set(_recent_versions()) - {""})

    @cached_property
    def chips(self) -> list[Chip]:
        return [
            Chip(*self._in_words(name, value), self._without(name, value))
            for name in self._filterset.filters
            if name != "order"
            for value in self._given(name)
        ]

    def carried(self) -> Iterator[tuple[str, str]]:
        """What a link asked for that no control can show, so that the form does not drop it."""
        for name in (*MAIN, *MORE):
            yield from ((name, value) for value in self._given(name)[:-1])
        yield from ((name, value) for name in LINKED_ONLY for value in self._given(name))
        for name in ("since", "until"):
            yield from ((name, value) for value in self._given(name) if "T" in value)

    @cached_property
    def titles(self) -> dict[str, str]:
        return {
            name: criterion.title
            for rubric in self._filterset.rubrics.values()
            for name, criterion in rubric.criteria.items()
        }

    @cached_property
    def _options(self) -> dict[str, Mapping[str, str]]:
        agent = self._filterset.chosen.get("agent")
        rubrics = [
            rubric for pk, rubric in self._filterset.rubrics.items() if not agent or pk == agent.pk
        ]
        criteria = self._titled(name for rubric in rubrics for name in rubric.criteria)
        caps = self._titled(name for rubric in rubrics for name in rubric.cap_criteria)
        return {
            **_FIXED,
            **dict.fromkeys(("criterion", "confirmed", "rejected"), criteria),
            "cap": {"any": "Capped", "none": "Not capped", **caps},
            "intent": {name: words(name) for rubric in rubrics for name in rubric.intents},
            "outcome": {name: words(name) for rubric in rubrics for name in rubric.outcome_names},
            "dimension": {name: words(name) for rubric in rubrics for name in rubric.dimensions},
            "counted": {name: figure_title(name) for name in self._given("counted")},
            "agent": {agent.slug: agent.name for agent in self._agents},
        }

    def _in_words(self, name: str, value: str) -> tuple[str, str]:
        if name == "field":
            name, _, value = value.partition(":")
            return words(name), shown_value(name, value)
        if name in _NUMBERED:
            return self._label(name), _NUMBERED[name]
        return self._label(name), self._choices(name).get(value, value)

    def _choices(self, name: str) -> Mapping[str, str]:
        return self._options.get(name.removeprefix("standing_"), {})

    def _titled(self, names: Iterable[str]) -> dict[str, str]:
        return {name: self.titles[name] for name in sorted(set(names), key=self.titles.__getitem__)}

    def _menu(self, name: str) -> Menu:
        chosen = self._parameters.get(name, "")
        options = {"": _UNSET.get(name, "Any"), **self._choices(name)}
        if name == "order" and self._filterset.is_by_meaning:
            options = {"": "", "newest": options[""]} | options | {"": "Nearest first"}
        options.setdefault(chosen, words(chosen))
        return Menu(name, self._label(name), _markup(tuple(options.items()), chosen))

    def _label(self, name: str) -> str:
        return str(CountedCallFilter.declared_filters[name].label)

    def _given(self, name: str) -> list[str]:
        return [value for value in self._parameters.getlist(name) if value.strip()]

    def _without(self, name: str, value: str) -> str:
        rest = without_paging(self._parameters.urlencode())
        rest.setlist(name, [other for other in self._given(name) if other != value])
        return rest.urlencode()
