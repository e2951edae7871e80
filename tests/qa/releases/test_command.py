import json
from io import StringIO
from pathlib import Path
from xml.etree import ElementTree

import pytest
from django.core.management import CommandError, call_command

from qa.accounts.tokens import create_token
from qa.releases.models import GateRun
from qa.scenarios.models import AgentUnderTest
from scoring.example import copy_example
from tests.support.api import api_client
from tests.support.releases import TARGET, gated, waive_all
from tests.support.suite import registered, stored

KEPT = (TARGET, "person-requested", "book-repair")


@pytest.fixture
def example(tmp_path, monkeypatch):
    copy_example(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def gate(version, *options):
    output, status = StringIO(), 0
    arguments = ["--candidate", f"agents/{version}.yaml", "--json", *options]
    try:
        call_command("release_gate", *arguments, stdout=output, stderr=StringIO())
    except SystemExit as stop:
        status = stop.code
    return status, json.loads(output.getvalue())


def test_the_walk_through(db, example):
    status, report = gate("v2", "--baseline", "agents/v1.yaml")
    assert status == 3
    assert report["url"].startswith("http://127.0.0.1:8000/releases/runs/")
    assert "`callqa import_scenarios scenarios --baseline agents/v1.yaml`" in report["reasons"][0]
    files = [f"scenarios/{name}.yaml" for name in KEPT]
    call_command("import_scenarios", *files, "--baseline", "agents/v1.yaml")

    assert gate("v2")[0] == 3
    status, report = gate("v2", "--records-only")
    assert (status, report["records_only"]) == (0, True)

    call_command("waive", "--all", "--reason", "Trial week", "--days", "7")
    assert gate("v1")[0] == 0
    status, report = gate("v2", "--hypothesis", "Asks which", "--target", TARGET, "--promote")
    assert (status, report["hypothesis"], report["targets"][0]["fixed"]) == (0, "Asks which", True)

    status, report = gate("hasty", "--promote", "--junit", "gate.xml", "--markdown", "gate.md")
    assert (status, report["baseline"]["name"]) == (1, "v2")
    assert "escalation fell" in report["reasons"][-1]
    assert "while latency rose" in report["reasons"][-1]
    failure = ElementTree.parse("gate.xml").find(".//testcase[@name='person-requested']/failure")
    assert "ignored_human_request (turn 2" in failure.text
    assert "Only the baseline wrote transfer_to_number" in Path("gate.md").read_text()

    status, report = gate("v1")
    assert (status, report["baseline"]["name"]) == (1, "v2")
    assert TARGET in report["reasons"][0]


def test_changed_code_never_reuses_a_verdict_and_a_new_name_sheds_none(db, example):
    stored("cancel-in-three-turns")
    options = ("--baseline", "agents/v2.yaml", "--records-only")
    blocked = gate("gentle", *options)[1]
    Path("agents/gentle.yaml").rename("agents/kind.yaml")
    assert gate("kind", *options)[1]["url"] == blocked["url"]

    with Path("agents/wren/agent.py").open("a") as source:
        source.write("# Edited.\n")
    assert gate("kind", *options)[1]["url"] != blocked["url"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], "no baseline yet"),
        (["--target", "typo"], "neither a scenario in the suite nor a criterion"),
        (["--pinned", "7"], "no release 7"),
        (["--spending-limit", "nan"], "more than 0"),
        (["--deciding-round"], "only with --recorded"),
        (["--server", "qa.example.com"], "takes an address"),
    ],
)
def test_bad_usage_exits_2_with_the_cause(db, example, options, words):
    with pytest.raises(CommandError, match=words) as refusal:
        gate("v2", *options)
    assert refusal.value.returncode == 2


def test_a_runner_with_a_token_runs_the_agents_and_the_server_decides(
    live_server, transactional_db, admin, example, monkeypatch
):

    stored("person-requested")
    stored(TARGET, "open")
    waive_all()
    server = ("--server", live_server.url)
    monkeypatch.setenv("CALLQA_TOKEN", "revoked")
    with pytest.raises(CommandError, match="HTTP 401"):
        gate("v2", *server)
    monkeypatch.setenv("CALLQA_TOKEN", create_token(user=admin, name="CI", by=None))

    status, report = gate("v2", *server, "--baseline", "agents/v1.yaml", "--promote")
    assert (status, report["targets"][0]["fixed"]) == (0, True)
    assert report["url"] == live_server.url + GateRun.objects.get().get_absolute_url()
    # Only the rules differ, so the runner needs no file for the server's baseline.
    status, report = gate("hasty", *server, "--records-only")
    assert (status, report["baseline"]["name"]) == (1, "v2")
    assert set(AgentUnderTest.objects.values_list("path", flat=True)) == {""}

    with Path("agents/wren/agent.py").open("a") as source:
        source.write("# Edited.\n")
    with pytest.raises(CommandError, match="give its file as --baseline"):
        gate("v2", *server, "--records-only")


def test_the_server_refuses_runs_that_are_not_what_it_asked_for(admin, reviewer):
    stored("book-repair")
    gate_run = gated("v2", baseline=registered("v1"))
    run = gate_run.entries.filter(side="candidate").first().run.result
    path = f"/api/v1/gate-runs/{gate_run.pk}/runs/"
    for change, words in [
        ({"number": 99}, "did not ask for it"),
        ({"side": "baseline"}, "not made by the baseline"),
        ({"scenario_fingerprint": "0"}, "another version of the scenario"),
        ({"scorecard": run["scorecard"] | {"score": 12}}, "does not follow from its deductions"),
        ({"scorecard": run["scorecard"] | {"judge": "local@0"}}, "another rubric or judge"),
    ]:
        response = api_client(admin).post(path, {"runs": [run | change]})
        assert (response.status_code, words in response.json()["detail"]) == (400, True)
    paid = run | {"usage": {"cost_usd": 1}}
    gate_run.entries.filter(side="candidate").first().delete()
    for _ in range(2):
        assert api_client(admin).post(path, {"runs": [paid]}).status_code == 204
    assert (gate_run.entries.count(), GateRun.objects.get().cost_usd) == (8, 1)
    assert api_client(reviewer).post(path, {"runs": [run]}).status_code == 403
    [listed] = api_client(reviewer).get("/api/v1/gate-runs/?verdict=pass").json()["results"]
    assert listed["candidate"] == "v2"
