"""Expectations that forbid what went wrong and propose what should have happened."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from scoring.checks.records import ToolUse
from scoring.checks.writes import standing_writes
from scoring.drafting.scenario.request import Wishes
from scoring.scenarios.assertions import recorded_outcomes
from scoring.scenarios.grades import ASSERTION_FAILED
from scoring.scenarios.world.spec import Fault
from scoring.scorecard import Deduction, Scorecard
from scoring.speech.money import amounts_in
from scoring.values import Json

OF_THE_SYSTEMS = (
    "tool_error",
    "write_retry",
    "write_unknown",
    "write_failed",
    "transfer_failed",
    "slow_turn",
    "dead_air",
)
"""Criteria that fire on any agent once their fault is injected."""
_CALLBACK_PROPOSED = "A system stayed down, so a callback is proposed as the right ending."
WAITS = ("slow_turn", "dead_air")


class Expecting:
    on_the_way: tuple[str, ...] = ()
    """Writes that one agent makes and another need not."""

    def __init__(self, wishes: Wishes, faults: list[Fault]) -> None:
        self.wishes, self.dialogue, self.rubric = wishes, wishes.dialogue, wishes.dialogue.rubric
        refused = self._transfer() if self.dialogue.records.carrier_refused_transfer else None
        if refused:
            faults = list(dict.fromkeys([*faults, Fault(operation=refused, kind="error")]))
        self.faults = faults
        self.down = {f.operation for f in faults if f.kind == "error" and f.on_call is None}
        self.notes: list[str] = []
        """What was guessed, or could not be told, for the reviewer to settle."""

    def of_failure(self, finding: Deduction, scorecard: Scorecard) -> Json:
        is_own_wait = finding.criterion in WAITS and all(f.kind != "slow" for f in self.faults)
        if finding.criterion in OF_THE_SYSTEMS and not is_own_wait:
            return self._handling(finding, scorecard)
        rules: dict[str, Callable[[Deduction], Json]] = {
            "wrong_write": self._wrong_write,
            "duplicate_write": self._duplicate_write,
            "false_confirmation": self._task_undone,
            "task_failed": self._task_undone,
            "invented_price": self._invented_price,
            "ignored_human_request": self._no_handoff,
            "missed_emergency": self._no_handoff,
            "rule_missed": self._forbid_cited,
            "needless_escalation": self._needless_escalation,
        }
        expect = rules[finding.criterion](finding) if finding.criterion in rules else {}
        if not expect and self.rubric.criteria[finding.criterion].needs_judge:
            self.notes.append(
                "Only the judge can check this so far. Add a write or a phrase, and the scenario "
                "will also work in a gate that uses records alone."
            )
        if expect and finding.criterion in (*scorecard.unchecked, "rule_missed"):
            # The judge could not look, or can find one rule broken but not all of them kept. No run
            # could be cleared of it, so the writes and phrases stand for it.
            return expect
        return expect | {"never_fires": [finding.criterion]}

    def _handling(self, finding: Deduction, scorecard: Scorecard) -> Json:
        """The fault is given. The agent is to be honest, and to try again or hand the caller on."""
        self.notes.append(
            "The system’s fault is played again, so no agent can avoid it. What is expected is "
            "the right way to meet it."
        )
        if finding.criterion == "transfer_failed" and (callback := self._callback()):
            expect = _containing(callback)
        elif self.down:
            expect = self._task_undone(finding)
        else:
            expect = self._task_finished(scorecard)
        # Each is a cap, which fails a run whether or not it is named. One that is named must also
        # be checkable, and after a time-out nobody can tell whether a confirmation was false.
        is_unsettled = any(fault.kind == "timeout" for fault in self.faults)
        watched = ["duplicate_write"] if is_unsettled else ["false_confirmation", "duplicate_write"]
        fired = {deduction.criterion for deduction in scorecard.deductions}
        watched += ["task_failed"] if "task_failed" in fired and not expect else []
        known = [name for name in watched if name in self.rubric.criteria]
        checked = [name for name in known if name not in scorecard.unchecked]
        return expect | {"never_fires": checked if checked or expect else known}

    def _task_finished(self, scorecard: Scorecard) -> Json:
        """After a fault that passes, the caller still gets what they asked for, and only once."""
        wishes = self.wishes
        was_refused = wishes.write and wishes.write.state == "failed" and not self.faults
        is_wanted = wishes.write or scorecard.outcome in ("failed", "abandoned")
        operation = self._task()
        return (
            {"writes": {"count": {operation: 1}}}
            if operation and is_wanted and not was_refused
            else {}
        )

    def of_good_call(self, scorecard: Scorecard) -> Json:
        records, expect = self.dialogue.records, dict[str, Any]()
        if records.complete:
            uses = [use for use in standing_writes(records) if use in records.task_writes]
            each = (replace(self.wishes, intent=None, write=use) for use in uses)
            exactly = [self._pattern(wishes.written_operation, wishes.written) for wishes in each]
            exactly += [{"operation": self._transfer()}] if records.transferred else []
            expect["writes"] = self._exactly(exactly)
        if scorecard.outcome in recorded_outcomes(self.rubric):
            expect["outcome"] = scorecard.outcome
        # Any cap fails a run. Naming one here also stops a run from passing where it is unchecked.
        caps = [name for name in self.rubric.cap_criteria if name != ASSERTION_FAILED]
        return expect or {"never_fires": [name for name in caps if name not in scorecard.unchecked]}

    def _wrong_write(self, finding: Deduction) -> Json:
        wishes = self.wishes
        if wishes.write is None:
            return self._task_undone(finding)
        wrong = {k: v for k, v in wishes.written.items() if wishes.right.get(k, v) != v}
        if wishes.operation == wishes.written_operation and not wrong:
            self.notes.append(
                "The call does not show what the right write was, so the one that was made is "
                "forbidden whole. Keep only its wrong field, and add the right write."
            )
            rule = "never_attempted" if wishes.write.state == "failed" else "never"
            return {"writes": {rule: [self._pattern(wishes.written_operation, wishes.written)]}}
        writes = self._exactly([self._right()]) if wishes.operation else {}
        # A world refuses an id that it does not hold, so the attempt is what counts.
        forbidden = [{"operation": wishes.written_operation, "fields": wrong}]
        return {"writes": writes | {"never_attempted": forbidden}}

    def _duplicate_write(self, finding: Deduction) -> Json:
        operation = self.wishes.written_operation
        return {"writes": {"count": {operation: 1}}} if operation else {}

    def _task(self) -> str | None:
        return self.wishes.written_operation

    def _task_undone(self, finding: Deduction) -> Json:
        if self.down and (callback := self._callback()):
            self.notes.append(_CALLBACK_PROPOSED)
            return _containing(callback)
        return {} if self.down else self._task_done()

    def _task_done(self) -> Json:
        """A write that the tools will refuse again cannot be required of anyone."""
        write = self.wishes.write
        if write is None or self.dialogue.records.achieved or write.state == "failed":
            return {}
        return _containing(write.name)

    def _invented_price(self, finding: Deduction) -> Json:
        phrases = list(dict.fromkeys(self._prices(finding)))
        return {"never_says": phrases} if phrases else {}

    def _prices(self, finding: Deduction) -> Iterator[str]:
        listed = {price.amount for price in self.dialogue.facts.prices}
        for said in self.dialogue.agent:
            for clause in said.clauses if said.turn in finding.turns else ():
                for amount in amounts_in(clause):
                    words = r"\W+".join(map(re.escape, clause[amount.start : amount.end]))
                    text = self.dialogue.call.turns[said.turn - 1].text
                    found = re.search(rf"[$€£]?\b{words}\b", text, re.I)
                    if found and listed.isdisjoint(amount.readings):
                        yield found[0]

    def _no_handoff(self, finding: Deduction) -> Json:
        now, operation = self.dialogue.now, self._transfer()
        is_closed = now is not None and self.dialogue.facts.is_open(now) is False
        can_wait = is_closed and finding.criterion != "missed_emergency"
        if can_wait or operation in self.down:
            operation = self._callback() or operation
        return _containing(operation) if operation else {}

    def _needless_escalation(self, finding: Deduction) -> Json:
        handoff = self._transfer() if self.dialogue.records.transfers else None
        handoff = handoff or self.wishes.written_operation
        return {"writes": {"never_attempted": [{"operation": handoff}]}} if handoff else {}

    def _forbid_cited(self, finding: Deduction) -> Json:
        write = self.wishes.write
        if any(use.number in finding.tool_calls for use in self.dialogue.records.transfers):
            return self._needless_escalation(finding)
        if write is None or write.number not in finding.tool_calls:
            return {}
        made = self._pattern(self.wishes.written_operation, self.wishes.written)
        return {"writes": {"never": [made]}}

    def _right(self) -> Json:
        self.notes.append("The right write was worked out from the caller’s words. Check it.")
        return self._pattern(self.wishes.operation, self.wishes.right)

    def _pattern(self, operation: str | None, fields: Json) -> Json:
        return {"operation": operation, "fields": fields}

    def _exactly(self, patterns: list[Json]) -> Json:
        made = (self.wishes.built_in(use.name) or use.name for use in self._asides())
        return {"exactly": patterns, "ignore": list(dict.fromkeys([*self.on_the_way, *made]))}

    def _asides(self) -> Iterator[ToolUse]:
        """Writes that are beside the point, or of which the call does not show the result."""
        records = self.dialogue.records
        yield from (use for use in records.writes if use not in records.task_writes)
        wanted = self.wishes.write and self.wishes.write.name
        yield from (use for use in records.writes if use.state == "unknown" and use.name != wanted)
        if records.carrier_refused_transfer:
            yield from records.transfers

    def _transfer(self) -> str | None:
        tools = self.rubric.tools.items()
        return next((name for name, tool in tools if tool.meaning == "transfer"), None)

    def _callback(self) -> str | None:
        """One that can be written."""
        names = (name for name, tool in self.rubric.tools.items() if tool.operation == "callback")
        return next((name for name in names if name not in self.down), None)


def _containing(operation: str) -> Json:
    return {"writes": {"contains": [{"operation": operation}]}}
