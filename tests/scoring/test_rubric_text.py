import pytest
import yaml

from scoring.rubric import DEFAULT_RUBRIC, Tool, parse_rubric
from scoring.rubric_text import MAX_CHARACTERS, add_tools, problems, shipped_rubrics

SMALL = """\
name: small  # a comment
weights: {task: 1, accuracy: 1, conversation: 1, escalation: 1, reliability: 1, latency: 1}
intents: {}
criteria:
  loop:
    title: Loop
    dimension: conversation
    decided_by: judge
    wording: It went round.
    points: 25
"""


def test_the_shipped_rubrics_have_no_problem():
    assert shipped_rubrics()["home-services"] == DEFAULT_RUBRIC
    assert [problems(path.read_text()) for path in shipped_rubrics().values()] == [[], [], []]


@pytest.mark.parametrize(
    ("text", "start"),
    [
        (SMALL + "    cap: 70\n", "line 11: criteria.loop.cap: a cap must be less than 70"),
        (SMALL + "    cpa: 40\n", "line 11: criteria.loop.cpa: is not a known key"),
        (SMALL + "    points: 5\n", "line 11: criteria.loop.points: is given twice"),
        (SMALL.replace("    title: Loop\n", ""), "line 5: criteria.loop.title: is missing"),
        (SMALL.replace("task: 1, ", ""), "line 2: weights: give a weight for task"),
        (SMALL + "tools:\n  a.b: {meaning: write, operation: fly}", "line 12: tools.a.b: “fly”"),
        (SMALL + "\tcap: 1\n", "line 11: not valid YAML"),
        (SMALL + "facts: {company: 2026-02-30}", "line 1: not valid YAML: day"),
        ("", "line 1: a rubric is a YAML mapping"),
        ("#" * (MAX_CHARACTERS + 1), "line 1: a rubric may hold"),
    ],
    ids=range(10),
)
def test_a_problem_names_its_line_and_field(text, start):
    (problem,) = problems(text)
    assert str(problem).startswith(start)


@pytest.mark.parametrize(
    "tools",
    ["", "tools: {}\n", "tools: {x: {meaning: other}}\n", "tools:  # why\n    x: {meaning: other}"],
)
@pytest.mark.parametrize("name", ["find", "no", "a: b #c", "line\nbreak", "ü" * 200])
def test_added_tools_keep_every_comment_and_any_name(tools, name):
    text, tool = SMALL + tools, Tool(meaning="lookup", finds="customer")
    edited = add_tools(text, {name: tool})
    assert parse_rubric(edited).tools == {name: tool, **parse_rubric(text).tools}
    assert "# a comment" in edited
    assert ("# why" in edited) == ("# why" in text)
    assert yaml.safe_load(edited)["criteria"] == yaml.safe_load(text)["criteria"]
