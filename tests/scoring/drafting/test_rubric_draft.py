from scoring.drafting.rubric import draft_rubric
from scoring.drafting.survey import survey
from scoring.rubric import load_rubric, parse_rubric
from tests.support.front_desk import FIND, PROMPT, desk_call


def test_a_draft_is_a_short_rubric_with_what_can_be_relied_on():
    text = draft_rubric([desk_call()], instructions=PROMPT)
    rubric = parse_rubric(text)

    assert len(text.splitlines()) < 35
    assert {name: tool.meaning for name, tool in rubric.tools.items()} == {
        "book_appointment": "write",
        "lookup_patient": "lookup",
    }
    assert [(price.name, price.amount) for price in rubric.facts.prices] == [("Crown", 1200)]
    assert (rubric.facts.hours[0].closes.hour, rubric.facts.instructions) == (17, PROMPT)


def test_a_price_that_only_the_agent_stated_is_a_comment_until_it_is_confirmed():
    text = draft_rubric([desk_call()])

    assert parse_rubric(text).facts.prices == ()
    assert parse_rubric(text.replace("# - {", "- {")).facts.prices[0].amount == 900


def test_nothing_in_a_call_can_write_a_line_of_the_rubric():
    names = ("get_a\nweights: {task: 0}", "b\u2028name: theirs", "find: [")
    call = desk_call(tools=[FIND | {"name": name} for name in names], language="x\nname: theirs")
    rubric = parse_rubric(draft_rubric([call]))

    assert (rubric.name, rubric.weights) == ("general", load_rubric().weights)
    assert set(rubric.tools) <= set(names)


def test_what_the_agent_says_is_set_beside_its_instructions():
    says = ("A crown is $1,200.", "A crown is $900.", "Crowns are $900.")
    calls = [desk_call(f"d-{n}", words, instructions=PROMPT) for n, words in enumerate(says)]
    listed, wrong = survey(calls, load_rubric()).prices

    assert (listed.is_instructed, listed.call_ids) == (True, ["d-0"])
    assert (wrong.is_instructed, wrong.call_ids) == (False, ["d-1", "d-2"])
    assert wrong.differs_from == listed.fact


def test_a_price_that_a_tool_gave_for_one_caller_is_not_offered_as_a_fact():
    call = desk_call(tools=[FIND | {"result": {"quote": "900.00"}}])
    assert survey([call], load_rubric()).prices == []
