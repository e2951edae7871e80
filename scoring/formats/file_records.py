"""The decoded records of one file. Most are a call each; spans and single turns are gathered."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from scoring.call import Call
from scoring.errors import InputError, explained, printable
from scoring.formats import items, spans, traces
from scoring.formats.records import read_call, records_in


@dataclass(frozen=True)
class BadRecord:
    """What could not be read. `position`, such as "line 3", is blank for the file as a whole."""

    file: str
    position: str
    cause: str

    def __str__(self) -> str:
        return printable(f"{', '.join(filter(None, (self.file, self.position)))}: {self.cause}")


class Records:
    def __init__(self, file: str, report: Callable[[float], None], agent_speaker: str) -> None:
        self.file, self.report, self.agent_speaker = file, report, agent_speaker
        self._traces = traces.Gatherer()
        self._items: list[Any] = []
        self._is_first = True

    def read(self, value: object, position: str) -> Iterator[Call | BadRecord]:
        """The calls in one JSON value."""
        is_first, self._is_first = self._is_first, False
        # A log can have one message a line, and then the whole file is the conversation.
        if self._items or (is_first and position and _is_only_an_item(value)):
            self._items.append(value)
            return
        listed = records_in(value)
        records = [value] if listed is None else listed
        for number, record in enumerate(records, 1):
            places = (position, "" if listed is None else f"record {number}")
            yield from self.read_one(record, ", ".join(filter(None, places)))
            self.report(number / len(records))

    def read_one(self, record: object, position: str) -> Iterator[Call | BadRecord]:
        try:
            if isinstance(record, dict) and "turns" not in record and spans.recognises(record):
                with explained():
                    steps = spans.spans_in(record)
                for group in self._traces.add(steps):
                    yield from self._trace(group)
            else:
                yield read_call(record, agent_speaker=self.agent_speaker)
        except InputError as error:
            yield BadRecord(self.file, position, str(error))

    def gathered(self) -> Iterator[Call | BadRecord]:
        """The calls that only the end of the file completes."""
        if self._items:
            entries, self._items = self._items, []
            yield from self.read(entries, "")
        for group in self._traces.drain():
            yield from self._trace(group)

    def _trace(self, group: list[spans.Span]) -> Iterator[Call | BadRecord]:
        try:
            with explained():
                yield from traces.read(group)
        except InputError as error:
            yield BadRecord(self.file, f"trace {group[0].trace[:40]}", str(error))


def _is_only_an_item(value: Any) -> bool:
    return items.is_item(value) and "turns" not in value and "messages" not in value
