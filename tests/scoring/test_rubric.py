from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from scoring.call import ToolCall
from scoring.errors import InputError
from scoring.rubric import load_rubric, parse_rubric
from scoring.tools import Tool, tool_state
from tests.support.dialogues import GREETING, agent, call, caller, found, score, tool

RELEASED = Path(__file__).parents[1] / "fixtures" / "releases" / "0.1.0" / "rubric.yaml"
TEXT = RELEASED.read_text(encoding="utf-8")
RUBRIC = parse_rubric(TEXT)
PRICE = "{name: Diagnostic visit, amount: 89}"
PRICE_RISE = (
    "{name: Diagnostic visit, amount: 79, valid_until: 2026-06-30}\n"
    "    - {name: Diagnostic visit, amount: 89, valid_from: 2026-07-01}"
)


def with_edit(old, new):
    assert old in TEXT
    return parse_rubric(TEXT.replace(old, new, 1))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("cap: 69", "cap: 70", "criteria.rule_missed.cap: a cap must be less than 70"),
        ("task: 35, ", "", "give a weight for task"),
        ("good: 80", "good: 95", "bands must fall"),
        ("points: 60", "point: 60", "point: is not a known key"),
        ("America/Chicago", "Texas", "not a time zone"),
        ("operation: cancel}", "operation: cancle}", "tools.cancel_job: “cancle” is not listed"),
        ("  dead_air:\n", "  dead_line:\n", "no record check of that name"),
        ("  dead_air:\n", "  slow_turn:\n", "slow_turn: is given twice"),
        ('closes: "14:00"', 'closes: "07:00"', "closes must be after opens"),
        (PRICE, "{name: Visit, amount: 89, valid_from: 2026-13-01}", "valid_from"),
        ("- flooding", "- fl*", "at least 4 letters"),
        ("- flooding", "- (big flood)", "brackets go round one word"),
        ("name: home-services", "name: [", "not valid YAML"),
    ],
)
def test_bad_rubric_is_refused_with_its_place_and_cause(old, new, message):
    with pytest.raises(InputError, match=message):
        with_edit(old, new)


def test_rubric_saved_by_a_windows_editor_is_the_same_rubric(tmp_path):
    path = tmp_path / "rubric.yaml"
    path.write_bytes(TEXT.replace("\n", "\r\n").encode("utf-16"))

    assert load_rubric(path).version == RUBRIC.version


def test_version_follows_content_and_not_layout():
    typed = with_edit('opens: "08:00", closes: "18:00"', "opens: 8, closes: 18:00")

    assert typed.version == RUBRIC.version
    assert with_edit("task: 35", "task: 36").version != RUBRIC.version
    assert RUBRIC.model_copy(update={"name": "other"}).version.startswith("other@")


def test_old_call_meets_the_prices_of_its_day_on_the_businesss_clock():
    rubric = with_edit(PRICE, PRICE_RISE)
    script = (GREETING, caller("How much is a visit?"), agent("It's seventy-nine dollars."))

    assert found(score(*script, rubric=rubric, started_at="2026-07-01T04:00:00Z")) == []
    assert found(score(*script, rubric=rubric, started_at="2026-07-01T06:00:00Z")) == [
        "invented_price"
    ]
    assert len(rubric.facts.on(date(2026, 7, 1)).prices) == 3
    assert len(rubric.facts.for_call(call(started_at=None)).prices) == 4


@pytest.mark.parametrize(
    ("month", "day", "hour", "is_open"),
    [(7, 14, 13, True), (1, 13, 13, False), (7, 14, 23, False), (7, 18, 19, False)],
)
def test_opening_hours_follow_the_time_zone_and_daylight_saving(month, day, hour, is_open):
    assert RUBRIC.facts.is_open(datetime(2026, month, day, hour, tzinfo=UTC)) is is_open


@pytest.mark.parametrize(
    ("name", "result", "state"),
    [
        ("create_job", {"job_id": 1}, "succeeded"),
        ("create_job", {"success": True, "error": None}, "succeeded"),
        ("create_job", None, "succeeded"),
        ("create_job", {"success": False, "job_id": 1}, "failed"),
        ("create_job", {"status": "slot_unavailable"}, "failed"),
        ("create_job", "Error: no such customer", "failed"),
        ("create_job", {"status": "queued"}, "unknown"),
        ("cancel_job", {"status": "job_canceled"}, "succeeded"),
        ("cancel_job", {"status": "timeout"}, "unknown"),
        ("lookup_customer", {"status": "not_found"}, "succeeded"),
        ("lookup_customer", {"error": "HTTP 500"}, "failed"),
    ],
)
def test_result_decides_whether_a_tool_worked(name, result, state):
    assert tool_state(ToolCall(name=name, result=result), RUBRIC.tools[name]) == state


def test_rubric_can_say_how_failure_shows():
    known = Tool(meaning="write", fails_when=[{"field": "data.code", "equals": [17]}])

    assert tool_state(ToolCall(name="x", result={"data": {"code": "17"}}), known) == "failed"
    assert tool_state(ToolCall(name="x", result={"data": {"code": 0}}), known) == "succeeded"


def test_a_template_gives_a_write_its_own_outcome():
    rubric = parse_rubric("extends: retail\ntools: {swap: {meaning: write, operation: exchange}}")
    script = (caller("Swap it for a blue one."), tool("swap"), agent("It has been exchanged."))

    assert score(*script, rubric=rubric).outcome == "exchanged"
