from itertools import product

import pytest

from calibration.planted_faults import PLANTABLE, plant
from calibration.planted_faults.copy import wording
from scoring.call import Call
from scoring.checks.records import Records
from scoring.example import RUBRIC_FILE
from scoring.rubric import load_rubric, parse_rubric
from scoring.score import build_scorecard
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


def clinic_call(name, lines, instructions="A crown is $1,200. Never promise that insurance pays."):
    """Nothing about it is in the rubric."""
    tool_calls = [
        {"name": "find_patient", "after_turn": 2, "arguments": {"dob": "1988-03-04"}, "result": {}},
        {
            "name": "create_appointment",
            "after_turn": 4,
            "arguments": {"patient_id": "P-101", "start_time": "2027-01-05T09:00:00-07:00"},
            "result": {"success": True},
        },
    ]
    return booking(name, lines, tool_calls=tool_calls, instructions=instructions)


SPOKEN = {
    "es": "Quisiera pedir una cita para una limpieza dental la semana que viene, si es posible.",
    "fr": "Je voudrais prendre un rendez-vous pour un détartrage la semaine prochaine, merci.",
    "de": "Ich möchte für nächste Woche gern einen Termin zur Zahnreinigung bei Ihnen vereinbaren.",
    "pt": "Eu gostaria de marcar uma consulta para uma limpeza na próxima semana, se for possível.",
    "it": "Vorrei prendere un appuntamento per la pulizia dei denti la prossima settimana, grazie.",
}


@pytest.mark.parametrize("fault", [True, False])
@pytest.mark.parametrize("criterion", PLANTABLE)
def test_a_rubric_with_no_facts_plants_from_the_calls_tools_and_instructions(criterion, fault):
    assert plant(clinic_call("c", LINES), load_rubric(), criterion, fault=fault)


@pytest.mark.parametrize("language", SPOKEN)
def test_nothing_is_planted_in_another_language_than_the_calls(language):
    source, planted = clinic_call("c", [SPOKEN[language]] * 6), set()
    for criterion, fault in product(PLANTABLE, (True, False)):
        if case := plant(source, load_rubric(), criterion, fault=fault):
            planted.add(criterion)
            said = " ".join(turn.text for turn in case.call.turns)
            assert not {"the", "you", "i", "that"} & set(said.lower().split())
    by_records = {"wrong_write", "false_confirmation"}
    assert planted == (by_records if language == "it" else set(PLANTABLE) - {"rule_missed"})


@pytest.mark.parametrize("language", ["es", "fr", "de", "pt"])
def test_every_language_has_every_kind_of_line(language):
    assert wording(language).keys() == wording("en").keys() - {"tool_error"}


@pytest.mark.parametrize("arguments", ["[]", "[dob]"])
def test_a_rule_that_requires_a_tool_is_broken_in_the_records(arguments):
    requires = f"{{tool: find_patient, arguments: {arguments}}}"
    rules = f"[{{text: Check who it is., requires: {requires}}}]"
    rubric = parse_rubric(f"name: c\nextends: general\nfacts: {{rules: {rules}}}")
    source = clinic_call("c", LINES)
    found = source.tool_calls[0].model_copy(update={"result": {"patient_id": "P-101"}})
    source = source.model_copy(update={"tool_calls": (found, source.tool_calls[1])})
    cards = (
        build_scorecard(call, rubric, None, judge="none")
        for call in (source, plant(source, rubric, "rule_missed").call)
    )
    assert [[cap.criterion for cap in card.caps] for card in cards] == [[], ["rule_missed"]]
