"""Every figure of the overview again, with a column for each version of the agent."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from calibration.rates import Rate
from qa.insights.figures import Figures
from qa.web.overview.panels import cap_names
from qa.web.overview.voice import VoicePanels, mean_in_words
from qa.web.scope import Scope
from qa.web.templatetags.components import criterion_title, words
from scoring.audio.figures import FIGURES
from scoring.figures import counted
from scoring.scorecard import BANDS

MOST_VERSIONS = 5


@dataclass(frozen=True)
class Cell:
    value: str = ""
    detail: str = ""


Measure = tuple[str, Callable[[Figures], Cell], dict[str, str]]
"""A row's name, how to fill its cells, and the filters that list a cell's calls."""


def comparison(scope: Scope) -> dict[str, Any] | None:
    """The latest versions, or None if no call in the period names one."""
    seen = scope.history.versions
    named = [version for version in scope.versions if version and version in seen]
    if not (shown := named[-MOST_VERSIONS:]):
        return None

    def row(label: str, cell: Callable[[Figures], Cell], filters: dict[str, Any]) -> object:
        return label, [
            (cell(seen[version]), scope.calls_url(version=version, **filters)) for version in shown
        ]

    groups = {
        name: [row(*measure) for measure in group] for name, group in _measures(scope).items()
    }
    return {
        "columns": [(version, scope.versions[version]) for version in shown],
        "main": groups.pop(""),
        "groups": {name: rows for name, rows in groups.items() if rows},
        "older": len(named) - len(shown),
        "unnamed": seen[""].calls if "" in seen else 0,
    }


def main_measures(scope: Scope) -> list[Measure]:
    return [
        ("Calls", lambda figures: Cell(f"{figures.calls:,}"), {}),
        ("Mean score", partial(_mean, "score"), {"order": "standing_lowest"}),
        (scope.conversion_title, lambda f: _rate(f.conversion()), {"counted": "booking.booked"}),
        (
            "Capped",
            partial(_share, Figures.cap_state, "capped"),
            {"standing_cap": "any", "standing_status": "scored"},
        ),
    ]


def _measures(scope: Scope) -> dict[str, list[Measure]]:
    scored, overall = {"standing_status": "scored"}, scope.history.overall
    return {
        "": [*main_measures(scope), ("Median time to reply", _latency, {"counted": "timed"})],
        "Dimensions": [
            (words(name), partial(_mean, key), {"counted": f"{key}.calls"})
            for name, key in overall.dimensions(scope.rubric.dimensions).items()
        ],
        "Caps": [
            (
                criterion_title(name, scope.rubric),
                partial(_cap, name),
                {"standing_cap": name} | scored,
            )
            for name in cap_names(scope)
        ],
        "Voice": [
            (FIGURES[name].title, partial(_voice, name), {"counted": f"voice.{name}.calls"})
            for name in VoicePanels(scope).measured()
        ],
        "Bands": [
            (words(name), partial(_share, Figures.band, name), {"standing_band": name})
            for name in BANDS
        ],
        "Outcomes": [
            (words(name), partial(_share, Figures.outcome, name), {"outcome": name} | scored)
            for name in dict.fromkeys((*scope.rubric.outcome_names, *overall.named("outcome")))
        ],
    }


def _mean(name: str, figures: Figures) -> Cell:
    mean = figures.mean(name)
    if mean.value is None:
        return Cell()
    return Cell(f"{mean.value:.1f}", f"{mean.detail}; {figures.coverage(name)}")


def _rate(rate: Rate) -> Cell:
    if not rate.total:
        return Cell()
    return Cell(rate.percent, f"{rate.count:,} of {rate.total:,}; {rate.interval}")


def _share(rate: Callable[[Figures, str], Rate], name: str, figures: Figures) -> Cell:
    return _rate(rate(figures, name))


def _cap(name: str, figures: Figures) -> Cell:
    cap = figures.cap(name)
    if cap.is_floor:
        return Cell(
            f"≥ {cap.rate.percent}", f"{cap.found:,} of {cap.rate.total:,}; mostly unchecked"
        )
    return _rate(cap.rate)


def _voice(name: str, figures: Figures) -> Cell:
    return Cell(*mean_in_words(figures, name))


def _latency(figures: Figures) -> Cell:
    if (median := figures.latency_s(0.5)) is None:
        return Cell()
    calls = counted(figures.counts["timed"], "call")
    return Cell(f"{median:g} s", f"{calls}; 95% within {figures.latency_s(0.95):g} s")
