"""Runs as a table for a person, and as JSON for a program."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import median
from typing import Any

from scoring.figures import counted, text_table
from scoring.groups import grouped
from scoring.llm.usage import cost_in_words, total_usage
from scoring.scenarios.run import Run, RunStatus


def overall_status(runs: Sequence[Run]) -> RunStatus:
    statuses = {run.status for run in runs}
    return "failed" if "failed" in statuses else "passed" if statuses == {"passed"} else "error"


def as_json(runs: Sequence[Run]) -> dict[str, Any]:
    return {
        "status": overall_status(runs),
        "scenarios": [_summary(name, group) for name, group in _by_scenario(runs).items()],
        "runs": [
            run.model_dump(mode="json")
            | {"call": run.call and run.call.to_json(), "usage": run.usage.shown()}
            for run in runs
        ],
        "left_out": left_out(runs),
        "usage": total_usage(run.usage for run in runs).shown(),
    }


def as_text(runs: Sequence[Run]) -> str:
    groups = _by_scenario(runs)
    rows = [
        [
            item["name"],
            item["status"] if item["status"] == "passed" else item["status"].upper(),
            f"{item['passed']}/{item['runs']}",
            "–" if item["median_score"] is None else f"{item['median_score']:.1f}",
        ]
        for item in (_summary(name, group) for name, group in groups.items())
    ]
    parts = [text_table(["Scenario", "Result", "Passed", "Median score"], rows)]
    for name, group in groups.items():
        for cause, count in Counter(run.explain() for run in group if not run.passed).items():
            heading = name if len(group) == 1 else f"{name} ({count} of {len(group)} runs)"
            parts.append(f"{heading}\n{textwrap.indent(cause, '  ')}")
    return "\n\n".join([*parts, _totals(runs)])


def left_out(runs: Iterable[Run]) -> list[str]:
    """For each scenario, the expectations that a run of it passed without."""
    found: dict[str, set[str]] = {}
    for run in runs:
        for result in run.unchecked if run.passed else ():
            found.setdefault(run.scenario, set()).add(result.expected)
    return [f"{name}: {', '.join(sorted(found[name]))}" for name in sorted(found)]


def _by_scenario(runs: Sequence[Run]) -> dict[str, list[Run]]:
    return grouped(runs, lambda run: run.scenario)


def _summary(name: str, runs: list[Run]) -> dict[str, Any]:
    scores = [
        run.scorecard.score for run in runs if run.scorecard and run.scorecard.score is not None
    ]
    return {
        "name": name,
        "status": overall_status(runs),
        "runs": len(runs),
        "passed": sum(run.passed for run in runs),
        "median_score": median(scores) if scores else None,
    }


def _totals(runs: Sequence[Run]) -> str:
    counts = Counter(run.status for run in runs)
    lines = [
        f"{counted(len(runs), 'run')}: {counts['passed']} passed, {counts['failed']} failed, "
        f"{counted(counts['error'], 'error')}."
    ]
    if skipped := left_out(runs):
        lines += ["Left out, since the records alone cannot tell:", *(f"  {it}" for it in skipped)]
    if (usage := total_usage(run.usage for run in runs)).cost_usd:
        lines.append(f"Model requests cost {cost_in_words(usage)}.")
    return "\n".join(lines)
