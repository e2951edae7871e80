"""Calls going out: the call format, each with its scorecard."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from qa.agents.models import RubricVersion
from qa.calls.fields import fields_of, recent_values
from qa.calls.models import Call, CallQuerySet, Scorecard
from qa.calls.rows import load_calls
from qa.calls.standing import StandingVerdict
from scoring.formats.tables import csv_lines
from scoring.scorecard import DIMENSIONS

BATCH_SIZE = 500

_CALL_COLUMNS = ("started_at", "duration_s", "agent_version", "caller", "end_reason")
_SCORECARD_COLUMNS = ("status", "score", "uncapped_score", "band", "provisional", "partly_checked")
CSV_COLUMNS = (
    "call_id",
    *_CALL_COLUMNS,
    *_SCORECARD_COLUMNS,
    "intent",
    "outcome",
    *DIMENSIONS,
    "caps",
    "deductions",
    "unchecked",
    "reviewed_score",
    "rubric",
    "judge",
    "transcript",
    "checked",
    "applicable",
    "gaps",
    "language",
    "inferred_tools",
    *("standing_score", "standing_band", "standing_caps", "standing_deductions", "decided"),
)


def export_calls(calls: CallQuerySet) -> Iterator[dict[str, Any]]:
    rows = calls.iterator(BATCH_SIZE)
    while batch := list(islice(rows, BATCH_SIZE)):
        yield from export_batch(batch)


def export_batch(calls: Sequence[Call]) -> list[dict[str, Any]]:
    """A call that is unscored, or sealed, has a null scorecard."""
    shown = [call.scorecard_id for call in calls if not call.is_blind and call.scorecard_id]
    cards = {
        card.call_id: card for card in Scorecard.objects.filter(pk__in=shown).with_deductions()
    }
    records = []
    for call, plain in zip(calls, load_calls(calls), strict=True):
        card = cards.get(call.pk)
        records.append(plain.to_json() | {"scorecard": card and _scorecard(call, card)})
    return records


def _scorecard(call: Call, stored: Scorecard) -> dict[str, Any]:
    scorecard = stored.to_plain(call)
    return scorecard.model_dump(mode="json") | {
        "reviewed_score": call.reviewed_score,
        "standing": StandingVerdict.of(call, scorecard).model_dump(mode="json"),
    }


def export_lines(
    calls: CallQuerySet, file_format: str, fields: Sequence[str] = ()
) -> Iterator[str]:
    """The lines of a `jsonl` or `csv` file. A CSV has `fields`, and those of the newest calls."""
    records = export_calls(calls)
    if file_format == "csv":
        columns = (*CSV_COLUMNS, *_own_columns(calls), *_field_columns(calls, fields))
        return csv_lines(columns, _csv_rows(records, columns))
    return (f"{json.dumps(record)}\n" for record in records)


def _csv_rows(records: Iterable[dict[str, Any]], columns: Sequence[str]) -> Iterator[list[Any]]:
    """One row a call, for a spreadsheet."""
    for record in records:
        card = record["scorecard"] or {}
        standing = card.get("standing", {})
        turns = enumerate(record["turns"], start=1)
        cells = {
            **record,
            **card,
            **{_column(name): value for name, value in card.get("dimensions", {}).items()},
            **(card.get("coverage") or {}),
            "gaps": "; ".join(f"{name}: {gap}" for name, gap in card.get("gaps", {}).items()),
            "inferred_tools": "; ".join(card.get("inferred_tools", ())),
            **{f"field_{name}": value for name, value in fields_of(record).items()},
            "call_id": record["id"],
            **_verdict_cells(card),
            **{f"standing_{name}": cell for name, cell in _verdict_cells(standing).items()},
            "decided": "; ".join(
                f"{name}: {each['label']} ({each['source']})"
                for name, each in standing.get("decided", {}).items()
            ),
            "unchecked": "; ".join(card.get("unchecked", ())),
            "transcript": "\n".join(f"{n}. {turn['speaker']}: {turn['text']}" for n, turn in turns),
        }
        yield [cells.get(column) for column in columns]


def _verdict_cells(verdict: dict[str, Any]) -> dict[str, Any]:
    return {
        "score": verdict.get("score"),
        "band": verdict.get("band"),
        "caps": "; ".join(cap["criterion"] for cap in verdict.get("caps", ())),
        "deductions": "; ".join(map(_deduction_text, verdict.get("deductions", ()))),
    }


def _own_columns(calls: CallQuerySet) -> list[str]:
    used = calls.order_by().values("scorecard__rubric_version")
    rubrics = (version.rubric for version in RubricVersion.objects.filter(pk__in=used))
    names = {name for rubric in rubrics for name in rubric.dimensions}
    return sorted(map(_column, names.difference(DIMENSIONS)))


def _field_columns(calls: CallQuerySet, asked: Sequence[str]) -> list[str]:
    names = {*asked, *recent_values(calls)} - {"language", "end_reason"}  # Those have columns.
    return [f"field_{name}" for name in sorted(names)]


def _column(dimension: str) -> str:
    """A rubric's own dimension could have the name of another column."""
    return dimension if dimension in DIMENSIONS else f"dimension_{dimension}"


def _deduction_text(deduction: dict[str, Any]) -> str:
    turns = ", ".join(map(str, deduction["turns"]))
    text = f"{deduction['criterion']} -{deduction['points']:g}"
    return f"{text} (turns {turns})" if turns else text
