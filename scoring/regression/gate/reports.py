"""A verdict for the terminal, a program, a CI server and a pull request."""

import re
from collections.abc import Callable, Iterator
from xml.etree import ElementTree

from scoring.figures import counted, percent, text_table
from scoring.regression.gate.verdict import Comparison, ScenarioResult, SideSummary, Verdict
from scoring.regression.gate.wording import MEASURES, describe

_MARKDOWN_MARKS = re.compile(r"[\\`*\[\]<>|~&@#$!]|(?<![^\W_])_|_(?![^\W_])")


def as_json(verdict: Verdict) -> str:
    return verdict.model_dump_json(indent=2)


def as_text(verdict: Verdict) -> str:
    blocks = [_headline(verdict), *_body(verdict, _printable, markdown=False)]
    return "\n\n".join(blocks)


def as_markdown(verdict: Verdict) -> str:
    blocks = [f"## {_headline(verdict)}", *_body(verdict, _escape_markdown, markdown=True)]
    return "\n\n".join(blocks) + "\n"


def as_junit(verdict: Verdict) -> str:
    """A test for the verdict and one for each scenario. Inconclusive is an error, never a skip."""
    tags = {"block": "failure", "inconclusive": "error"}
    suite = ElementTree.Element("testsuite", name=f"release gate ({verdict.rule})")

    def add(group: str, name: str, tag: str | None, lines: list[str]) -> None:
        case = ElementTree.SubElement(suite, "testcase", classname=group, name=_printable(name))
        lines = [_printable(line) for line in lines]
        detail = ElementTree.SubElement(
            case, tag or "system-out", {"message": lines[0]} if tag else {}
        )
        detail.text = "\n".join(lines)

    add("gate", "verdict", tags.get(verdict.verdict), [*verdict.reasons, *verdict.notes])
    for each in verdict.scenarios:
        lines = [describe(check) for check in verdict.suspects if check.scenario == each.name]
        lines.append(f"Baseline {_score(each.baseline)}, candidate {_score(each.candidate)}.")
        tag = tags.get(each.outcome or "") if verdict.verdict != "pass" else None
        add("scenario", each.name, "error" if each.difference is None else tag, lines)
    suite.set("tests", str(len(suite)))
    for tag in tags.values():
        suite.set(f"{tag}s", str(len(suite.findall(f"*/{tag}"))))
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, "unicode") + "\n"


def _headline(verdict: Verdict) -> str:
    return (
        f"{verdict.verdict.upper()} by the {verdict.rule} rule, on {counted(verdict.runs, 'run')}"
    )


def _body(verdict: Verdict, escape: Callable[[str], str], *, markdown: bool) -> Iterator[str]:
    def bullets(lines: tuple[str, ...]) -> str:
        return "\n".join(f"- {escape(line)}" for line in lines)

    yield bullets(verdict.reasons)
    if verdict.notes:
        yield "Also:\n" + bullets(verdict.notes)
    if verdict.scenarios:
        yield (
            f"Each side's {MEASURES[verdict.measure]}. "
            "Pairs of figures are baseline / candidate; spread is the sd of final scores."
        )
        rows = [_scenario_row(each, escape) for each in verdict.scenarios]
        rows.append(["All scenarios", *_figures(verdict.overall), "", "", "", ""])
        headings = [
            "Scenario",
            "Baseline",
            "Candidate",
            "Difference",
            "Spread",
            "Passed",
            "pass^3",
            "Result",
        ]
        yield text_table(headings, rows, markdown=markdown)
    if verdict.dimensions:
        rows = [
            [name, *_figures(each), "" if each.allowance is None else f"{each.allowance:g}"]
            for name, each in verdict.dimensions.items()
        ]
        headings = ["Dimension", "Baseline", "Candidate", "Difference", "Allowance"]
        yield text_table(headings, rows, markdown=markdown)
    if caps := tuple(_caps(verdict)):
        yield "Caps that fired:\n" + bullets(caps)


def _scenario_row(scenario: ScenarioResult, escape: Callable[[str], str]) -> list[str]:
    def both(show: Callable[[SideSummary], str]) -> str:
        sides = scenario.baseline_runs, scenario.candidate_runs
        return " / ".join(show(side) if side else "-" for side in sides)

    return [
        escape(scenario.name) + (" (safety-critical)" if scenario.safety_critical else ""),
        *_figures(scenario),
        both(lambda side: _score(side.sd)),
        both(lambda side: f"{side.passes} of {side.runs}"),
        both(lambda side: percent(side.pass_k[3]) if 3 in side.pass_k else "-"),
        (scenario.outcome or "").upper(),
    ]


def _caps(verdict: Verdict) -> Iterator[str]:
    for each in verdict.scenarios:
        for side, runs in (("baseline", each.baseline_runs), ("candidate", each.candidate_runs)):
            for cap, positions in runs.caps.items() if runs else ():
                where = f"run{'s' * (len(positions) > 1)} {', '.join(map(str, positions))}"
                yield f"{each.name}: {cap} in {side} {where}"


def _figures(comparison: Comparison) -> list[str]:
    difference = "-" if comparison.difference is None else f"{comparison.difference:+z.1f}"
    return [_score(comparison.baseline), _score(comparison.candidate), difference]


def _score(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}"


def _printable(text: str) -> str:
    """Names come from users' files; control characters would drive a terminal or break XML."""
    return "".join(character if character.isprintable() else " " for character in text)


def _escape_markdown(text: str) -> str:
    return _MARKDOWN_MARKS.sub(r"\\\g<0>", _printable(text))
