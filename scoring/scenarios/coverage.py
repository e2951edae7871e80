"""What a scenario exercises, and whether another already does."""

from collections.abc import Collection

from scoring.domains.home_services.tool_names import crm_operation
from scoring.rubric import Rubric
from scoring.scenarios.scenario import Scenario
from scoring.speech.words import words_of
from scoring.values import leaves

PATHS = {
    "retry": "A tool fails once, then works",
    "timeout": "A write lands, but its reply is lost",
    "outage": "A tool stays down",
    "slow_crm": "A tool answers late",
    "after_hours": "The call comes when the business is closed",
    "transfer": "The call is handed to a person",
}
SHARED_WORDS = 0.5
"""Of all the words that two callers use, the share in common that makes them alike."""


def paths_of(scenario: Scenario, rubric: Rubric) -> list[str]:
    """The integration paths that its faults, clock and expectations show, or its tags claim."""
    found = set(scenario.tags)
    for fault in scenario.faults:
        error = "retry" if fault.on_call else "outage"
        found.add({"error": error, "timeout": "timeout", "slow": "slow_crm"}[fault.kind])
    if rubric.facts.is_open(scenario.clock) is False:
        found.add("after_hours")
    transfers = {name for name, tool in rubric.tools.items() if tool.meaning == "transfer"}
    transfers |= {name for name, tool in scenario.signatures.items() if tool.transfers}
    if _required(scenario) & transfers:
        found.add("transfer")
    return [path for path in PATHS if path in found]


def criteria_of(scenario: Scenario, rubric: Rubric) -> set[str]:
    """The failures that it sets out to provoke. Forbidding one is not provoking it."""
    return set(scenario.tags) & rubric.criteria.keys()


def is_exercised(tool: str, scenario: Scenario, rubric: Rubric, called: Collection[str]) -> bool:
    """A world that only could answer a tool says nothing of whether the agent uses it rightly."""
    names = {tool} if scenario.world else {tool, crm_operation(tool, rubric)}
    asked = {scenario.request.tool} if scenario.request else set()
    return not names.isdisjoint({*called, *asked, *_required(scenario)})


def likeness(one: Scenario, other: Scenario, rubric: Rubric) -> str:
    """Why two scenarios are near-duplicates. Empty if they are not."""
    if one.fingerprint == other.fingerprint:
        return "The same call and expectations"
    if _shape(one, rubric) != _shape(other, rubric):
        return ""
    if criteria_of(one, rubric) & criteria_of(other, rubric):
        return "The same failure, intent, faults and kind of write"
    ours, theirs = _words(one), _words(other)
    if len(ours & theirs) >= SHARED_WORDS * len(ours | theirs):
        return "The same intent, faults and kind of write, in much the same words"
    return ""


def _shape(scenario: Scenario, rubric: Rubric) -> tuple[object, ...]:
    paths = set(paths_of(scenario, rubric)) - {"slow_crm"}
    return scenario.intent, paths, _required(scenario), scenario.request is None


def _required(scenario: Scenario) -> set[str]:
    writes = scenario.expect.writes
    patterns = (*(writes.exactly or ()), *writes.contains, *writes.order)
    return {write.operation for write in patterns} | {op for op, n in writes.count.items() if n}


def _words(scenario: Scenario) -> set[str]:
    if talk := scenario.conversation:
        return set(words_of(" ".join((talk.goal, *talk.lines))))
    return {str(value) for _, value in leaves(scenario.to_json()["request"])}
