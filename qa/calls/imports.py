"""Importing the records of a file, in batches."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import islice

from qa.agents.models import Agent
from qa.calls.models import Call
from qa.calls.storing import Arrival, Result, store_calls
from scoring import call as plain
from scoring.formats import BadRecord
from scoring.formats.speakers import GUESSED

BATCH_SIZE = 1000
PROBLEMS_KEPT = 200


@dataclass
class ImportReport:
    counts: Counter[Result] = field(default_factory=Counter)
    bad_records: int = 0
    partly_read: int = 0
    guessed: int = 0
    """Calls whose source does not say which speaker is the agent."""
    problems: list[str] = field(default_factory=list)
    """The first `PROBLEMS_KEPT` bad records and conflicts, a line each."""
    on_problem: Callable[[str], None] | None = None

    def read(self, record: plain.Call | BadRecord) -> plain.Call | None:
        """Note a record, and give it back if it is a call."""
        if isinstance(record, BadRecord):
            self.bad_records += 1
            self._note(str(record))
            return None
        self.partly_read += bool(record.unread)
        self.guessed += GUESSED in record.metadata
        return record

    def count(self, arrival: Arrival) -> None:
        self.counts[arrival.result] += 1
        if arrival.result == "conflict":
            self._note(
                f"call {arrival.call_id!r}: a different call is already stored under this id. "
                "This one is kept beside it, unscored; give it another id to have it scored."
            )

    def _note(self, problem: str) -> None:
        if len(self.problems) < PROBLEMS_KEPT:
            self.problems.append(problem)
        if self.on_problem:
            self.on_problem(problem)

    @property
    def has_problems(self) -> bool:
        return bool(self.bad_records or self.counts["conflict"])

    def __str__(self) -> str:
        parts = {
            "updated": self.counts["updated"],
            "already stored": self.counts["duplicate"],
            "in conflict": self.counts["conflict"],
            "erased earlier and left out": self.counts["erased"],
            "unreadable": self.bad_records,
            "only partly read": self.partly_read,
            "with the agent guessed": self.guessed,
        }
        others = (f"{count:,} {name}" for name, count in parts.items() if count)
        return ", ".join([f"{self.counts['created']:,} imported", *others])


def import_records(
    *,
    agent: Agent,
    records: Iterable[plain.Call | BadRecord],
    kind: str = Call.Kind.LIVE,
    audit_rate: float | None = None,
    bulk: bool = True,
    are_clean: bool = False,
    on_problem: Callable[[str], None] | None = None,
    on_arrival: Callable[[Arrival], None] = lambda arrival: None,
) -> ImportReport:
    """Keep every good record, and report the others. Each batch is committed as it is stored."""
    report = ImportReport(on_problem=on_problem)
    calls = (call for record in records if (call := report.read(record)))
    while batch := list(islice(calls, BATCH_SIZE)):
        for arrival in store_calls(
            agent=agent,
            calls=batch,
            kind=kind,
            audit_rate=audit_rate,
            bulk=bulk,
            are_clean=are_clean,
        ):
            report.count(arrival)
            on_arrival(arrival)
    return report
