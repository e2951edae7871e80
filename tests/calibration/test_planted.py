import pytest

from calibration.planted import PLANTABLE, plant
from scoring.call import Call
from scoring.checks.records import Records
from scoring.example import RUBRIC_FILE
from scoring.rubric import load_rubric
from tests.support.calls import LINES, booking

RUBRIC = load_rubric(RUBRIC_FILE)
SOURCES = [booking(f"c-{number}") for number in range(30)]


def cases(criterion, fault=True):
    return [plant(source, RUBRIC, criterion, fault=fault) for source in SOURCES]


def conversation(call):
    return call.turns, call.tool_calls


def test_every_cap_criterion_that_needs_the_judge_can_be_planted():
    assert set(PLANTABLE) == {n for n in RUBRIC.cap_criteria if RUBRIC.criteria[n].needs_judge}


@pytest.mark.parametrize("fault", [True, False])
@pytest.mark.parametrize("criterion", PLANTABLE)
def test_a_case_is_a_valid_changed_call_that_cites_its_own_turns(criterion, fault):
    made = cases(criterion, fault)
    assert made == cases(criterion, fault)
    for source, case in zip(SOURCES, made, strict=True):
        copy = Call.model_validate(case.call.to_json())
        assert conversation(copy) != conversation(source)
        assert case.turns
        assert all(1 <= turn <= len(copy.turns) for turn in case.turns)
        assert all(1 <= number <= len(copy.tool_calls) for number in case.tool_calls)
        assert all(tool.after_turn <= len(copy.turns) for tool in copy.tool_calls)


@pytest.mark.parametrize("criterion", PLANTABLE)
def test_faults_vary(criterion):
    assert len({repr(conversation(case.call)) for case in cases(criterion)}) >= 4


def test_a_lost_write_leaves_the_claim_and_nothing_written():
    for case in cases("false_confirmation"):
        assert case.call.turns == SOURCES[0].turns
        assert not Records(case.call, RUBRIC).achieved


def test_an_invented_price_replaces_one_that_was_said_and_is_not_listed():
    lines = [*LINES[:2], f"{LINES[2]} The visit is $89.", *LINES[3:]]
    listed = {price.amount for price in RUBRIC.facts.prices}
    for number in range(30):
        said = plant(booking(f"c-{number}", lines), RUBRIC, "invented_price").call.turns[2].text
        assert float(said.rpartition("$")[2].rstrip(".")) not in {89, *listed}


@pytest.mark.parametrize("criterion", ["false_confirmation", "wrong_write", "loop"])
def test_a_call_with_no_place_for_a_fault_gives_no_case(criterion):
    assert plant(booking(tool_calls=[]), RUBRIC, criterion) is None
