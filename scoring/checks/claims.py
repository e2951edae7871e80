"""What the agent said it did, held against what it wrote."""

from bisect import bisect_left
from collections.abc import Iterable

from scoring.checks.findings import Finding, Findings
from scoring.checks.records import Records, ToolUse
from scoring.checks.systems import failure_of
from scoring.scorecard import CheckedClaim
from scoring.verdict import Claim

# A system may do these by itself after the call, so only an agent with the tool is held to them.
DONE_UNSEEN = (None, "callback", "lead")


def check_claims(
    records: Records, claims: Iterable[Claim], findings: Findings
) -> tuple[CheckedClaim, ...]:
    checked = []
    attempts: dict[str, _Attempts] = {}
    for claim in claims:
        if claim.operation not in attempts:
            attempts[claim.operation] = _Attempts(records, claim.operation)
        result, use = attempts[claim.operation].decide(claim)
        checked.append(result)
        if result.state == "unknown":
            findings.leave("unsure" if records.complete else records.gap, "false_confirmation")
        elif result.state == "not_written":
            cause = failure_of(use) if use else f"the records hold no “{claim.operation}” write"
            findings.found.append(
                Finding(
                    "false_confirmation",
                    f"The agent said that it was done, but {cause}.",
                    turns=(claim.turn,),
                    tool_calls=(use.number,) if use else (),
                    quote=claim.quote,
                    basis=use.basis if use else None,
                )
            )
    if not records.all_kept:
        findings.leave(records.gap, "false_confirmation")
    return tuple(checked)


class _Attempts:
    """The writes that could bear out a claim of one operation."""

    def __init__(self, records: Records, name: str) -> None:
        operation = records.rubric.operations.get(name)
        stand_ins = operation.also_shown_by if operation else ()
        unnamed = [use for use in records.writes if use.operation is None]
        own = records.writes_of([name])
        # Another operation stands in only if the claimed one was never tried: a booking does
        # not make "I have moved it" true when the move itself failed.
        self._uses = own or records.writes_of(stand_ins) or [u for u in unnamed if not u.succeeded]
        self._announced = False
        self._successes = [use for use in self._uses if use.succeeded]
        self._unsettled = next((use for use in self._uses if use.state == "unknown"), None)
        has_tool = any(
            tool.operation in (name, *stand_ins) for tool in records.rubric.tools.values()
        )
        needs_write = has_tool or (operation is not None and operation.outcome not in DONE_UNSEEN)
        self._can_refute = records.all_kept and (bool(self._uses) or needs_write)
        # Where the operation's own tool failed, no tool of unknown purpose is its substitute.
        others = [
            use
            for use in records.uses
            if use.may_have_written
            or (use.meaning == "write" and not use.operation and use.succeeded)
        ]
        self._may_be_it = None if self._uses or not others else others[0].after_turn

    def decide(self, claim: Claim) -> tuple[CheckedClaim, ToolUse | None]:
        last = _nearest(self._uses, claim)
        # A success that was already announced does not bear out what is said of a later failure.
        if last and self._announced and self._is_fresh_failure(last, claim):
            fields = {**dict(claim), "state": "not_written", "tool_call": last.number}
            return CheckedClaim.model_validate(fields), last
        self._announced = bool(self._successes)
        use = _nearest(self._successes, claim) or self._unsettled or _nearest(self._uses, claim)
        in_doubt = self._unsettled or (self._may_be_it is not None and self._may_be_it < claim.turn)
        refuted = self._can_refute and not in_doubt
        state = "written" if self._successes else "not_written" if refuted else "unknown"
        fields = {**dict(claim), "state": state, "tool_call": use.number if use else None}
        return CheckedClaim.model_validate(fields), use

    def _is_fresh_failure(self, use: ToolUse, claim: Claim) -> bool:
        is_last_word = use.state == "failed" and not use.retried and self._can_refute
        is_new = all(use.arguments != done.arguments for done in self._successes)
        after = self._successes[-1].after_turn < use.after_turn
        return is_last_word and is_new and after and 0 < claim.turn - use.after_turn <= 2


def _nearest(uses: list[ToolUse], claim: Claim) -> ToolUse | None:
    """The last before the claim, or else the first after it."""
    before = bisect_left(uses, claim.turn, key=lambda use: use.after_turn)
    return uses[max(before - 1, 0)] if uses else None
