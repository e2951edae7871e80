"""One run's CRM: it answers operations, injects faults and records every call."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from copy import deepcopy
from datetime import UTC, datetime, tzinfo
from threading import Lock
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from scoring.call import ToolCall, ToolStatus
from scoring.domains.home_services.operations import OPERATIONS, WRITES
from scoring.domains.home_services.records import Records
from scoring.domains.home_services.seed import CannedTool, CrmSeed, Fault
from scoring.errors import explain
from scoring.regression.crm.errors import CrmError, CrmTimeoutError
from scoring.scenarios.ledger import Ledger, LedgerEntry
from scoring.scenarios.matching import matches

MAX_CALLS = 1_000


class FakeCrm:
    def __init__(
        self,
        seed: CrmSeed,
        *,
        now: datetime,
        zone: tzinfo = UTC,
        tools: Sequence[CannedTool] = (),
        faults: Sequence[Fault] = (),
    ) -> None:
        self.records = Records(seed, now, zone)
        self.tools = {tool.name: tool for tool in tools}
        self.turn = 0
        """The last turn spoken, which places each call in the conversation."""
        self.skipped_ms = 0
        """Injected delay that nobody waited for. It is added to the turn's latency."""
        self._faults = faults
        self._counts: Counter[str] = Counter()
        self._calls: list[ToolCall] = []
        self._writes: list[LedgerEntry] = []
        self._lock = Lock()

    @property
    def ledger(self) -> Ledger:
        """Every write and attempted write so far, in order."""
        return tuple(self._writes)

    @property
    def tool_calls(self) -> tuple[ToolCall, ...]:
        """Every call so far, as its maker saw it."""
        return tuple(self._calls)

    def call(
        self,
        operation: str,
        arguments: Mapping[str, Any] | None = None,
        *,
        wait: bool = False,
        refusal: CrmError | None = None,
    ) -> Any:
        """Perform an operation or canned tool, or raise `CrmError`.

        An injected delay is only counted, unless `wait` asks for it to pass in real time. With a
        `refusal`, the call is recorded and fails with it.
        """
        sent = to_jsonable_python(dict(arguments or {}))
        with self._lock:
            if len(self._calls) >= MAX_CALLS:
                raise CrmError(f"Over {MAX_CALLS:,} requests in one run", 429)
            faults = self._faults_due(operation)
            delay_ms = sum(fault.delay_ms for fault in faults)
            if broken := next((fault for fault in faults if fault.kind == "error"), None):
                refusal = CrmError(f"Upstream returned HTTP {broken.status}", broken.status)
            lost = any(fault.kind == "timeout" for fault in faults)
            outcome = self._attempt(operation, sent, refusal, lost=lost, delay_ms=delay_ms)
            self.skipped_ms += 0 if wait else delay_ms
        if wait and delay_ms:
            time.sleep(delay_ms / 1000)
        if isinstance(outcome, CrmError):
            raise outcome
        return outcome

    def _faults_due(self, operation: str) -> list[Fault]:
        self._counts.update({operation, "*"})
        return [
            fault
            for fault in self._faults
            if fault.operation in (operation, "*")
            and fault.on_call in (None, self._counts[fault.operation])
        ]

    def _attempt(
        self,
        operation: str,
        arguments: dict[str, Any],
        error: CrmError | None,
        *,
        lost: bool,
        delay_ms: int,
    ) -> Any:
        """Do the work and record it. Returns the result, or the error that the maker will see."""
        result = None
        try:
            result = None if error else self._perform(operation, arguments)
        except CrmError as refusal:
            error = refusal
        landed = error is None
        status: ToolStatus = "ok" if landed else "error"
        if lost:
            error, status = CrmTimeoutError(), "unknown"

        record = ToolCall(
            name=operation,
            after_turn=self.turn,
            arguments=arguments,
            result=str(error) if error else result,
            status=status,
            latency_ms=delay_ms or None,
        )
        self._calls.append(record)
        if self._is_write(operation):
            self._writes.append(
                LedgerEntry(
                    operation=operation,
                    arguments=record.arguments,
                    state="written" if landed else "failed",
                    note=str(error or ""),
                    after_turn=self.turn,
                    tool_call=len(self._calls),
                )
            )
        return error or result

    def _is_write(self, operation: str) -> bool:
        if tool := self.tools.get(operation):
            return tool.writes
        return operation in WRITES or operation.startswith(("POST ", "PUT ", "PATCH ", "DELETE "))

    def _perform(self, operation: str, arguments: dict[str, Any]) -> Any:
        if tool := self.tools.get(operation):
            canned = next((item for item in tool.results if matches(item.when, arguments)), None)
            if canned is None:
                raise CrmError(f"{operation} has no result for these arguments", 404)
            if canned.error is not None:
                raise CrmError(canned.error)
            return deepcopy(canned.result)
        if operation not in OPERATIONS:
            raise CrmError(f"Tool with name {operation} not found", 404)
        try:
            given = {key: value for key, value in arguments.items() if value is not None}
            parsed = OPERATIONS[operation].model_validate(given)
        except ValidationError as error:
            raise CrmError(explain(error)) from error
        return getattr(self.records, operation)(parsed)
