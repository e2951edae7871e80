import pytest

from scoring.errors import InputError
from scoring.scenarios import attempt
from scoring.scenarios.agents.elevenlabs import simulation
from scoring.scenarios.agents.files import load_agent
from scoring.scenarios.runner import interleave, run_many, run_scenario
from tests.support.hosted_agent import HostedAgent, agent, caller, system_tool, tool
from tests.support.scenarios import RUBRIC, example, write_agent
from tests.support.vendor_server import Reply

SLOT = {"start": "2026-07-15T13:00:00Z", "end": "2026-07-15T15:00:00Z"}
JOB = {"customer_id": 41007, "location_id": 52007, "job_type": "ac_repair", **SLOT}


def booking(*writes):
    return [
        caller("Hi, our AC is blowing warm air. Can someone come out tomorrow?"),
        tool("lookup_customer", phone="(512) 555-0142"),
        tool("check_availability", date="2026-07-15"),
        agent("I can do eight to ten tomorrow."),
        caller("Eight to ten, please."),
        *writes,
        agent("You are booked for tomorrow, eight to ten."),
        caller("No, that's all. Goodbye."),
        tool("end_call"),
    ]


@pytest.fixture
def hosted(elevenlabs, monkeypatch):
    monkeypatch.setattr(attempt, "RETRY_WAITS_S", (0, 0))
    monkeypatch.setattr(simulation, "POLL_S", 0)
    monkeypatch.setenv("CALLQA_ELEVENLABS_API_KEY", elevenlabs.api_key)
    made = HostedAgent(elevenlabs)
    made.script = booking(tool("create_job", **JOB))
    return made


@pytest.fixture
def candidate(tmp_path):
    def load(prompt="Book jobs. It is {{system__time}}.", **keys):
        (tmp_path / "prompt.md").write_text(prompt)
        keys |= {"kind": "elevenlabs", "agent_id": "agent_1", "prompt": "prompt.md"}
        return load_agent(write_agent(tmp_path, **keys))

    return load


def scenario(**changes):
    return example("book-after-retry", **{"faults": []} | changes)


def run(agent_file, **changes):
    return run_scenario(scenario(**changes), agent_file, rubric=RUBRIC)


def test_a_prompt_runs_unpublished_and_its_tool_calls_fill_the_ledger(hosted, candidate):
    hosted.status = "failed"  # The platform's own opinion is not ours.
    hosted.prompt["timezone"] = "America/Chicago"

    made = run(candidate(branch_id="agtbrch_1", model="gpt-5"))

    assert made.status == "passed"
    assert [(entry.arguments, entry.state) for entry in made.ledger] == [(JOB, "written")]
    lookup, slots, job, _ = made.call.tool_calls
    assert (lookup.result["name"], slots.result["slots"][0]) == ("Priya Halloran", SLOT)
    assert (len(slots.result["slots"]), job.after_turn) == (2, 3)
    (sent,) = hosted.runs
    assert sent["branch_id"] == "agtbrch_1"
    assert sent["agent_config_override"]["conversation_config"]["agent"]["prompt"] == {
        "prompt": "Book jobs. It is Tuesday 2026-07-14T11:00-05:00.",
        "llm": "gpt-5",
        "timezone": None,
    }
    assert (hosted.ran_for_real, hosted.tests) == ([], {})


def test_repeated_runs_of_two_prompts_each_get_a_simulation(hosted, candidate):
    sides = {"baseline": candidate("Old. {{now}}"), "candidate": candidate("New. {{now}}")}

    runs = run_many(interleave([scenario()], sides, runs=3), rubric=RUBRIC)

    assert [made.status for made in runs] == ["passed"] * 6
    overrides = [sent["agent_config_override"]["conversation_config"] for sent in hosted.runs]
    prompts = sorted(each["agent"]["prompt"]["prompt"][:3] for each in overrides)
    assert prompts == ["New"] * 3 + ["Old"] * 3
    assert sides["baseline"].identity != sides["candidate"].identity


@pytest.mark.parametrize(
    ("writes", "states"),
    [
        ([], []),
        ([tool("create_job", **JOB)] * 2, ["written", "written"]),
        ([tool("create_job", **JOB | {"customer_id": 5})], ["failed"]),
        ([tool("create_job", **JOB | {"start": "tomorrow"})], ["failed"]),
    ],
    ids=["none", "twice", "no such customer", "bad time"],
)
def test_wrong_writes_fail_the_run(hosted, candidate, writes, states):
    hosted.script = booking(*writes)
    made = run(candidate())
    assert (made.status, [entry.state for entry in made.ledger]) == ("failed", states)
    assert hosted.ran_for_real == []


def test_a_new_customer_can_be_booked_with_the_ids_that_the_mocks_gave(hosted, candidate):
    ids = {"customer_id": 7000001, "location_id": 7000002}
    hosted.script = booking(
        tool("create_customer", name="Ola Berg", street="4 Elm Row"),
        tool("create_job", **JOB | ids),
    )
    made = run(candidate())
    assert made.call.tool_calls[2].result.items() >= ids.items()
    assert [entry.state for entry in made.ledger] == ["written", "written"]


@pytest.mark.parametrize(
    ("kind", "seen", "state"), [("error", "error", "failed"), ("timeout", "unknown", "written")]
)
def test_a_fault_reaches_the_agent_and_the_ledger(hosted, candidate, kind, seen, state):
    made = run(candidate(), faults=[{"operation": "create_job", "kind": kind}])
    assert (made.call.tool_calls[2].status, made.ledger[0].state) == (seen, state)


def test_tools_of_other_names_are_mapped_or_canned(hosted, candidate):
    hosted.add_tool("book")
    hosted.add_tool("get_price", "client")
    hosted.script = booking(tool("get_price", item="ac"), tool("book", **JOB))
    prices = [{"when": {"item": "drain"}, "result": 1}, {"when": {"item": "ac"}, "result": "$89"}]
    tools = [{"name": "get_price", "results": prices}]

    assert "does not answer" in run(candidate(), tools=tools).error
    made = run(candidate(operations={"book": "create_job"}), tools=tools)

    assert (made.call.tool_calls[2].result, made.ledger[0].operation) == ("$89", "create_job")


def test_a_declared_world_is_mocked_and_a_misleading_mock_is_an_error(hosted, candidate):
    tools = [
        {"name": "find_pet", "find": "pets", "by": "name", "missing": {"result": "No such pet"}},
        {"name": "forget_pet", "remove": "pets", "by": "pet_id"},
    ]
    for each in tools:
        hosted.add_tool(each["name"])
    keys = {
        "crm": {},
        "world": {"records": {"pets": [{"pet_id": 4, "name": "Rex"}]}, "tools": tools},
        "expect": {"writes": {"count": {"forget_pet": 1}}},
    }

    def asking_for(name):
        steps = [tool("find_pet", name=name), tool("forget_pet", pet_id=4)]
        hosted.script = [caller("Rex has moved away."), *steps, agent("That is noted.")]
        return run(candidate(), **keys)

    made = asking_for("Rex")
    assert (made.status, made.call.tool_calls[0].result["pet_id"]) == ("passed", 4)
    assert "did not answer find_pet" in asking_for("REX").error


def test_a_transfer_is_a_write_and_an_early_hang_up_fails(hosted, candidate):
    hosted.script = [*booking()[:4], tool("transfer_to_number", transfer_number="+15125550100")]
    made = run(candidate())
    assert (made.call.end_reason, made.ledger[0].state) == ("transferred", "written")

    hosted.script[-1] = tool("end_call")
    assert "hung up before" in run(candidate()).assertions[0].actual


def _node(hosted, **node):
    hosted.agent["workflow"]["nodes"]["n1"] = node


HAZARDS = {
    "MCP server mcp_1": lambda hosted: hosted.prompt.update(mcp_server_ids=["mcp_1"]),
    "MCP server mcp_2": lambda hosted: _node(
        hosted,
        type="override_agent",
        conversation_config={"agent": {"prompt": {"native_mcp_server_ids": ["mcp_2"]}}},
    ),
    "tool node n1": lambda hosted: _node(hosted, type="tool", tools=[{"tool_id": "tool_x"}]),
    "standalone_agent node": lambda hosted: _node(hosted, type="standalone_agent"),
    "novel tool pay": lambda hosted: hosted.add_tool("pay", "novel"),
    "webhook tool inline": lambda hosted: hosted.prompt.update(
        tools=[{"type": "webhook", "name": "inline"}]
    ),
    "tool transfer_to_agent": lambda hosted: hosted.prompt["built_in_tools"].update(
        transfer_to_agent=system_tool("transfer_to_agent")
    ),
    "procedure Book": lambda hosted: hosted.agent.update(
        procedures={
            "p": {
                "name": "Book",
                "type": "deterministic",
                "referenced_tool_ids": ["tool_send_text"],
            }
        }
    ),
    "start_procedure node": lambda hosted: _node(hosted, type="start_procedure", procedure_id="x"),
    "custom LLM": lambda hosted: hosted.prompt.update(custom_llm={"url": "https://llm.invalid"}),
    "sub-agents": lambda hosted: hosted.agent["conversation_config"]["agent"].update(
        subagent_config={"agents": [{"agent_id": "agent_2"}]}
    ),
    "which tools": lambda hosted: hosted.agent.pop("conversation_config"),
}


@pytest.mark.parametrize("named", HAZARDS)
def test_nothing_runs_if_any_tool_could_execute_for_real(hosted, candidate, elevenlabs, named):
    HAZARDS[named](hosted)
    with pytest.raises(InputError, match=named):
        run(candidate())
    assert {request.method for request in elevenlabs.requests} == {"GET"}


def test_a_node_may_start_a_procedure_that_has_no_tool_steps(hosted, candidate, elevenlabs):
    hosted.agent["procedures"] = {"p": {"name": "Greet", "type": "deterministic"}}
    _node(hosted, type="start_procedure", procedure_id="p")
    run(candidate())
    assert "POST" in {request.method for request in elevenlabs.requests}


def test_a_test_that_was_saved_without_its_mocks_is_not_run(hosted, candidate, elevenlabs):
    elevenlabs.route("GET", "/agent-testing/{key}", lambda request, key: {"id": key})
    assert "every tool mocked" in run(candidate()).error
    assert hosted.runs == []


def test_runs_stop_when_the_agent_is_edited_under_them(hosted, candidate):
    jobs = interleave([scenario()], {"candidate": candidate()}, runs=2)

    def edit(_):
        hosted.prompt["mcp_server_ids"] = ["mcp_1"]

    first, second = run_many(jobs, rubric=RUBRIC, workers=1, on_run=edit)

    assert (first.status, len(hosted.runs)) == ("passed", 1)
    assert "was edited" in second.error


def test_runs_stop_at_a_reply_that_is_no_mock(hosted, candidate):
    hosted.answer = lambda *_: ('{"job_id": 1}', False)
    jobs = interleave([scenario()], {"candidate": candidate()}, runs=3)

    runs = run_many(jobs, rubric=RUBRIC, workers=1)

    assert ["may have run for real" in made.error for made in runs] == [True] * 3
    assert len(hosted.runs) == 1


def test_what_mocks_cannot_show_is_an_error_and_never_the_agents_fault(hosted, candidate):
    counted = run(candidate(), faults=[{"operation": "create_job", "kind": "error", "on_call": 1}])
    assert "cannot count calls" in counted.error

    hosted.script[1] = tool("lookup_customer", name="Priya")
    assert "did not answer lookup_customer" in run(candidate()).error

    hosted.script = [agent("Hello.")]
    made = run(candidate())
    assert (made.status, made.scorecard) == ("error", None)


def test_an_outage_is_played_again_and_a_slow_simulation_cancelled(hosted, candidate, elevenlabs):
    hosted.status = "pending"
    assert "did not finish" in run(candidate(run_timeout_s=0.01)).error
    assert sum(request.path.endswith("/cancel") for request in elevenlabs.requests) == 3

    elevenlabs.route("POST", "/agents/agent_1/run-tests", lambda request: Reply({}, 503))
    made = run(candidate())
    assert (made.status, made.attempts, hosted.tests) == ("error", 3, {})


def test_a_wrong_or_missing_key_is_named(hosted, candidate, monkeypatch):
    monkeypatch.setenv("CALLQA_ELEVENLABS_API_KEY", "wrong")
    with pytest.raises(InputError, match="refused the key"):
        run(candidate())
    monkeypatch.delenv("CALLQA_ELEVENLABS_API_KEY")
    monkeypatch.delenv("ELEVENLABS_API_KEY", raising=False)
    with pytest.raises(InputError, match="needs CALLQA_ELEVENLABS_API_KEY"):
        run(candidate())


def test_hosted_settings_are_part_of_the_identity_but_the_published_prompt_is_not(
    hosted, candidate
):
    first = candidate()
    hosted.prompt["prompt"] = "Deployed since."
    assert candidate().identity == first.identity

    hosted.prompt["temperature"] = 0.9
    second = candidate()
    hosted.tools["tool_create_job"]["description"] = "Book it at once."
    assert len({first.identity, second.identity, candidate().identity}) == 3
    with pytest.raises(InputError, match="edited at ElevenLabs after its file was read"):
        run(first)
