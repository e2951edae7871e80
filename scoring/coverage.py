"""What was left unchecked on a call, and the step that would cover it."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from scoring.scorecard import Basis, Gap


class Remedy(NamedTuple):
    cause: str
    step: str


REMEDIES: dict[Gap, Remedy] = {
    "no_model": Remedy(
        "The sentence model has not arrived", "Let callqa fetch it, or name a folder that holds it."
    ),
    "language": Remedy("The judge cannot read this language", "Choose a model judge."),
    "unread": Remedy("Part of the source could not be read", "Import a fuller export of the call."),
    "no_tool_records": Remedy(
        "The source does not record every tool call", "Import calls with their tool calls."
    ),
    "unknown_tool": Remedy("A tool's meaning is not known", "Say what the tool does."),
    "no_policy": Remedy("No policy is known", "Add the agent's instructions, or your rules."),
    "no_prices": Remedy("No price is known", "Add the agent's instructions, or your prices."),
    "no_time_zone": Remedy("The business's time zone is not known", "Set the time zone."),
    "no_timings": Remedy("The source has no response times", "Import calls with their timings."),
    "no_speech_times": Remedy(
        "The source does not show who spoke over whom",
        "Import calls with word timings, or add two-channel recordings.",
    ),
    "no_end_reason": Remedy(
        "The source does not say how the call ended", "Import calls with their end reason."
    ),
    "needs_model_judge": Remedy(
        "The local judge cannot read policy or weigh facts", "Choose a model judge."
    ),
    "unsure": Remedy("The judge was unsure of what was said", "Review the call."),
}
BASES: dict[Basis, str] = {
    "rubric": "the rubric",
    "tool_result": "a tool's result",
    "instructions": "the agent's instructions",
    "inference": "a tool's inferred meaning",
}
"""What a finding rests on, in words."""


def main_gap(gaps: Mapping[str, Gap], caps: Collection[str]) -> Gap | None:
    """The gap to close first: the one behind most cap criteria, or else behind most of any kind."""
    counts = Counter(gap for name, gap in gaps.items() if name in caps) or Counter(gaps.values())
    return max(filter(counts.get, REMEDIES), key=counts.__getitem__, default=None)
