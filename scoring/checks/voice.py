"""What the timings show: slow replies, dead air, and who spoke over whom."""

from collections.abc import Iterator

from scoring.audio.measures import Measures, Overlap
from scoring.checks.findings import Finding, Findings
from scoring.figures import clock
from scoring.groups import grouped
from scoring.rubric import LatencyLimits

OVERLAPS = ("talks_over", "ignored_interruption")
HEARD_S = 0.25
"""Less of the caller's speech than this, the agent may well have taken for a noise."""


def check_latency(measures: Measures, limits: LatencyLimits, findings: Findings) -> None:
    for wait in measures.waits:
        dead = wait.seconds > limits.dead_air_s
        if not (dead or (wait.is_response and wait.seconds > limits.slow_turn_s)):
            continue
        limit = limits.dead_air_s if dead else limits.slow_turn_s
        took = f"{'at least ' * wait.is_lower_bound}{_spoken(wait.seconds, limit)} s"
        fault = f"took {took} to answer" if wait.is_response else f"was silent for {took}"
        reason = f"The agent {fault}; the limit is {limit:g} s."
        findings.found.append(Finding("dead_air" if dead else "slow_turn", reason, (wait.turn,)))
    # A lower bound can prove that a turn was slow, but never that it was quick.
    if not any(wait.is_response and not wait.is_lower_bound for wait in measures.waits):
        findings.leave("no_timings", "slow_turn", "dead_air")


def check_overlaps(measures: Measures, limits: LatencyLimits, findings: Findings) -> None:
    if not measures.shows_overlaps:
        findings.leave("no_speech_times", *OVERLAPS)
    if not measures.call.one_channel:
        findings.found += _talks_over(measures.overlaps)
        findings.found += _ignored(measures.overlaps, limits.stop_s)


def _talks_over(overlaps: list[Overlap]) -> Iterator[Finding]:
    talks_over = (one for one in overlaps if one.kind == "talk_over" and one.counts)
    for group in grouped(talks_over, lambda one: one.agent_turn).values():
        seconds, at = sum(overlap.seconds for overlap in group), clock(group[0].start_s)
        reason = f"At {at} the agent spoke over the caller, for {seconds:.1f} s."
        yield Finding("talks_over", reason, _turns(group))


def _ignored(overlaps: list[Overlap], limit: float) -> Iterator[Finding]:
    """One finding for each time that the agent went on, however often the caller tried."""
    heard = (one for one in overlaps if one.kind == "interruption" and one.seconds >= HEARD_S)
    ignored = (one for one in heard if one.stop_s > limit)
    for group in grouped(ignored, lambda one: one.agent_stopped_s).values():
        reason = (
            f"At {clock(group[0].start_s)} the caller broke in, and the agent went on for "
            f"{_spoken(group[0].stop_s, limit)} s; the limit is {limit:g} s."
        )
        yield Finding("ignored_interruption", reason, _turns(group))


def _turns(overlaps: list[Overlap]) -> tuple[int, ...]:
    return tuple(sorted({turn for one in overlaps for turn in (one.agent_turn, one.caller_turn)}))


def _spoken(seconds: float, limit: float) -> str:
    """To a tenth, unless that would read as the limit itself."""
    tenths = round(seconds, 1)
    return f"{tenths if tenths > limit else seconds:g}"
