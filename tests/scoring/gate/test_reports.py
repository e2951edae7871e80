import json
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from scoring.gate import Run, ScenarioRuns, conclude
from scoring.gate.outputs import as_json, as_junit, as_markdown, as_text
from scoring.gate.report import Citation, Report

GOOD = Run(score=90, dimensions={"task": 100})
BAD = Run(score=60, dimensions={"task": 0}, cap=40, caps=("wrong_write",))


def blocked(name="book"):
    steady = ScenarioRuns("cancel", False, (GOOD,) * 4, (GOOD,) * 4)
    return conclude([ScenarioRuns(name, False, (GOOD,) * 12, (GOOD, *(BAD,) * 11)), steady])


def test_json_has_the_keys_that_other_programs_rely_on():
    report = json.loads(as_json(blocked()))
    assert (report["verdict"], report["rule"], report["runs"]) == ("block", "confirm", 32)
    scenario = report["scenarios"][0]
    keys = "name", "baseline", "candidate", "difference"
    assert [scenario[key] for key in keys] == ["book", 90, 62.5, -27.5]
    assert scenario["candidate_runs"]["caps"] == {"wrong_write": list(range(2, 13))}
    assert report["dimensions"]["task"]["allowance"] == 3
    assert report["thresholds"]["confirm"]["ordinary_points"] == 7


def test_text_leads_with_the_verdict_and_lists_every_cap():
    text = as_text(blocked())
    assert text.startswith("BLOCK by the confirm rule, on 32 runs")
    assert "12 of 12 / 1 of 12" in text
    assert "book: wrong_write in candidate runs 2 to " in text


@pytest.mark.parametrize(
    ("verdict", "counts"), [(blocked(), ["3", "2", "0"]), (conclude([]), ["1", "0", "1"])]
)
def test_junit_is_red_for_a_block_and_for_inconclusive(verdict, counts):
    suite = ElementTree.fromstring(as_junit(verdict)).find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == counts


def test_a_scenarios_name_stays_text_in_every_report():
    verdict = blocked("a|<b>\x1b[x](y)\n")
    assert "\x1b" not in as_text(verdict)
    assert r"| a\|\<b\> \[x\](y)" in as_markdown(verdict)
    names = [
        case.get("name") for case in ElementTree.fromstring(as_junit(verdict)).iter("testcase")
    ]
    assert names[1] == "a|<b> [x](y) "


@pytest.mark.parametrize(
    "words",
    ["@someone", "` @someone ``", "a|@someone\\", "fixes #12", "GH-12", "https://a.example"],
)
def test_no_words_in_a_pull_request_can_mention_or_link(words):
    written = {"deductions": (), "writes_lost": (), "writes_added": (words,)}
    cited = Citation(scenario=words, against="baseline", run=1, scores=(90, 60), **written)
    sides = dict.fromkeys(("candidate", "baseline"), SimpleNamespace(name=words))
    empty = dict.fromkeys(("targets", "quarantined", "criteria", "pinned", "cost_usd", "url"), ())
    report = Report.model_construct(
        **dict(blocked(words)) | sides | empty,
        hypothesis=words,
        records_only=True,
        rubric="r",
        evidence=(cited,),
    )

    blocks = MarkdownIt().enable("table").parse(as_markdown(report))
    parts = [part for block in blocks for part in block.children or ()]
    # GitHub looks for mentions in the rendered text, where a backslash is gone.
    prose = " ".join(part.content for part in parts if part.type != "code_inline")
    assert not [mark for mark in ("@", "#", "GH-", "://") if mark in prose]
    code = [part.content for part in parts if part.type == "code_inline"]
    assert f"Only the candidate wrote {words}" in code
