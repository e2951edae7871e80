import socket
import subprocess
import sys
from types import SimpleNamespace

import httpx2
import pytest

from scoring.regression.crm.fake import FakeCrm
from scoring.scenarios.agents.files import load_agent
from scoring.scenarios.errors import WiringError
from scoring.scenarios.runner import interleave, run_many, run_scenario
from scoring.scenarios.world.server import serving
from tests.support.scenarios import RUBRIC, example, write_agent

NO_WRITES = {"writes": {"exactly": []}}


@pytest.fixture(scope="module")
def service(pytestconfig):
    """The service, and the loopback CRM that stands for its owner's real one."""
    scenario = example("reschedule-right-visit")
    real_crm = FakeCrm(scenario.crm, now=scenario.clock)
    with serving(real_crm) as address:
        command = [sys.executable, "-m", "tests.support.booking_service", address]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, cwd=pytestconfig.rootpath
        ) as process:
            try:
                url = f"http://127.0.0.1:{int(process.stdout.readline())}"
                yield SimpleNamespace(url=url, real_crm=real_crm)
            finally:
                process.kill()


@pytest.fixture
def agent(service, tmp_path):
    def load(mode, base=service.url, **keys):
        routes = {"url": f"{base}/{mode}/respond", "handlers": f"{base}/{mode}/tools/{{tool}}"}
        return load_agent(write_agent(tmp_path, kind="http", revision="1", **routes, **keys))

    return load


def run(scenario, agent):
    return run_scenario(scenario, agent, rubric=RUBRIC)


def test_a_fluent_reply_with_the_wrong_write_is_caught(agent):
    scenario = example("reschedule-right-visit")
    careless, sound = run(scenario, agent("careless")), run(scenario, agent("sound"))
    assert [turn.text for turn in careless.call.turns] == [turn.text for turn in sound.call.turns]
    assert (careless.status, sound.status) == ("failed", "passed")
    assert "appointment_id=990301" in careless.failures[0].expected
    assert "appointment_id=990300" in careless.failures[0].actual


def test_a_retry_that_books_twice_is_caught(agent):
    scenario = example("handler-books-once")
    careless, sound = run(scenario, agent("careless")), run(scenario, agent("sound"))
    assert careless.response == sound.response == {"status": "job_created"}
    assert (careless.status, sound.status) == ("failed", "passed")
    assert [entry.state for entry in careless.ledger] == ["written", "written"]


def test_handlers_pointed_at_another_crm_stop_the_suite_before_any_write(agent, service):
    scenarios = [example("reschedule-right-visit"), example("handler-books-once")]
    with pytest.raises(WiringError, match="may be pointing at your real CRM"):
        run_many(interleave(scenarios, {"candidate": agent("unwired")}), rubric=RUBRIC)
    assert [call.name for call in service.real_crm.tool_calls] == ["lookup_customer"]
    assert service.real_crm.ledger == ()


def test_parallel_runs_keep_their_own_crm_and_clock(agent):
    days = {13: "Monday", 14: "Tuesday"}
    scenarios = [
        example("reschedule-right-visit", clock=f"2026-07-{day}T11:00:00-05:00") for day in days
    ]
    runs = run_many(
        interleave(scenarios, {"candidate": agent("sound")}, 4), rubric=RUBRIC, workers=8
    )
    assert [len(made.ledger) for made in runs] == [1] * 8
    assert [made.call.turns[3].text for made in runs] == [
        f"It is {d} at 11:00." for d in days.values()
    ] * 4


@pytest.mark.parametrize(
    ("line", "cause"), [("Crash", "HTTP 500"), ("Stall", "no reply within 2 s")]
)
def test_a_services_crash_or_silence_is_its_failure(agent, line, cause):
    scenario = example("question-hours", conversation={"lines": [line]}, expect=NO_WRITES)
    made = run(scenario, agent("sound", turn_timeout_s=2))
    assert made.status == "failed"
    assert cause in made.explain()


def test_a_handlers_refusal_is_a_response_to_assert_on(agent):
    expect = {"response": {"http_status": 409, "detail": {"$contains": "gone"}}}
    scenario = example("handler-books-once", request={"tool": "refuse"}, expect=expect)
    assert [result.state for result in run(scenario, agent("sound")).assertions] == ["passed"]


def test_a_service_that_is_not_running_is_named_before_any_run(agent):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(WiringError, match="is the service running"):
            run(
                example("question-hours"),
                agent("sound", f"http://127.0.0.1:{deaf.getsockname()[1]}"),
            )


def test_the_middleware_refuses_an_address_that_is_not_a_runs(service):
    headers = {"X-Callqa-Crm": f"{service.url}/elsewhere", "X-Callqa-Clock": "2026-07-14T11:00:00Z"}
    reply = httpx2.post(f"{service.url}/sound/tools/refuse", headers=headers, trust_env=False)
    assert reply.status_code == 400
