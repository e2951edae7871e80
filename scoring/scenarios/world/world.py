"""One run's world: it answers tool calls, injects faults and records every call."""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from email.message import Message
from threading import Lock
from typing import Any

from pydantic_core import to_jsonable_python

from scoring.call import ToolCall, ToolStatus
from scoring.regression.crm.errors import CrmError, CrmTimeoutError
from scoring.scenarios.ledger import Ledger, LedgerEntry, spell_write
from scoring.scenarios.patterns import matches
from scoring.scenarios.world.spec import Answer, Fault, Signature, WorldSpec
from scoring.scenarios.world.store import Store, UnansweredError
from scoring.storable import storable

MAX_CALLS = 1_000


@dataclass(frozen=True)
class HttpRequest:
    method: str
    path: str
    query: str
    headers: Message
    content: bytes

    def json(self) -> dict[str, Any]:
        try:
            body = storable(json.loads(self.content or b"{}"))
        except (ValueError, RecursionError) as error:
            raise CrmError("The body is not JSON") from error
        if not isinstance(body, dict):
            raise CrmError("The body must be a JSON object")
        return body


@dataclass(frozen=True)
class Specimen:
    """A fixed reply, for a platform that runs the agent itself and can be given only those."""

    when: Mapping[str, Any]
    """The arguments that it answers. A value may be a compiled pattern."""
    result: Any
    is_error: bool = False
    is_fallback: bool = False
    """It says that nothing was found, which may be wrong for arguments in another spelling."""


class World:
    def __init__(
        self, spec: WorldSpec, *, now: datetime, zone: tzinfo = UTC, faults: Sequence[Fault] = ()
    ) -> None:
        self.store = Store(spec, now, zone)
        self.tools = {tool.name: tool for tool in spec.tools}
        """The tools that the scenario declares."""
        self.turn = 0
        """The last turn spoken, which places each call in the conversation."""
        self.skipped_ms = 0
        """Injected delay that nobody waited for. It is added to the turn's latency."""
        self.unanswered: list[str] = []
        """Each call that the scenario has no answer for, and why. One makes the run an error."""
        self._faults = faults
        self._counts: Counter[str] = Counter()
        self._calls: list[ToolCall] = []
        self._writes: list[LedgerEntry] = []
        self._lock = Lock()

    @property
    def signatures(self) -> Mapping[str, Signature]:
        """Every tool that it answers, by name."""
        return self.tools

    @property
    def ledger(self) -> Ledger:
        """Every write and attempted write so far, in order."""
        return tuple(self._writes)

    @property
    def tool_calls(self) -> tuple[ToolCall, ...]:
        """Every call so far, as its maker saw it."""
        return tuple(self._calls)

    def transfers(self, name: str) -> bool:
        return name in self.signatures and self.signatures[name].transfers

    def has_no_handler(self, name: str) -> bool:
        """Whether a model's call comes straight here. A transfer is the voice platform's work."""
        return self.transfers(name)

    def call(
        self,
        operation: str,
        arguments: Mapping[str, Any] | None = None,
        *,
        wait: bool = False,
        refusal: CrmError | None = None,
    ) -> Any:
        """Answer one tool call, or raise `CrmError`.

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

    def serve(self, request: HttpRequest) -> Any:
        """Answer a request to the run's address that is not to `/tools/`."""
        refusal = UnansweredError("Send a tool call as POST /tools/{name}")
        return self.call(f"{request.method} {request.path[:100]}", refusal=refusal)

    def specimens(self, name: str, fresh: Callable[[], "World"]) -> Iterator[Specimen]:
        """In order, for a world that is as it began. `fresh` makes another, with no faults."""
        if (tool := self.tools.get(name)) is None:
            return
        for fixed in tool.results:
            error = "Unknown" if fixed.unknown else fixed.error
            yield Specimen(fixed.when, fixed.result if error is None else error, error is not None)
        for arguments in self.store.choices(tool):
            with suppress(CrmError):
                yield Specimen(arguments, fresh().call(name, arguments))
        if tool.action in ("find", "list") and tool.by:
            with suppress(CrmError):
                nothing = fresh().call(name, dict.fromkeys(tool.by, "\N{EMPTY SET}"))
                yield Specimen({}, nothing, is_fallback=True)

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
        answer = Answer()
        try:
            answer = answer if error else self._perform(operation, arguments)
        except CrmError as refusal:
            error = refusal
        if answer.error is not None:
            error = CrmError(answer.error)
        if answer.unknown:
            error = UnansweredError("No result is known for these arguments")
        if isinstance(error, UnansweredError):
            self.unanswered.append(f"{spell_write(operation, arguments)[:300]}: {error}")
        landed = error is None and not answer.refused
        status: ToolStatus = "error" if error else "ok"
        if lost:
            error, status = CrmTimeoutError(), "unknown"

        record = ToolCall(
            name=operation,
            after_turn=self.turn,
            arguments=arguments,
            result=str(error) if error else answer.result,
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
        return error or deepcopy(answer.result)

    def _is_write(self, operation: str) -> bool:
        if tool := self.signatures.get(operation):
            return tool.writes
        return operation.startswith(("POST ", "PUT ", "PATCH ", "DELETE "))

    def _perform(self, operation: str, arguments: dict[str, Any]) -> Answer:
        tool = self.tools.get(operation)
        if tool is None:
            raise UnansweredError(f"Tool with name {operation} not found")
        for fixed in tool.results:
            # A refusal must hold for every spelling that the action would accept.
            if matches(fixed.when, arguments) or (
                tool.action and self.store.fits(fixed.when, arguments)
            ):
                return fixed
        if tool.function:
            return Answer(result=self.store.run(tool.function, arguments))
        if tool.action:
            return self.store.act(tool, arguments)
        raise self._no_result(f"{operation} has no result for these arguments")

    def _no_result(self, message: str) -> CrmError:
        return UnansweredError(message)
