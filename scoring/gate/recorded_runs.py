"""Runs that another harness recorded, one a row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from scoring.errors import InputError
from scoring.formats import cells
from scoring.formats.tables import Row, Source, Table, read_table
from scoring.gate.runs import SIDES, Run, ScenarioRuns, Side
from scoring.gate.thresholds import RuleName
from scoring.scorecard import DIMENSIONS, Dimension

REQUIRED = ("scenario", "side", "score")
COLUMNS = (*REQUIRED, "cap", "safety_critical")

_ALIASES = {"uncapped_score": "score", "caps": "cap", "capped": "cap", "safety": "safety_critical"}


@dataclass(frozen=True)
class Recording:
    suite: list[ScenarioRuns]
    notes: tuple[str, ...]
    """What was left out, for the person who supplied the file."""


@dataclass
class _Scenario:
    name: str
    safety_critical: bool | None = None
    runs: dict[Side, list[Run | None]] = field(default_factory=lambda: {side: [] for side in SIDES})


def read_recorded(
    source: Source,
    *,
    rule: RuleName = "confirm",
    cap_levels: Mapping[str, float] | None = None,
    dimensions: Sequence[Dimension] = DIMENSIONS,
) -> Recording:
    """Each side's rows are its runs in order, and a blank score is a run that ended in an error.

    A cap is its level (40) or its criterion, which `cap_levels` turns into a level. Only the
    confirm rule can do without the level, since it asks just whether a cap fired.
    """
    table = read_table(source, required=REQUIRED, may_be_blank=["score"], aliases=_ALIASES)
    are_flags = _caps_are_flags(table)
    scenarios: dict[str, _Scenario] = {}
    for row in table:
        name = " ".join(row.text("scenario").split())
        scenario = scenarios.setdefault(name.casefold(), _Scenario(name))
        if (is_critical := row.boolean("safety_critical")) is not None:
            if scenario.safety_critical not in (None, is_critical):
                raise row.error("safety_critical", f"contradicts an earlier row of {name}")
            scenario.safety_critical = is_critical
        run = _run(row, cap_levels or {}, are_flags, dimensions)
        if run and run.capped and run.cap is None and rule != "confirm":
            raise row.error("cap", f"has no level, which the {rule} rule needs. Write one, as 40")
        scenario.runs[row.choice("side", SIDES)].append(run)

    suite = [
        ScenarioRuns(
            each.name, bool(each.safety_critical), *(tuple(each.runs[side]) for side in SIDES)
        )
        for each in scenarios.values()
    ]
    _refuse_fractions(table, dimensions)
    used = {cells.squeeze(name) for name in (*COLUMNS, *dimensions)}
    unused = [c for c in table.columns if cells.squeeze(c) not in used]
    return Recording(suite, (f"Columns not used: {', '.join(unused)}.",) if unused else ())


def _run(
    row: Row, cap_levels: Mapping[str, float], caps_are_flags: bool, names: Sequence[Dimension]
) -> Run | None:
    if (score := _points(row, "score")) is None:
        return None
    cap, caps = _cap(row, cap_levels, caps_are_flags)
    dimensions = {name: _points(row, name) for name in names if row.text(name)}
    return Run(score=score, dimensions=dimensions, cap=cap, caps=caps)


def _points(row: Row, column: str) -> float | None:
    return row.number(column, low=0, high=100, whole=100)


def _caps_are_flags(table: Table) -> bool:
    """A cap column of yes and no, or of 1 and 0, says whether a cap fired and not at what level."""
    typed = {row.text("cap").casefold() for row in table}
    return typed <= cells.YES | cells.NO | cells.NOTHING


def _cap(
    row: Row, levels: Mapping[str, float], is_flag: bool
) -> tuple[float | None, tuple[str, ...]]:
    text = row.text("cap")
    if is_flag:
        return None, ("cap",) if row.boolean("cap") else ()
    if cells.number_readings(text):
        if (level := _points(row, "cap")) == 0:
            raise row.error("cap", "could mean no cap or a cap of 0. Leave it blank for no cap")
        return (None if level == 100 else level), ()
    if text.casefold() in cells.NOTHING | cells.NO:
        return None, ()
    parts = text.replace(";", ",").replace("|", ",").split(",")
    names = tuple(filter(None, map(cells.snake, parts)))
    if any(name not in levels for name in names):
        return None, names
    return min((levels[name] for name in names), default=None), names


def _refuse_fractions(table: Table, dimensions: Sequence[Dimension]) -> None:
    """On a scale of 0 to 1 no drop could reach an allowance, and everything would pass."""
    for column in filter(table.has, ("score", *dimensions)):
        if 0 < max((_points(row, column) or 0 for row in table), default=0) <= 1:
            raise InputError(
                f"{table.name}, column {column}: no value is over 1, but scores are out of 100. "
                "Multiply them by 100."
            )
