"""A file of human labels beside any judge's verdicts."""

from dataclasses import dataclass
from typing import Literal

from calibration.confusion import Pair
from scoring.errors import InputError
from scoring.figures import counted
from scoring.formats.tables import Row, Source, read_table

COLUMNS = ("call_id", "criterion", "human", "judge")
LOWEST_PROBABILITY = 1e-6
MAX_ERRORS_SHOWN = 10

_VERDICTS: tuple[Literal["pass", "fail"], ...] = ("pass", "fail")
_ALIASES = {
    "call": "call_id",
    "human_label": "human",
    "human_verdict": "human",
    "judge_label": "judge",
    "judge_verdict": "judge",
}


@dataclass(frozen=True)
class PairsFile:
    criteria: dict[str, list[Pair]]
    notes: tuple[str, ...]
    """What was assumed or left out, for the person who supplied the file."""


def read_pairs(source: Source) -> PairsFile:
    """Any bad row refuses the whole file: leaving it out could hide a miss."""
    table = read_table(source, required=COLUMNS, aliases=_ALIASES)
    first: dict[tuple[str, str], tuple[Row, Pair]] = {}
    errors = []
    for row in table:
        try:
            key, pair = (row.name("criterion"), row.text("call_id")), _pair(row)
            earlier, same = first.setdefault(key, (row, pair))
            if same != pair:
                raise row.error(
                    "call_id",
                    f"has other values for {key[0]} on {table.unit} {earlier.line}. Keep one row",
                )
        except InputError as error:
            errors.append(str(error))
    if len(errors) > MAX_ERRORS_SHOWN:
        errors[MAX_ERRORS_SHOWN:] = [f"{len(errors):,} rows are refused in all."]
    if errors:
        raise InputError("\n".join(errors))

    criteria: dict[str, list[Pair]] = {}
    for (criterion, _), (_, pair) in first.items():
        criteria.setdefault(criterion, []).append(pair)
    notes = []
    if repeats := len(table) - len(first):
        notes.append(f"Left out {counted(repeats, 'repeated row')}: each call counts once.")
    if 0 < (blank := sum(row.number("probability", high=1) is None for row in table)) < len(table):
        notes.append(f"Took the probability to be 1 in {counted(blank, 'row')} without one.")
    if unused := [column for column in table.columns if column not in (*COLUMNS, "probability")]:
        notes.append(f"Columns not used: {', '.join(unused)}.")
    return PairsFile(criteria, tuple(notes))


def _pair(row: Row) -> Pair:
    probability = row.number("probability", low=LOWEST_PROBABILITY, high=1)
    return Pair(row.choice("human", _VERDICTS), row.choice("judge", _VERDICTS), probability or 1)
