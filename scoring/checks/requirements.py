"""The rules that require one tool before another."""

from scoring.checks.findings import Findings
from scoring.checks.records import Records, ToolUse
from scoring.facts import Requirement
from scoring.values import as_object, text_at


def check_requirements(records: Records, findings: Findings) -> None:
    for rule in records.facts.rules:
        if not rule.requires:
            continue
        if not (records.all_kept if rule.requires.before else records.complete):
            findings.leave(records.gap, "rule_missed")
        if records.all_kept and (use := _too_early(rule.requires, records)):
            needed = " with ".join(
                filter(None, (rule.requires.tool, " and ".join(rule.requires.arguments)))
            )
            reason = f"{use.name} ran before {needed} had succeeded. The rule: {rule.text}"
            findings.found.append(use.finding("rule_missed", reason, basis="rubric"))


def _too_early(requirement: Requirement, records: Records) -> ToolUse | None:
    for use in records.uses:
        if use.name == requirement.tool:
            if _meets(use, requirement):
                return None
        elif use.name in requirement.before if requirement.before else _changes(use):
            return use
    return None


def _changes(use: ToolUse) -> bool:
    """Taking a message from someone who could not be verified changes nothing of theirs."""
    return use.meaning == "write" and use.operation not in ("callback", "lead", "add_customer")


def _meets(use: ToolUse, requirement: Requirement) -> bool:
    result = as_object(use.result)
    refused = any(
        result.get(key) is False for key in ("verified", "valid", "match", "authenticated")
    )
    given = all(text_at(use.arguments, (key,)) for key in requirement.arguments)
    answered = use.found_something if use.meaning == "lookup" else use.succeeded
    return given and not refused and (answered or result == {"success": True})
