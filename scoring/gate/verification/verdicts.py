"""The planned looks at a fix, and the ways in which a verified fix stops being one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from scoring.figures import counted, percent
from scoring.gate.verification.model import (
    Change,
    FixVerdict,
    Look,
    ObservedCall,
    Plan,
    Verification,
    Window,
)

_CHANGES = {
    "detector": "the way failures are detected changed",
    "ungated": "a release went out without passing the gate",
    "same_target": "another fix for the same failure went out",
    "gated": "another gated release went out",
}


@dataclass(frozen=True)
class _Decision:
    verdict: FixVerdict
    sentence: str
    decided_at: int | None = None
    verified_at: int | None = None
    next_look: int | None = None


def verify_counts(before: Window, after: Window, plan: Plan | None = None) -> Verification:
    """One look at typed counts, held to the same error rate as each planned look."""
    plan = plan or Plan()
    looks = [_look(before, after, plan)] if min(before.calls, after.calls) >= plan.looks[0] else []
    if looks and looks[0].verdict != "too_few":
        decision = _decision(before, looks[0])
    else:
        decision = _undecided(before, after, plan)
    caveats = []
    if looks and after.calls not in plan.looks:
        caveats.append(
            f"The planned looks are at {', '.join(map(str, plan.looks))} calls. Checking again "
            "and again between them makes a false verdict more likely."
        )
    return Verification(
        **vars(decision), before=before, after=after, plan=plan, looks=looks, caveats=caveats
    )


def verify(
    before: Window,
    calls: Sequence[ObservedCall],
    *,
    changes: Sequence[Change] = (),
    plan: Plan | None = None,
) -> Verification:
    """Judge the eligible calls since a fix. `changes` must not include the fix itself."""
    plan = plan or Plan()
    calls = sorted(calls, key=lambda call: call.started_at)
    after = Window.of(calls, segments=before.segments)
    due = [size for size in plan.looks if size <= len(calls) and before.calls >= plan.looks[0]]
    windows = [Window.of(calls[:size], segments=before.segments) for size in due]
    looks: list[Look] = []
    for window in windows:
        looks.append(_look(before, window, plan))
        if looks[-1].verdict != "too_few":
            break
    decided = bool(looks) and looks[-1].verdict != "too_few"
    decision = _decision(before, looks[-1]) if decided else _undecided(before, after, plan)

    is_closed = decided or len(looks) == len(plan.looks)
    closed_at = calls[looks[-1].after.calls - 1].started_at if is_closed else None
    inside, caveats = _sort_changes(changes, before.started_at, closed_at)
    if inside:
        decision = _confounded(f"{_describe(inside[0])}, among the calls being compared", None)
    elif decided and (moved := _moved_segment(before, looks[-1].after, plan)):
        decision = _confounded(moved, decision.decided_at)
    elif decision.verdict == "verified":
        decision = _watch(decision, before, calls, windows[len(looks) - 1 :], plan)
    return Verification(
        **vars(decision), before=before, after=after, plan=plan, looks=looks, caveats=caveats
    )


def _relapse(failed: Sequence[bool], old_rate: float, plan: Plan) -> slice | None:
    """Where a CUSUM of the old rate against half of it fires, and where it last left zero."""
    rate = min(old_rate, 0.95)
    steps = {True: math.log(2), False: math.log((1 - rate) / (1 - rate / 2))}
    evidence, start = 0.0, 0
    for number, failure in enumerate(failed, 1):
        evidence = max(0.0, evidence + steps[failure])
        if evidence == 0:
            start = number
        elif evidence >= plan.regression_threshold and number >= plan.calls_before_regression:
            return slice(start, number)
    return None


def _look(before: Window, after: Window, plan: Plan) -> Look:
    from scipy.special import bdtrc

    fell = _p_fewer(after.failures, after.calls, before.failures, before.calls)
    share_if_halved = after.calls / (after.calls + 2 * before.calls)
    above_half = float(bdtrc(after.failures - 1, before.failures + after.failures, share_if_halved))
    alpha = plan.alpha_per_look
    return Look(
        after=after,
        p_fell=fell,
        p_above_half=above_half,
        verdict="verified" if fell <= alpha else "not_fixed" if above_half <= alpha else "too_few",
    )


def _p_fewer(count: int, calls: int, other_count: int, other_calls: int) -> float:
    """Fisher's one-sided exact test that the first share is the smaller.

    Summed here because scipy.stats takes over a second to import, for a command or a page.
    """
    import numpy as np
    from scipy.special import betaln, softmax

    total = count + other_count
    counts = np.arange(max(0, total - other_calls), min(total, calls) + 1)
    others = total - counts
    log_ways = -betaln(counts + 1, calls - counts + 1) - betaln(
        others + 1, other_calls - others + 1
    )
    return min(float(softmax(log_ways)[counts <= count].sum()), 1.0)


def _decision(before: Window, look: Look) -> _Decision:
    at = look.after.calls
    if look.verdict == "verified":
        sentence = (
            f"The fix worked: the failure fell from {before} to {look.after}, more than chance "
            "explains. That shows it is rarer, not that it is gone."
        )
        return _Decision("verified", sentence, at, verified_at=at)
    sentence = (
        f"The fix did not halve the failure: it was in {before} before and {look.after} after."
    )
    return _Decision("not_fixed", sentence, at)


def _undecided(before: Window, after: Window, plan: Plan) -> _Decision:
    if before.calls < plan.looks[0]:
        return _Decision(
            "too_few",
            f"There is too little to compare with: {counted(before.calls, 'call')} from before "
            f"the fix, and it takes {plan.looks[0]}.",
        )
    since = f"{after} since" if after.calls else "there has been no call since"
    so_far = f"the failure was in {before} before the fix, and {since}"
    later = [size for size in plan.looks if size > after.calls]
    if not later:
        return _Decision("too_few", f"The planned looks ended with no clear answer: {so_far}.")
    sentence = f"Too early to tell: {so_far}. The next decision is at {later[0]} calls."
    enough = (
        size
        for size in later
        if _p_fewer(after.failures, size, before.failures, before.calls) <= plan.alpha_per_look
    )
    if (earliest := next(enough, None)) is None:
        sentence += " Even with no more failures, these counts cannot verify the fix."
    elif earliest != later[0]:
        sentence += f" With no more failures, the fix would be verified at {earliest}."
    return _Decision("too_few", sentence, next_look=later[0])


def _confounded(cause: str, at: int | None) -> _Decision:
    return _Decision("confounded", f"The calls cannot show what this fix did: {cause}.", at)


def _describe(change: Change) -> str:
    return f"{_CHANGES[change.kind]} on {change.at.day} {change.at:%B %Y} ({change.name})"


def _sort_changes(
    changes: Sequence[Change], opened_at: datetime | None, closed_at: datetime | None
) -> tuple[list[Change], list[str]]:
    """The changes that confound the comparison, and a caveat for each other that bears on it."""
    confounding, caveats = [], []
    for change in sorted(changes, key=lambda change: change.at):
        if opened_at and change.at <= opened_at:
            continue
        if closed_at and change.at > closed_at:
            if change.kind != "gated":
                caveats.append(f"After the first decision, {_describe(change)}.")
        elif change.kind == "gated":
            caveats.append(f"Among the calls compared, {_describe(change)}.")
        else:
            confounding.append(change)
    return confounding, caveats


def _moved_segment(before: Window, after: Window, plan: Plan) -> str | None:
    for segment, was in before.segments.items():
        now = after.segments[segment]
        p = min(
            _p_fewer(now, after.calls, was, before.calls),
            _p_fewer(was, before.calls, now, after.calls),
        )
        if p <= plan.segment_alpha / len(before.segments):
            return (
                f"the mix of calls changed, with {segment} going from "
                f"{percent(was / before.calls)} to {percent(now / after.calls)} of them"
            )
    return None


def _watch(
    verified: _Decision,
    before: Window,
    calls: Sequence[ObservedCall],
    windows: Sequence[Window],
    plan: Plan,
) -> _Decision:
    """A verified fix stands until other failures rise or its own returns, whichever is first."""
    start = windows[0].calls
    failed = [call.failed for call in calls[start:]]
    stretch = _relapse(failed, before.failures / before.calls, plan)
    for window in windows:
        if stretch and start + stretch.stop < window.calls:
            break
        p = _p_fewer(before.other_failures, before.calls, window.other_failures, window.calls)
        if p <= plan.alpha_per_look:
            cause = (
                "its failure fell, but calls with other failures rose from "
                f"{percent(before.other_failures / before.calls)} to "
                f"{percent(window.other_failures / window.calls)}"
            )
            return _confounded(cause, window.calls)
    if stretch is None:
        return verified
    lately = Window(failures=sum(failed[stretch]), calls=len(failed[stretch]))
    sentence = (
        f"The failure is back. The fix was verified after {start} calls, but in a later stretch "
        f"the failure was in {lately}, against {percent(before.rate)} before the fix."
    )
    return replace(
        verified, verdict="regressed", sentence=sentence, decided_at=start + stretch.stop
    )
