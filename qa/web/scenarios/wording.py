"""A scenario's expectations and faults in a reviewer's words."""

from collections.abc import Iterator
from typing import Any

from qa.web.templatetags.components import criterion_title, words
from scoring.domains.home_services.seed import Appointment
from scoring.rubric import Rubric
from scoring.scenarios.expectations import Write
from scoring.scenarios.ledger import spell
from scoring.scenarios.scenario import Scenario
from scoring.values import moment, spell_moment

WRITE_RULES = {
    "exactly": "Writes only",
    "contains": "Writes",
    "never": "Never writes",
    "never_attempted": "Never tries",
    "order": "Writes, in order",
}
FAULT_KINDS = {"error": "fails", "timeout": "works, but times out", "slow": "is slow"}


def expectations(scenario: Scenario, rubric: Rubric) -> list[tuple[str, str]]:
    expect, writes = scenario.expect, scenario.expect.writes
    rows = [("Writes", "nothing")] if writes.exactly == () else []
    for key, label in WRITE_RULES.items():
        rows += [(label, _write(write, scenario, rubric)) for write in getattr(writes, key) or ()]
    rows += [("How many", f"{words(name)}: {count}") for name, count in writes.count.items()]
    if expect.response:
        rows.append(("Replies", spell(expect.response)))
    for item in expect.says:
        phrases = [item] if isinstance(item, str) else item
        rows.append(("Says", " or ".join(f"“{phrase}”" for phrase in phrases)))
    rows += [("Never says", f"“{phrase}”") for phrase in expect.never_says]
    if expect.outcome:
        rows.append(("Outcome", words(expect.outcome)))
    return rows + [("No finding of", criterion_title(name, rubric)) for name in expect.never_fires]


def faults(scenario: Scenario) -> list[str]:
    return [
        f"{'Everything' if fault.operation == '*' else words(fault.operation)} "
        f"{FAULT_KINDS[fault.kind]} "
        + (f"on call {fault.on_call}" if fault.on_call else "every time")
        + (f", by {fault.delay_ms / 1000:g} s" if fault.delay_ms else "")
        for fault in scenario.faults
    ]


def visits(scenario: Scenario) -> Iterator[Appointment]:
    return (visit for customer in scenario.crm.customers for visit in customer.appointments)


def describe_visit(visit: Appointment, rubric: Rubric) -> str:
    return f"{visit.job_type.replace('_', ' ')}, {spell_moment(rubric.facts.local(visit.start))}"


def _write(write: Write, scenario: Scenario, rubric: Rubric) -> str:
    def value_of(key: str, value: Any) -> str:
        if when := moment(value, rubric.facts):
            return spell_moment(when)
        for visit in visits(scenario):
            if key in ("appointment_id", "job_id") and getattr(visit, key) == value:
                return f"{value} ({describe_visit(visit, rubric)})"
        return value if isinstance(value, str) else spell(value)

    fields = "; ".join(
        f"{key.removesuffix('_id').replace('_', ' ')} {value_of(key, value)}"
        for key, value in write.fields.items()
    )
    return words(write.operation) + (f": {fields}" if fields else "")
