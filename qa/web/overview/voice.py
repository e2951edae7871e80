"""How the calls sounded, and where the time before a reply went."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from qa.insights.figures import Figures
from qa.web.charts import LineChart, Point, Series, Sparkline
from qa.web.charts.data import Colour
from qa.web.scope import Scope
from scoring.audio.figures import FIGURES, PARTS, TALK
from scoring.figures import counted

PART_COLOURS: tuple[Colour, ...] = ("teal", "blue", "pink", "orange")


@dataclass(frozen=True)
class VoicePanels:
    scope: Scope

    def measured(self) -> list[str]:
        return [name for name in TALK | PARTS if self.scope.history.overall.voice(name).calls]

    def rows(self) -> Iterator[dict[str, Any]]:
        history = self.scope.history
        for name in (name for name in self.measured() if name in TALK):
            value, calls = mean_in_words(history.overall, name)
            yield {
                "title": FIGURES[name].title,
                "value": value,
                "calls": calls,
                "url": self.scope.calls_url(counted=f"voice.{name}.calls"),
                "trend": Sparkline([figures.voice(name).value for _, figures in history.steps]),
            }

    def parts(self) -> LineChart | None:
        scope, measured = self.scope, self.measured()
        series = [
            Series(
                name.title(),
                scope.over_time(partial(_part_point, name), counted=f"voice.{name}.calls"),
                colour,
            )
            for name, colour in zip(PARTS, PART_COLOURS, strict=True)
            if name in measured
        ]
        if not series:
            return None
        title = "Where the time goes"
        return LineChart(title, scope.labels, series, unit="seconds", markers=scope.markers)


def mean_in_words(figures: Figures, name: str) -> tuple[str, str]:
    """The mean, and how many calls it is of."""
    mean = figures.voice(name)
    if mean.value is None:
        return "", ""
    return FIGURES[name].spell(mean.value), counted(mean.calls, "call")


def _part_point(name: str, figures: Figures, url: str) -> Point:
    if (ms := figures.voice(name).value) is None:
        return Point(None)
    return Point(ms / 1000, text="{} ({})".format(*mean_in_words(figures, name)), url=url)
