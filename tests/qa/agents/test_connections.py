"""Keys saved on the Connections page, and what an OpenAI-compatible model does with them."""

import json

import pytest
from django.core.management import call_command

from qa.accounts.models import AuditEvent
from qa.agents.connections import scenario_connections
from qa.agents.elevenlabs import link_elevenlabs
from qa.agents.judges import current_judge, spent_today
from qa.scenarios.under_test import load, register
from scoring.errors import InputError
from scoring.scenarios.agents.files import load_agent
from scoring.scenarios.runner import run_scenario
from tests.support.calls import booking, store
from tests.support.chat_server import ChatServer
from tests.support.hosted_agent import HostedAgent
from tests.support.messages_server import says, uses_tool, verdict
from tests.support.scenarios import RUBRIC, example, write_agent

PAGE = "/connections/models/openai/"


@pytest.fixture
def own(client, admin, agent, chat_server):
    """The agent's own server. `chat_server` is the environment's, and must hear nothing."""
    client.force_login(admin)
    with ChatServer() as server:
        server.respond = lambda request: says(verdict())
        client.post(PAGE, {"address": f"{server.address}/chat/completions", "key": "sk-own"})
        agent.judge_kind, agent.judge_model = "openai", "our-llama"
        agent.save()
        yield server
    assert chat_server.seen == []


def keys_sent(server):
    return {headers["authorization"] for _, headers in server.seen}


def test_a_saved_key_judges_and_is_never_shown(client, own):
    assert store(booking()).status == "scored"
    assert (keys_sent(own), own.requests[0]["model"]) == ({"Bearer sk-own"}, "our-llama")
    shown = client.get(PAGE).text + client.get("/connections/").text
    assert own.address in shown
    assert "sk-own" not in shown + str(list(AuditEvent.objects.values()))


def test_a_saved_key_stays_with_its_address_and_provider(client, agent, own):
    client.post(PAGE, {"address": own.address})
    assert agent.connections()["openai"].key == "sk-own"
    for page in (PAGE, "/connections/models/claude/"):
        assert "Enter the key" in client.post(page, {"address": ""}).text
    for address in ("ftp://x", "http://u:secret@x", "http://x:y", "x"):
        assert "Give an address" in client.post(PAGE, {"address": address}).text
    with ChatServer() as other:
        other.script(says(verdict()))
        assert "with no key" in client.post(PAGE, {"address": other.address}, follow=True).text
        store(booking())
    assert keys_sent(other) == {"Bearer none"}
    client.post(PAGE, {"remove": ""})
    assert agent.connections() == {}


def test_a_connection_that_cannot_be_read_sends_calls_nowhere_else(agent, own, settings):
    settings.SECRET_KEY = "another"
    assert "Connections page" in current_judge(agent).build().model.obstacle
    assert store(booking()).status != "scored"


def test_an_unknown_price_is_shown_as_unknown_and_the_limit_still_holds(client, agent, own):
    agent.daily_spend_limit_usd = "0.01"
    agent.save()
    agent.refresh_from_db()
    statuses = [store(booking(name), agent=agent).status for name in ("c-1", "c-2")]
    assert (statuses, spent_today(agent)) == (["scored", "pending"], pytest.approx(0.02))
    assert "At its limit</span> Unknown" in client.get("/settings/").text
    assert "price of our-llama is unknown" in client.get("/settings/agents/default/").text
    assert "both prices" in client.post(PAGE, {"address": own.address, "input_price": 0}).text
    client.post(PAGE, {"address": own.address, "input_price": 0, "output_price": 0})
    assert "price of our-llama" not in client.get("/settings/agents/default/").text


def model_agent(agent, folder, **keys):
    (folder / "prompt.md").write_text("Book jobs.")
    path = write_agent(folder, kind="openai", model="small", prompt="prompt.md", **keys)
    return load(register(agent=agent, file=load_agent(path)))


def test_the_agent_its_caller_and_the_judge_use_the_saved_connection(agent, own, tmp_path):
    own.script(
        says({"say": "What are your hours?", "finished": False}),
        uses_tool("lookup_customer", {"phone": "5125550142"}),
        says("Eight to six."),
        says({"say": "Thanks, goodbye.", "finished": True}),
        says("Goodbye."),
    )
    scenario = example("question-hours", conversation={"goal": "Ask the hours"})
    judge = current_judge(agent).build()
    run = run_scenario(scenario, model_agent(agent, tmp_path), rubric=RUBRIC, judge=judge)
    assert (run.error or None, run.caller, run.usage.known_cost_usd) == (None, "openai", None)
    assert [call.name for call in run.call.tool_calls] == ["lookup_customer"]
    assert [each["model"] for each in own.requests[:3]] == ["our-llama", "small", "small"]
    assert keys_sent(own) == {"Bearer sk-own"}


@pytest.mark.parametrize(("keys", "sent"), [({}, "none"), ({"api_key": "${THEIRS}"}, "theirs")])
def test_an_agent_at_another_address_gets_only_its_own_key(
    agent, own, tmp_path, monkeypatch, keys, sent
):
    monkeypatch.setenv("THEIRS", "theirs")
    with ChatServer() as other:
        other.respond = lambda request: says("Eight to six.")
        file = model_agent(agent, tmp_path, base_url=other.address, **keys)
        run_scenario(example("question-hours"), file, rubric=RUBRIC)
    assert (keys_sent(other), own.seen) == ({f"Bearer {sent}"}, [])
    with pytest.raises(InputError, match="api_key"):
        model_agent(agent, tmp_path, api_key="sk-in-the-file")


def test_an_agents_own_key_never_goes_to_the_address_saved_in_the_browser(
    agent, own, chat_server, tmp_path, monkeypatch
):
    monkeypatch.setenv("THEIRS", "theirs")
    file = model_agent(agent, tmp_path, api_key="${THEIRS}")
    asked = file.spec.asked_model(file.connections).connection
    assert (asked.address, asked.key) == (chat_server.address, "theirs")


def test_a_hosted_agent_is_loaded_with_the_saved_key(agent, elevenlabs, tmp_path):
    HostedAgent(elevenlabs)
    (tmp_path / "prompt.md").write_text("Book jobs.")
    path = write_agent(tmp_path, kind="elevenlabs", agent_id="agent_1", prompt="prompt.md")
    with pytest.raises(InputError, match="API_KEY"):
        load_agent(path, scenario_connections(agent))
    link_elevenlabs(agent=agent, agent_id="agent_1", api_key=elevenlabs.api_key, user=None)
    call_command("register_agent", str(path))
    file = load(agent.under_test.get())
    assert file.hosted_digest
    assert file.spec.connect(file)


def test_score_calls_takes_openai_and_names_an_unknown_price(
    chat_server, tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("CALLQA_JUDGE_MODEL", "our-llama")
    chat_server.script(says(verdict()))
    (path := tmp_path / "call.json").write_text(json.dumps(booking().to_json()))
    for options in (["--estimate"], []):
        call_command("score_calls", str(path), "--judge", "openai", "--json", *options)
    printed, progress = capsys.readouterr()
    estimate, card = map(json.loads, printed.splitlines())
    assert (estimate["cost_usd"], card["status"], card["judge"][:7]) == (None, "scored", "openai@")
    assert "The cost is unknown" in progress
