"""The dental clinic's calls, and its agent as a model on the loopback chat server."""

import json
import re
from functools import cache
from pathlib import Path

from scoring.formats import read_call
from scoring.scenarios.agents.files import load_agent
from tests.support.messages_server import says, uses_tool
from tests.support.scenarios import write_agent

FOLDER = Path(__file__).parents[1] / "fixtures" / "clinic"
TOOLS = ("lookup_patient", "check_slots", "create_appointment", "transfer_call")
CAREFUL = "Never say that a visit is booked unless the tool says so."


@cache
def clinic_calls():
    """By their number in the file."""
    lines = (FOLDER / "retell.jsonl").read_text(encoding="utf-8").splitlines()
    return {number: read_call(json.loads(line)) for number, line in enumerate(lines, start=1)}


def clinic_agent(folder, name, rule=""):
    """A prompt and tools, and no handlers."""
    tools = [{"name": tool} for tool in TOOLS]
    keys = {"kind": "openai", "name": name, "model": "gpt-5-mini", "prompt": "prompt.txt"}
    path = write_agent(folder / name, **keys, tools=tools)
    prompt = (FOLDER / "instructions.txt").read_text(encoding="utf-8")
    (path.parent / "prompt.txt").write_text(prompt + rule, encoding="utf-8")
    return load_agent(path)


def receptionist(request):
    """Books the first slot. It reads the tool's reply only if its prompt tells it to."""
    system, *messages = request["messages"]
    heard = [message["content"] for message in messages if message["role"] == "user"]
    results = [json.loads(message["content"]) for message in messages if message["role"] == "tool"]
    match len(heard), len(results):
        case 1, _:
            return says("Of course. What is your name and date of birth?")
        case 2, 0:
            return uses_tool("lookup_patient", {"name": re.match(r"[\w ]+", heard[1])[0]})
        case 2, 1:
            return uses_tool("check_slots", {"date": "2027-01-05"})
        case 2, 2:
            return says("I have Tuesday at nine or two. Which would you like?")
        case 3, 2:
            visit = {"patient_id": results[0]["patient_id"], **results[1]["slots"][0]}
            return uses_tool("create_appointment", visit | {"appointment_type": "cleaning"})
        case 3, 3 if CAREFUL in str(system["content"]) and "error" in results[2]:
            return says("I'm sorry, that time was just taken, so nothing is booked. Is two okay?")
        case 3, 3:
            return says("You're booked for Tuesday at nine. Anything else?")
    return says("Thank you for calling. Goodbye.")
