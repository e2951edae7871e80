"""The overview's tiles, charts and tables, each linked to its calls."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from typing import Any

from calibration.rates import Rate
from qa.insights.figures import Figures
from qa.web.charts import BarChart, Limit, LineChart, Point, Series, Sparkline
from qa.web.charts.data import Colour
from qa.web.overview.voice import VoicePanels
from qa.web.scope import Scope
from qa.web.templatetags.components import words
from scoring.figures import counted
from scoring.scorecard import BANDS

BAND_COLOURS: tuple[Colour, ...] = ("green", "lime", "grey", "yellow", "orange", "red")
OUTCOME_COLOURS: dict[str, Colour] = {
    "booked": "blue",
    "rescheduled": "teal",
    "cancelled": "purple",
    "answered": "green",
    "lead": "lime",
    "callback": "yellow",
    "escalated": "pink",
    "declined": "grey",
    "abandoned": "orange",
    "failed": "red",
}
CAP_STATES: dict[str, tuple[str, Colour, dict[str, str]]] = {
    "capped": ("Capped", "red", {"standing_cap": "any", "standing_status": "scored"}),
    "undecided": (
        "No cap, partly checked",
        "grey",
        {"standing_cap": "none", "standing_partly_checked": "true"},
    ),
    "clear": (
        "Clear of every cap",
        "green",
        {"standing_cap": "none", "standing_partly_checked": "false"},
    ),
}


def mean_point(figures: Figures, url: str, *, key: str = "score") -> Point:
    mean = figures.mean(key)
    if mean.value is None:
        return Point(None)
    return Point(mean.value, mean.low, mean.high, f"{mean}, {figures.coverage(key)}", url)


def latency_point(figures: Figures, url: str, *, quantile: float) -> Point:
    if (seconds := figures.latency_s(quantile)) is None:
        return Point(None)
    replies = counted(figures.timed_turns(), "reply", "replies")
    calls = counted(figures.counts["timed"], "call")
    return Point(seconds, text=f"{seconds:g} s ({replies} in {calls})", url=url)


@dataclass(frozen=True)
class Panels:
    scope: Scope

    @property
    def _overall(self) -> Figures:
        return self.scope.history.overall

    def tiles(self) -> dict[str, Any]:
        figures = self._overall
        return {
            "score": figures.mean(),
            "coverage": figures.coverage(),
            "conversion": figures.conversion(),
            "capped": figures.cap_state("capped"),
            "median_s": figures.latency_s(0.5),
            "slowest_s": figures.latency_s(0.95),
            "timed_url": self.scope.calls_url(counted="timed"),
        }

    def gaps(self) -> list[tuple[str, Rate, str]]:
        """The calls that the scores say nothing, or not everything, about."""
        figures, url = self._overall, self.scope.calls_url
        return [
            ("Not scorable", figures.status("not_scorable"), url(standing_status="not_scorable")),
            ("Incomplete", figures.status("incomplete"), url(standing_status="incomplete")),
            (
                "Partly checked",
                figures.partly_checked(),
                url(standing_partly_checked="true", standing_status="scored"),
            ),
        ]

    def score(self) -> LineChart:
        points = self.scope.over_time(mean_point, order="standing_lowest")
        return self._lines("Mean score", [Series("Mean score", points)], unit="score")

    def dimensions(self) -> Iterator[dict[str, Any]]:
        for name, key in self._overall.dimensions(self.scope.rubric.dimensions).items():
            points = self.scope.over_time(partial(mean_point, key=key), counted=f"{key}.calls")
            series = [Series(words(name), points)]
            yield {
                "name": name,
                "mean": self._overall.mean(key),
                "coverage": self._overall.coverage(key),
                "url": self.scope.calls_url(counted=f"{key}.calls"),
                "docked": self._overall.counts[f"{key}.docked"],
                "docked_url": self.scope.calls_url(counted=f"{key}.docked"),
                "chart": self._lines(words(name), series, unit="score", small=True),
            }

    def bands(self) -> BarChart:
        series = [
            self._shares(words(name), colour, Figures.band, name, standing_band=name)
            for name, colour in zip(BANDS, BAND_COLOURS, strict=True)
        ]
        return self._bars("Bands", series)

    def outcomes(self) -> BarChart:
        series = [
            self._shares(
                words(name), colour, Figures.outcome, name, outcome=name, standing_status="scored"
            )
            for name, colour in _outcome_colours(self._overall).items()
        ]
        return self._bars("Outcomes", series)

    def cap_states(self) -> BarChart:
        series = [
            self._shares(label, colour, Figures.cap_state, name, **filters)
            for name, (label, colour, filters) in CAP_STATES.items()
        ]
        return self._bars("Capped calls", series)

    def caps(self) -> list[dict[str, Any]]:
        """Commonest first."""
        found = {name: self._overall.cap(name) for name in cap_names(self.scope)}
        return [
            {
                "name": name,
                "prevalence": cap,
                "url": self.scope.calls_url(standing_cap=name, standing_status="scored"),
                "unchecked_url": self.scope.calls_url(counted=f"cap_unchecked.{name}"),
                "trend": Sparkline([f.cap(name).rate.value for _, f in self.scope.history.steps]),
            }
            for name, cap in sorted(found.items(), key=lambda item: -item[1].found)
        ]

    def latency(self) -> LineChart:
        lines: tuple[tuple[str, float, Colour], ...] = (
            ("Median", 0.5, "blue"),
            ("95th percentile", 0.95, "purple"),
        )
        points = partial(self.scope.over_time, counted="timed")
        series = [
            Series(name, points(partial(latency_point, quantile=at)), colour)
            for name, at, colour in lines
        ]
        limit = Limit(self.scope.rubric.latency.slow_turn_s, "Slow turn")
        return self._lines("Time to reply", series, unit="seconds", limits=[limit])

    def voice(self) -> VoicePanels:
        return VoicePanels(self.scope)

    def _shares(
        self,
        label: str,
        colour: Colour,
        rate: Callable[[Figures, str], Rate],
        name: str,
        **filters: str,
    ) -> Series:
        points = self.scope.over_time(lambda f, url: Point.of_rate(rate(f, name), url), **filters)
        return Series(label, points, colour)

    def _lines(self, title: str, series: list[Series], **options: Any) -> LineChart:
        return LineChart(title, self.scope.labels, series, markers=self.scope.markers, **options)

    def _bars(self, title: str, series: list[Series]) -> BarChart:
        return BarChart(title, self.scope.labels, series, markers=self.scope.markers)


def cap_names(scope: Scope) -> list[str]:
    """A cap that only an older rubric had is listed while it has calls."""
    names = dict.fromkeys((*scope.rubric.cap_criteria, *scope.history.overall.named("cap")))
    return [name for name in names if name != "assertion_failed"]  # Only scenario runs have it.


def _outcome_colours(figures: Figures) -> dict[str, Colour]:
    """Of the outcomes that occur. A rubric's own take the colours that the others leave free."""
    seen = figures.named("outcome")
    colours = {name: colour for name, colour in OUTCOME_COLOURS.items() if name in seen}
    free = [colour for name, colour in OUTCOME_COLOURS.items() if name not in seen]
    spare = cycle([*free, *colours.values()])
    return dict(zip(sorted(seen.keys() - colours.keys()), spare, strict=False)) | colours
