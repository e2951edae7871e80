import json

import httpx2
import pytest

from scoring.errors import InputError
from scoring.regression.crm.errors import CrmError, CrmTimeoutError
from scoring.rubric import load_rubric
from scoring.scenarios.errors import WiringError
from scoring.scenarios.files import dump_scenario, load_scenario, parse_scenario
from scoring.scenarios.runner import run_scenario
from scoring.scenarios.world.server import serving
from tests.support.scenarios import python_agent

CLINIC = """
name: book
clock: 2027-01-04T09:00:00-07:00
world:
  records:
    patients:
      - {patient_id: P-17, name: Ada Park, dob: 1980-01-02, phone: "+16025550110"}
    slots:
      - {start: 2027-01-05T09:00:00-07:00}
      - {start: 2027-01-06T18:00:00-07:00}
    visits:
      - {visit_id: A-099, patient_id: P-17, start: 2027-01-07T10:00:00-07:00}
  tools:
    - name: find_patient
      find: patients
      by: [name, dob, phone]
      reply: {found: true, $with: $record}
      missing: {result: {found: false}}
    - {name: open_slots, list: slots, by: {date: start}}
    - {name: visits_of, list: visits, by: patient_id, where: {status: {$not: cancelled}}}
    - name: book
      create: visits
      new_id: {visit_id: A-099}
      needs: {patients: patient_id}
      takes: {slots: start}
      reply: Booked as $record.visit_id. It costs $149.
      results:
        - {when: {start: never}, result: {status: slot_taken}, refused: true}
    - {name: move, change: visits, by: visit_id, set: {start: $arguments.to}}
    - {name: cancel, change: visits, by: visit_id, set: {status: cancelled}}
    - {name: forget, remove: patients, by: patient_id}
    - {name: front_desk, transfers: true, results: [{result: ringing}]}
conversation: {lines: [Hello, Are you there?]}
expect: {writes: {exactly: []}}
"""
NINE = "2027-01-05T09:00:00-07:00"
GENERAL = load_rubric("scoring/domains/general.yaml")


def world_of(text=CLINIC):
    scenario = parse_scenario(text)
    return scenario.new_world(scenario.clock.tzinfo)


def run(folder, reply, text=CLINIC, **keys):
    source = f"""
    def respond(turns, context):
        try:
            return str({reply})
        except Exception:
            return "Sorry."
    """
    agent = python_agent(folder, source + keys.pop("source", ""), **keys)
    return run_scenario(parse_scenario(text), agent, rubric=GENERAL)


def test_a_read_after_a_write_sees_it():
    world = world_of()
    booking = {"patient_id": "P-17", "start": "2027-01-05T16:00:00Z"}
    assert world.call("book", booking) == "Booked as A-100. It costs $149."
    assert world.call("open_slots", {"date": "2027-01-05"}) == []
    world.call("cancel", {"visit_id": "A-099"})
    world.call("move", {"visit_id": "A-100", "to": NINE, "reason": "work"})
    assert world.call("visits_of", {"patient_id": "P-17"}) == [
        {"visit_id": "A-100", "patient_id": "P-17", "start": NINE, "reason": "work"}
    ]
    assert world.tool_calls[2].result["status"] == "cancelled"
    world.call("forget", {"patient_id": "P-17"})
    assert world.call("find_patient", {"name": "Ada Park"}) == {"found": False}
    assert [entry.operation for entry in world.ledger] == ["book", "cancel", "move", "forget"]
    assert len(world_of().call("open_slots")) == 2


def test_a_lookup_forgives_layout_and_nothing_else():
    world = world_of()
    for right in ({"name": " ada  PARK", "dob": "1980-01-02"}, {"phone": "(602) 555-0110"}):
        assert world.call("find_patient", right)["patient_id"] == "P-17"
    for wrong in ({"name": "Ada Park", "dob": "1980-01-03"}, {"name": "Ada"}):
        assert world.call("find_patient", wrong) == {"found": False}
    # That evening it is already the 7th in UTC.
    assert len(world.call("open_slots", {"date": "2027-01-06"})) == 1
    assert not world.unanswered


def test_refusals_and_faults_reach_the_ledger():
    world = world_of(CLINIC + "faults: [{operation: book, kind: timeout, on_call: 3}]")
    assert world.call("book", {"start": "never"}) == {"status": "slot_taken"}
    with pytest.raises(CrmError, match="Not found in patients"):
        world.call("book", {"patient_id": "P-1", "start": NINE})
    with pytest.raises(CrmTimeoutError):
        world.call("book", {"patient_id": "P-17", "start": NINE})
    with pytest.raises(CrmError, match="Not found in visits"):
        world.call("cancel", {"visit_id": "A-1"})
    assert [entry.state for entry in world.ledger] == ["failed", "failed", "written", "failed"]
    assert len(world.call("visits_of")) == 2


@pytest.mark.parametrize(
    "call",
    [
        "'refund', {}",
        "'lookup_customer', {'name': 'Ada Park'}",
        "'find_patient', {'email': 'ada@example.com'}",
        "'open_slots', {'day': 'Tuesday'}",
    ],
)
def test_a_call_with_no_answer_is_an_error_even_if_the_agent_hides_it(tmp_path, call):
    made = run(tmp_path, f"context.world.call({call})")
    assert (made.status, made.attempts) == ("error", 1)
    assert f"cannot answer {call.split(',')[0][1:-1]}(" in made.error


def test_a_declared_transfer_ends_the_call(tmp_path):
    made = run(tmp_path, "context.world.call('front_desk')")
    assert (made.call.end_reason, len(made.call.turns)) == ("transferred", 2)


def test_a_service_reaches_the_world_over_http():
    world = world_of()
    with serving(world) as base, httpx2.Client(base_url=base, trust_env=False) as client:
        assert client.post("tools/find_patient", json={"name": "Ada Park"}).json()["found"]
        assert not world.unanswered
        assert client.post("appointments", json={}).status_code == 404
    assert world.unanswered
    assert [entry.state for entry in world.ledger] == ["failed"]


@pytest.mark.parametrize(
    "handler",
    [
        "return {'found': True, 'patient_id': 'P-17', **arguments}",
        "context.world.call(tool, arguments); return {'patient_id': 'P-17', **arguments}",
    ],
)
def test_the_wiring_check_uses_the_worlds_own_lookup(tmp_path, handler):
    assert run(tmp_path / "wired", "'Hi'").passed
    source = f"\n    def handle(tool, arguments, context):\n        {handler}"
    with pytest.raises(WiringError, match="find_patient did not find"):
        run(tmp_path / "astray", "'Hi'", source=source)


def test_a_stated_wiring_lookup_must_be_a_read(tmp_path):
    lookup = {"tool": "find_patient", "arguments": {"name": "{name}", "dob": "{dob}"}}
    assert run(tmp_path / "read", "'Hi'", wiring=lookup).passed
    with pytest.raises(WiringError, match="must be a read"):
        run(tmp_path / "write", "'Hi'", wiring={"tool": "forget"})


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("list: slots", "list: slot", "no collection slot"),
        ("{date: start}", "{date: begins}", "no record of slots has the field begins"),
        ("remove: patients, by: patient_id", "remove: patients", "give `by`"),
        ("list: slots", "list: slots, create: slots", "give results, or one of"),
        ("list: slots", "list: slots, set: {a: 1}", "set is only for create, change"),
        ("exactly: []", "never: [{operation: create_job}]", "create_job is not a write"),
        ("world:", "crm: {job_types: {a: 1}}\nworld:", "takes the place of crm"),
    ],
)
def test_a_mistake_in_a_world_is_named(old, new, complaint):
    with pytest.raises(InputError, match=complaint):
        parse_scenario(CLINIC.replace(old, new))


def test_a_world_is_written_as_it_was_read():
    scenario = parse_scenario(CLINIC)
    assert parse_scenario(dump_scenario(scenario)) == scenario


FUNCTIONS = """
from pathlib import Path
from scoring.regression.crm.errors import CrmError

Path(__file__).with_name("ran").touch()

def close(arguments, store):
    store.records["slots"].clear()
    if arguments["reason"] != "snow":
        raise CrmError("Only for snow")
    return {"closed": store.now.date()}
"""


def test_a_function_runs_only_from_a_file_and_is_part_of_the_hash(tmp_path):
    code, path = tmp_path / "desk.py", tmp_path / "book.yaml"
    code.write_text(FUNCTIONS)
    tool = json.dumps({"name": "close", "writes": True, "function": f"{code}:close"})
    path.write_text(CLINIC.replace("  tools:", f"  tools:\n    - {tool}"))
    with pytest.raises(InputError, match="only in a scenario file"):
        parse_scenario(path.read_text())
    scenario = load_scenario(path)
    assert not (tmp_path / "ran").exists()

    world = scenario.new_world()
    for arguments, message in (({"reason": "golf"}, "Only for snow"), ({}, "crashed: KeyError")):
        with pytest.raises(CrmError, match=message):
            world.call("close", arguments)
    assert (len(world.call("open_slots")), len(world.unanswered)) == (2, 1)
    assert world.call("close", {"reason": "snow"}) == {"closed": "2027-01-04"}
    assert world.call("open_slots") == []
    code.write_text(FUNCTIONS.replace("snow", "rain"))
    assert load_scenario(path).fingerprint != scenario.fingerprint
