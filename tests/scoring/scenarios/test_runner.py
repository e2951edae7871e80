import json
import threading

import pytest

from scoring.errors import InputError
from scoring.judges.base import Judge, JudgeError
from scoring.llm import Usage
from scoring.scenarios import attempt
from scoring.scenarios.errors import WiringError
from scoring.scenarios.run import Run
from scoring.scenarios.runner import interleave, run_many, run_scenario
from scoring.scenarios.stability import check_stability
from scoring.verdict import Verdict
from tests.support.scenarios import RUBRIC, example, python_agent, wren

NO_WRITES = {"writes": {"exactly": []}}


def talk(*lines, expect=NO_WRITES):
    return example("book-repair", conversation={"lines": lines}, expect=expect)


def run(scenario, agent, **options):
    return run_scenario(scenario, agent, rubric=RUBRIC, **options)


def replying(folder, expression, **keys):
    source = f"import sys, time\ndef respond(turns, context):\n    return {expression}"
    return python_agent(folder, source, **keys)


def test_a_failed_assertion_is_a_capped_deduction_and_the_run_round_trips():
    made = run(example("reschedule-right-visit"), wren("v1"))
    assert made.status == "failed"
    assert [(cap.criterion, cap.max) for cap in made.scorecard.caps] == [("assertion_failed", 40)]
    deduction = made.scorecard.deductions[0]
    assert deduction.criterion == "assertion_failed"
    assert "990301" in deduction.reason
    assert made.call.tool_calls[deduction.tool_calls[0] - 1].arguments["appointment_id"] == 990300
    assert Run.model_validate(json.loads(made.model_dump_json())) == made


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("1 / 0", "ZeroDivisionError: division by zero (bot.py, line 6)"),
        ("sys.exit(0)", "SystemExit"),
        ("None", "said nothing in reply to turn 1"),
        ("'...'", "said nothing"),
        ("{'txet': 'Hi'}", "text: Field required"),
        ("{'text': 'Bye', 'hang_up': True}", "hung up before"),
    ],
)
def test_a_crash_silence_or_early_hang_up_is_the_agents_failure(tmp_path, expression, cause):
    made = run(talk("Hello", "My AC is broken"), replying(tmp_path, expression))
    assert (made.status, made.attempts) == ("failed", 1)
    assert made.scorecard.score <= 40
    assert cause in made.explain()


def test_hanging_up_on_a_goodbye_is_not_early(tmp_path):
    agent = replying(tmp_path, "{'text': 'We open at eight. Goodbye.', 'hang_up': True}")
    assert run(talk("When do you open?", "Okay, thanks. Bye!"), agent).passed


def test_an_agent_that_hangs_fails_and_the_other_runs_go_on(tmp_path):
    agent = replying(
        tmp_path, "time.sleep(60) if turns[-1].text == 'Hang' else 'Hi'", turn_timeout_s=0.5
    )
    jobs = interleave([talk("Hang"), talk("Hello")], {"candidate": agent}, 2)
    runs = run_many(jobs, rubric=RUBRIC, workers=1)
    assert [made.status for made in runs] == ["failed", "passed"] * 2
    assert "no reply within 0.5 s" in runs[0].explain()


def test_a_caller_with_a_goal_gives_up_at_the_turn_limit(tmp_path):
    conversation = {"goal": "Book me in.", "facts": {"name": "Ada Lund"}, "max_turns": 3}
    scenario = example("book-repair", conversation=conversation, expect=NO_WRITES)
    made = run(scenario, replying(tmp_path, "'Who am I speaking with?'"))
    assert "not finished after 3 turns" in made.explain()
    assert [turn.text for turn in made.call.turns[::2]] == ["Book me in."] + [
        "My name is Ada Lund."
    ] * 2


def test_async_agents_work_and_latency_is_measured(tmp_path):
    source = """
    import asyncio
    async def respond(turns, context):
        return await asyncio.sleep(0.05, "Hi")
    """
    assert run(talk("Hello"), python_agent(tmp_path, source)).call.turns[1].latency_ms >= 50


def test_a_slow_crm_adds_to_the_turns_latency():
    slow, usual = (run(example(name), wren("v2")) for name in ("book-slow-crm", "book-repair"))
    assert slow.call.turns[2].latency_ms - usual.call.turns[2].latency_ms == 1500


@pytest.mark.parametrize(
    "handler",
    [
        "return {'found': False}",
        "return arguments",
        "context.crm.call(tool, arguments); return {'found': False}",
        "import time; time.sleep(60)",
    ],
)
def test_handlers_that_miss_the_fake_stop_everything(tmp_path, handler):
    source = f"def handle(tool, arguments, context):\n    {handler}\nrespond = handle"
    agents = {
        "baseline": wren("v2"),
        "candidate": python_agent(tmp_path, source, turn_timeout_s=0.3),
    }
    seen = []
    with pytest.raises(WiringError, match="no scenario was run"):
        run_many(interleave([talk("Hello")], agents), rubric=RUBRIC, on_run=seen.append)
    assert not seen


def test_an_agent_without_handlers_proves_its_wiring_in_a_call(tmp_path):
    with pytest.raises(WiringError, match="no request to the fake CRM"):
        run(talk("Hello"), replying(tmp_path / "a", "'Hi'", handlers=None))
    lookup = "str(context.crm.call('lookup_customer', {'phone': context.caller_phone}))"
    agent = replying(tmp_path / "b", lookup, handlers=None)
    assert run(talk("Hello"), agent).passed
    assert "needs `handlers`" in run(example("handler-books-once"), agent).error


def test_another_trade_runs_on_canned_tools(tmp_path):
    wiring = {"tool": "get_user", "arguments": {"id": "{customer_id}"}}
    agent = replying(tmp_path, "context.crm.call('refund', {'order': 8})", wiring=wiring)
    scenario = example(
        "question-hours",
        tools=[{"name": "refund", "writes": True, "results": [{"result": "Refunded."}]}],
        expect={"writes": {"never": [{"operation": "refund", "fields": {"order": 8}}]}},
    )
    assert "refund(order=8)" in run(scenario, agent).explain()


class FlakyJudge(Judge):
    def __init__(self, failures):
        self.failures = failures

    def version(self, rubric):
        return "flaky@1"

    def observe(self, call, rubric):
        self.failures -= 1
        if self.failures >= 0:
            raise JudgeError("Overloaded.", retryable=True, usage=Usage(cost_usd=1))
        return Verdict(usage=Usage(cost_usd=1))


def test_a_judges_error_is_retried_and_never_scored(monkeypatch):
    monkeypatch.setattr(attempt, "RETRY_WAITS_S", (0, 0))
    mended, broken = (run(example("book-repair"), wren("v2"), judge=FlakyJudge(n)) for n in (1, 9))
    assert (mended.status, mended.attempts, mended.usage.cost_usd) == ("passed", 2, 2)
    assert (broken.status, broken.scorecard, broken.error) == ("error", None, "Overloaded.")
    assert len(broken.ledger) == 1


def test_a_scenario_with_nothing_that_could_be_checked_does_not_pass():
    scenario = talk("Hello", expect={"never_fires": ["invented_price"]})
    assert run(scenario, wren("v2")).status == "error"


def test_a_misspelt_criterion_is_refused():
    with pytest.raises(InputError, match="no criterion invented_prize"):
        run(talk("Hello", expect={"never_fires": ["invented_prize"]}), wren("v2"))


def test_sides_alternate_and_runs_are_reported_on_the_calling_thread():
    jobs = interleave([talk("Hello")], {"baseline": wren("v1"), "candidate": wren("v2")}, 2)
    threads = []
    runs = run_many(jobs, rubric=RUBRIC, on_run=lambda made: threads.append(threading.get_ident()))
    assert [made.agent for made in runs] == ["v1", "v2", "v2", "v1"]
    assert len({made.seed for made in runs}) == 4
    assert threads == [threading.get_ident()] * 4


def test_runs_really_overlap(tmp_path):
    source = """
    import threading
    everyone = threading.Barrier(3, timeout=10)
    def respond(turns, context):
        return str(everyone.wait())
    """
    jobs = interleave([talk("Hello")], {"candidate": python_agent(tmp_path, source)}, 3)
    assert [made.status for made in run_many(jobs, rubric=RUBRIC, workers=3)] == ["passed"] * 3


def test_stopping_keeps_the_runs_under_way():
    seen = []
    jobs = interleave([talk("Hello")], {"candidate": wren("v2")}, 20)
    runs = run_many(jobs, rubric=RUBRIC, workers=3, on_run=seen.append, stop=lambda: bool(seen))
    assert len(runs) == len(seen) == 3


@pytest.mark.parametrize(
    ("scores", "verdict"),
    [
        ([95, 93, 97, 95, 96], "stable"),
        ([95, 93, 97, 95, "capped"], "stable"),
        ([95, 93, 97, "capped", "capped"], "unstable"),
        ([100, 70, 100, 70, 100], "unstable"),
        ([49, 49, 49, 49, 49], "unstable"),
        ([95, 95, 95, 95, None], "too_few"),
    ],
)
def test_admission_needs_five_steady_runs(scores, verdict):
    clean, capped = (
        run(example("reschedule-right-visit"), wren(v)).scorecard for v in ("v2", "v1")
    )
    cards = [
        capped if score == "capped" else score and clean.model_copy(update={"score": score})
        for score in scores
    ]
    stability = check_stability(cards)
    assert stability.verdict == verdict
    assert bool(stability.reasons) == (verdict != "stable")
