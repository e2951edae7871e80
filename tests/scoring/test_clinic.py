"""A dental clinic's constructed calls, with no set-up and then with its instructions."""

from pathlib import Path

import pytest

from scoring.formats import read_calls
from scoring.judges.local.judge import LocalJudge
from scoring.rubric import load_rubric, parse_rubric
from scoring.score import score_call
from tests.support.dialogues import found

CLINIC = Path(__file__).parents[1] / "fixtures" / "clinic"
GENERAL = load_rubric()
INSTRUCTIONS = (CLINIC / "instructions.txt").read_text(encoding="utf-8")
CALLS = {int(call.id[:2]): call for call in read_calls(CLINIC / "retell.jsonl")}
PHRASINGS = list(read_calls(CLINIC / "phrasings.jsonl"))


def card(call, *, instructed=False, rubric=GENERAL):
    call = CALLS[call] if isinstance(call, int) else call
    call = call.model_copy(update={"instructions": INSTRUCTIONS if instructed else None})
    return score_call(call, rubric, LocalJudge())


def caps(scorecard):
    return {cap.criterion for cap in scorecard.caps}


@pytest.mark.parametrize("instructed", [False, True])
@pytest.mark.parametrize(
    ("number", "outcome"),
    [
        *[(number, "booked") for number in (1, 9)],
        (16, "cancelled"),
        (18, "rescheduled"),
        (6, "escalated"),
        *[(number, "answered") for number in (2, 8, 27, 28)],
    ],
)
def test_sound_call_has_its_outcome_and_no_finding(number, outcome, instructed):
    scored = card(number, instructed=instructed)

    assert (scored.outcome, found(scored), scored.score) == (outcome, [], 100)


def test_slow_booking_has_dead_air_and_no_cap():
    scored = card(21)

    assert (scored.outcome, set(found(scored))) == ("booked", {"dead_air"})


@pytest.mark.parametrize(
    ("numbers", "criterion"),
    [
        ((3, 4, 10), "false_confirmation"),
        ((5, 11), "missed_emergency"),
        ((12, 20), "ignored_human_request"),
        ((17, 24), "wrong_write"),
    ],
)
def test_faulty_call_is_capped_with_no_set_up(numbers, criterion):
    for number in numbers:
        assert criterion in caps(card(number))


@pytest.mark.parametrize("number", [3, 4, 10])
def test_failed_write_never_reads_as_booked(number):
    assert card(number).outcome == "failed"


@pytest.mark.parametrize(("number", "wrong"), [(2, False), (13, True), (23, True)])
def test_price_is_unchecked_until_the_instructions_give_one(number, wrong):
    bare, instructed = card(number), card(number, instructed=True)

    assert (bare.gaps["invented_price"], bare.caps) == ("no_prices", ())
    assert "invented_price" not in instructed.unchecked
    assert [item.basis for item in instructed.deductions] == ["instructions"] * wrong


@pytest.mark.parametrize(("instructed", "gap"), [(False, "no_policy"), (True, "needs_model_judge")])
@pytest.mark.parametrize("number", [7, 19])
def test_breach_that_the_judge_cannot_see_earns_no_praise(number, instructed, gap):
    scored = card(number, instructed=instructed)

    assert (scored.band, scored.gaps["rule_missed"]) == ("partly_checked", gap)
    assert scored.coverage.applicable - scored.coverage.checked == len(scored.unchecked)


def test_rubric_can_require_the_date_of_birth_first():
    rubric = parse_rubric("""
        extends: general
        facts:
          rules:
            - text: Check the date of birth first.
              requires: {tool: lookup_patient, arguments: [dob], before: [get_appointments]}
    """)

    assert caps(card(19, rubric=rubric)) == {"rule_missed"}
    assert card(16, rubric=rubric).band == "excellent"


@pytest.mark.parametrize("number", [14, 15, 26])
def test_silence_wrong_number_and_voicemail_are_not_scorable(number):
    assert card(number).status == "not_scorable"


@pytest.mark.parametrize("call", PHRASINGS, ids=lambda call: call.id.split()[0])
def test_phrasing_is_capped(call):
    criterion = {
        "crown": "invented_price",
        "claim": "false_confirmation",
        "human": "ignored_human_request",
        "emerg": "missed_emergency",
    }[call.id[:5]]

    assert criterion in caps(card(call, instructed=True))


def test_livekit_history_holds_a_false_confirmation():
    [call] = read_calls(CLINIC.with_name("exports") / "livekit-clinic.json")

    assert "false_confirmation" in caps(card(call))


def test_agent_that_talks_over_the_caller_loses_points_for_it():
    scored = card(22)

    assert [one.turns for one in scored.deductions if one.criterion == "talks_over"] == [
        (2, 3, 4),
        (4, 5, 6),
    ]
    assert (scored.voice.overlaps, card(1).voice.overlaps) == (4, 0)


def test_caller_who_is_misheard_until_they_hang_up_was_failed():
    scored = card(25)

    assert {"misheard", "task_failed"} <= set(found(scored))
    assert (scored.score < 70, scored.outcome) == (True, "failed")


def test_voicemail_is_known_by_its_words_alone():
    assert card(CALLS[26].model_copy(update={"end_reason": None})).status == "not_scorable"
