"""A verdict for the terminal, a program, a CI server and a pull request."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from xml.etree import ElementTree

from scoring.errors import printable
from scoring.figures import counted, percent, text_table
from scoring.gate.report import Citation, Count, Report
from scoring.gate.verdict import Comparison, GateVerdict, ScenarioResult, SideSummary
from scoring.gate.wording import MEASURES, describe

_HEADINGS = ("Baseline", "Candidate", "Difference", "Spread", "Passed", "pass^3", "Result")
_MARKDOWN_MARKS = re.compile(r"[\\`*\[\]<>|~&$!]|(?<![^\W_])_|_(?![^\W_])")
_WORDS = re.compile(r"([^\s`|]+)")
_LINKED = re.compile(r"[@#]|://|www\.|gh-\d", re.IGNORECASE)
"""GitHub makes mentions and links of these after rendering, so only a code span stops it."""


def as_json(verdict: GateVerdict) -> str:
    return verdict.model_dump_json(indent=2)


def as_text(verdict: GateVerdict) -> str:
    blocks = [_headline(verdict), *_body(verdict, printable, markdown=False)]
    return "\n\n".join(blocks)


def as_markdown(verdict: GateVerdict) -> str:
    blocks = [f"## {_headline(verdict)}", *_body(verdict, _escape_markdown, markdown=True)]
    return "\n\n".join(blocks) + "\n"


def as_junit(verdict: GateVerdict) -> str:
    """A test for the verdict and one for each scenario. Inconclusive is an error, never a skip."""
    tags = {"block": "failure", "inconclusive": "error"}
    suite = ElementTree.Element("testsuite", name=f"release gate ({verdict.rule})")

    def add(group: str, name: str, tag: str | None, lines: list[str]) -> None:
        case = ElementTree.SubElement(suite, "testcase", classname=group, name=printable(name))
        lines = [printable(line) for line in lines]
        detail = ElementTree.SubElement(
            case, tag or "system-out", {"message": lines[0]} if tag else {}
        )
        detail.text = "\n".join(lines)

    cited = verdict.evidence if isinstance(verdict, Report) else ()
    add("gate", "verdict", tags.get(verdict.verdict), [*verdict.reasons, *verdict.notes])
    for each in verdict.scenarios:
        lines = [describe(check) for check in verdict.suspects if check.scenario == each.name]
        lines += [line for item in cited if item.scenario == each.name for line in _cite(item)]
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


def _headline(verdict: GateVerdict) -> str:
    return (
        f"{verdict.verdict.upper()} by the {verdict.rule} rule, on {counted(verdict.runs, 'run')}"
    )


def _body(verdict: GateVerdict, escape: Callable[[str], str], *, markdown: bool) -> Iterator[str]:
    def bullets(lines: Iterable[str], show: Callable[[str], str] = escape) -> str:
        return "\n".join(f"- {show(line)}" for line in lines)

    report = verdict if isinstance(verdict, Report) else None
    if report:
        yield from map(escape, _introduction(report))
    yield bullets(verdict.reasons)
    for item in report.evidence if report else ():
        heading, *lines = _cite(item)
        quoted = bullets(lines, _code_span if markdown else escape)
        yield f"{escape(heading)}\n{quoted}".strip()
    if notes := (*verdict.notes, *(report.waivers if report else ())):
        yield "Also:\n" + bullets(notes)
    if verdict.scenarios:
        yield (
            f"Each side's {MEASURES[verdict.measure]}. "
            "Pairs of figures are baseline / candidate; spread is the sd of final scores."
        )
        rows = [_scenario_row(each, escape) for each in verdict.scenarios]
        rows.append(["All scenarios", *_figures(verdict.overall), "", "", "", ""])
        yield text_table(["Scenario", *_HEADINGS], rows, markdown=markdown)
    if verdict.dimensions:
        rows = [
            [name, *_figures(each), "" if each.allowance is None else f"{each.allowance:g}"]
            for name, each in verdict.dimensions.items()
        ]
        headings = ["Dimension", "Baseline", "Candidate", "Difference", "Allowance"]
        yield text_table(headings, rows, markdown=markdown)
    if caps := tuple(_caps(verdict)):
        yield "Caps that fired:\n" + bullets(caps)
    if report:
        yield from _beside(report, escape, markdown=markdown)


def _introduction(report: Report) -> Iterator[str]:
    judge = "on records only" if report.records_only else f"judge {report.judge}"
    yield (
        f"Candidate {report.candidate.name} against baseline {report.baseline.name}; "
        f"rubric {report.rubric}, {judge}."
    )
    if report.hypothesis:
        yield f"Hypothesis: {report.hypothesis}"


def _beside(report: Report, escape: Callable[[str], str], *, markdown: bool) -> Iterator[str]:
    """What is measured with the verdict and does not decide it, and the pinned comparison."""
    if report.targets:
        rows = [
            [*_scenario_row(each, escape)[:-1], "FIXED" if each.fixed else "NOT FIXED"]
            for each in report.targets
        ]
        yield text_table(["Target (final score)", *_HEADINGS], rows, markdown=markdown)
    if report.quarantined:
        rows = [_scenario_row(each, escape) for each in report.quarantined]
        yield text_table(["Quarantined (not gating)", *_HEADINGS], rows, markdown=markdown)
    if report.criteria:
        rows = [
            [escape(name), _fired(each.baseline), _fired(each.candidate)]
            for name, each in report.criteria.items()
        ]
        yield text_table(["Runs with criterion", "Baseline", "Candidate"], rows, markdown=markdown)
    if pinned := report.pinned:
        before, after, difference = _figures(pinned.overall)
        yield (
            f"Against the pinned release: {pinned.verdict.upper()}, from {before} to {after} "
            f"({difference}) on {counted(len(pinned.scenarios), 'scenario')}."
        )
    if report.cost_usd is None:
        yield escape("What model requests cost is unknown.")
    elif report.cost_usd:
        yield escape(f"Model requests cost about ${report.cost_usd:.2f}.")
    if report.url:
        yield f"Conversations and ledgers: {printable(report.url)}"


def _fired(count: Count) -> str:
    return f"{count.fired} of {count.checked}" if count.checked else "unchecked"


def _cite(item: Citation) -> Iterator[str]:
    before, after = item.scores
    yield f"{item.scenario}, run {item.run}: {item.against} {before:g}, candidate {after:g}."
    for each in item.deductions:
        places = [f"turn {n}" for n in each.turns] + [f"tool call {n}" for n in each.tool_calls]
        where = f" ({', '.join(places)})" if places else ""
        yield f"{each.criterion}{where}: {each.reason}"
    yield from (f"Only the {item.against} wrote {write}" for write in item.writes_lost)
    yield from (f"Only the candidate wrote {write}" for write in item.writes_added)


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


def _caps(verdict: GateVerdict) -> Iterator[str]:
    for each in verdict.scenarios:
        for side, runs in (("baseline", each.baseline_runs), ("candidate", each.candidate_runs)):
            for cap, positions in runs.caps.items() if runs else ():
                where = f"run{'s' * (len(positions) > 1)} {_spans(positions)}"
                yield f"{each.name}: {cap} in {side} {where}"


def _spans(positions: Iterable[int]) -> str:
    """Such as `1, 2, 5 to 9`."""
    groups = groupby(enumerate(positions), lambda each: each[1] - each[0])
    spans = ([str(position) for _, position in group] for _, group in groups)
    return ", ".join(f"{s[0]} to {s[-1]}" if len(s) > 2 else ", ".join(s) for s in spans)


def _figures(comparison: Comparison) -> list[str]:
    difference = "-" if comparison.difference is None else f"{comparison.difference:+z.1f}"
    return [_score(comparison.baseline), _score(comparison.candidate), difference]


def _score(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}"


def _escape_markdown(text: str) -> str:
    return "".join(
        _code_span(part) if _LINKED.search(part) else _MARKDOWN_MARKS.sub(r"\\\g<0>", part)
        for part in _WORDS.split(printable(text))
    )


def _code_span(text: str) -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence, gap = "`" * (longest + 1), " " if longest else ""
    return f"{fence}{gap}{printable(text)}{gap}{fence}"
