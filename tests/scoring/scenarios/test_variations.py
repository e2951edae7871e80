import json
from random import Random

import pytest
from pydantic import ValidationError

from scoring.call import Turn
from scoring.errors import InputError
from scoring.scenarios.callers import make_caller
from scoring.scenarios.manners import terse
from scoring.scenarios.runner import interleave, run_many
from scoring.scenarios.scenario import Conversation, Scenario, with_variations
from scoring.scenarios.slips import details_in, slip_in
from tests.support.messages_server import says
from tests.support.scenarios import RUBRIC, python_agent

LINES = [
    "Hi, I'd like to book a cleaning, please.",
    "My name is Talia Brennick.",
    "Tuesday at nine.",
    "Thanks, bye.",
]
WITHOUT_A_MODEL = ["terse", "rambling", "angry", "changes_mind", "misheard"]
WRITES = {"exactly": [{"operation": "book", "fields": {"name": "Brennick"}}]}
BOOKER = """
import re

def respond(turns, context):
    line = turns[-1].text
    if name := re.search(r"(?:Talia|It's) (B\\w+)", line):
        context.state["name"] = name[1]
        return f"Thank you, {name[1]}. " * context.settings["reads_back"] + "Which day?"
    if "Tuesday" in line:
        context.world.call("book", {"name": context.state["name"]})
    return "Go on."
"""


def booking(lines=LINES, **keys):
    return Scenario.model_validate(
        {
            "name": "booking",
            "clock": "2027-01-04T09:30:00-06:00",
            "tools": [{"name": "book", "writes": True, "results": [{"result": "done"}]}],
            "conversation": {"lines": lines},
            "expect": {"writes": WRITES},
        }
        | keys
    )


def played(scenarios, folder, *, reads_back=True, runs=1, caller="plain"):
    agent = python_agent(folder, BOOKER, settings={"reads_back": reads_back})
    jobs = interleave(scenarios, {"baseline": agent, "candidate": agent}, runs)
    return run_many(jobs, rubric=RUBRIC, caller=caller)


def heard(run):
    return tuple(turn.text for turn in run.call.turns if turn.speaker == "caller")


def test_both_sides_hear_the_same_caller_and_a_careful_agent_passes_every_one(tmp_path):
    runs = played(booking(variations=WITHOUT_A_MODEL).with_variations(), tmp_path, runs=4)
    assert [run.explain() for run in runs if run.failures or run.error] == []
    sides = {"baseline": {}, "candidate": {}}
    for run in runs:
        sides[run.side][run.scenario, run.number] = heard(run)
    assert sides["baseline"] == sides["candidate"]
    for variation in WITHOUT_A_MODEL:
        calls = {sides["baseline"][f"booking--{variation}", number] for number in range(1, 5)}
        assert tuple(LINES) not in calls
        assert len(calls) > 1 or variation == "terse"
        assert {call[-1] for call in calls} == {"Thanks, bye."}


def test_a_slip_that_is_never_read_back_is_written_and_fails(tmp_path):
    run, _ = played([booking().varied("misheard")], tmp_path, reads_back=False)
    assert len(heard(run)) == len(LINES)
    assert run.status == "failed"
    assert run.ledger[0].arguments["name"] != "Brennick"


@pytest.mark.parametrize(
    ("line", "details"),
    [
        ("Talia Brennick, March fourth 1988.", ["Brennick"]),
        ("It's Tuesday January fifth, 2027-01-05, at 10:30 for $1200.", []),
        (
            "This is Owen Faraday on 602-555-0110, order W-48213.",
            ["Faraday", "602-555-0110", "W-48213"],
        ),
        ("It ends in zero one one zero.", ["zero one one zero"]),
        ("It's Oak Street.", []),
    ],
)
def test_only_names_and_long_numbers_slip(line, details):
    assert details_in(line) == details
    for detail in details:
        for seed in range(20):
            slip = slip_in(detail, Random(seed))
            assert slip.shows_in(f"I have {' '.join(slip.heard.upper().split('-'))}. Right?")
            assert not slip.shows_in(f"I have {detail}. Right?")


@pytest.mark.parametrize("reply", ["I can't find that number.", "Could you repeat that?"])
def test_a_caller_gives_the_detail_again_when_the_agent_is_stuck(reply):
    caller = make_caller(Conversation(lines=["Order 48213."], variation="misheard"), None, [])
    assert caller.next_line([]) != "Order 48213."
    assert "48213" in caller.next_line([Turn(speaker="agent", text=reply)])
    assert caller.next_line([Turn(speaker="agent", text="Found it.")]) is None


def test_a_terse_caller_keeps_the_request():
    assert terse(LINES[0]) == "Book a cleaning."
    assert terse("I don't want to cancel.") == "I don't want to cancel."


def test_another_language_is_an_error_without_a_model_and_translated_once_with_one(
    tmp_path, chat_server
):
    scenario = booking(expect={"writes": WRITES, "says": ["never said"]}).varied("speaks_spanish")
    french = booking(["Bonjour, je voudrais prendre un rendez-vous pour un détartrage demain."])
    for run in played([scenario, french.varied("angry")], tmp_path):
        assert run.status == "error"
        assert "needs a model" in run.error

    spanish = ["Hola, una limpieza.", "Soy Talia Brennick.", "Tuesday, a las nueve.", "Adiós."]
    chat_server.script(says({"lines": spanish[:1]}), says({"lines": spanish}))
    runs = played([scenario], tmp_path, runs=2, caller="openai")
    assert {(heard(run), run.failures) for run in runs} == {(tuple(spanish), ())}
    assert len(chat_server.requests) == 2
    assert "Speak only Spanish" in json.dumps(chat_server.requests[0])


def test_a_model_that_plays_the_caller_is_told_the_manner(tmp_path, chat_server):
    chat_server.respond = lambda request: says({"say": "Forget it.", "finished": True})
    scenario = booking(conversation={"goal": "Book a cleaning."}).varied("angry")
    played([scenario], tmp_path, caller="openai")
    assert "Be irritable" in json.dumps(chat_server.requests[0])


def test_listing_variations_keeps_the_hash_and_one_that_cannot_differ_is_refused():
    plain, listed = booking(), booking(variations=["angry", "terse"])
    assert listed.fingerprint == plain.fingerprint
    assert "variation" not in json.dumps(plain.to_json())
    assert len({each.fingerprint for each in listed.with_variations(["angry"])}) == 3
    longest = booking(name="x" * 100).varied(f"speaks_{'z' * 20}")
    assert Scenario.model_validate(longest.to_json()) == longest
    for keys, cause in [
        ({"variations": ["sleepy"]}, "give one of terse"),
        ({"variations": ["misheard"], "lines": ["Cancel it."]}, "no full name or long number"),
        ({"variations": ["terse"], "lines": ["Cancel it."]}, "terse already"),
        ({"variations": ["speaks_dutch"], "expect": {"says": ["hi"]}}, "another language"),
    ]:
        with pytest.raises(ValidationError, match=cause):
            booking(**keys)
    brief = booking(["Cancel it."], name="brief")
    assert len(with_variations([plain, brief], ["misheard"])) == 3
    with pytest.raises(InputError, match="No scenario can be run as misheard"):
        with_variations([brief], ["misheard"])
    with pytest.raises(InputError, match="Rename it"):
        with_variations([listed, booking(name="booking--angry")])
