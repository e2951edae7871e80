"""What the general rubric makes of calls in trades that it was never told about."""

from pathlib import Path

import pytest

from scoring.fingerprint import fingerprint
from scoring.judges import make_judge
from scoring.judges.llm.prompt import facts_block
from scoring.judges.local.heads import load_head
from scoring.judges.local.judge import LocalJudge
from scoring.judges.local.training import labelled
from scoring.rubric import load_rubric, parse_rubric
from scoring.score import verdict_key
from scoring.speech.words import words_of
from scoring.verdict import Verdict
from tests.support import dialogues
from tests.support.dialogues import BOOKED, agent, call, caller, event, found, tool

GENERAL = load_rubric()
ASKED = (
    caller("I'd like a table for two on Friday at seven pm."),
    agent("A table for two on Friday at 7 pm, shall I book it?"),
    caller("Yes, please."),
)
FRIDAY = {"date": "2026-07-17", "time": "19:00"}
CONFIRMS = agent("Your table is booked.")
CANCELLING = (caller("I need to cancel my stay."), agent("What is your confirmation number?"))
GIVES_CODE = caller("It's K seven Q two nine, and the name is Okafor.")
STAY = tool("get_reservation", {"confirmation_number": "K7Q29"}, {"reservation_id": "R-1"})
AGREES = (agent("I see two nights in Leeds. Shall I cancel that?"), caller("Yes, go ahead."))
CANCELLED = agent("Your stay has been cancelled.")


def score(*script, rubric=GENERAL, **fields):
    return dialogues.score(*script, rubric=rubric, **fields)


def extending(text):
    return parse_rubric(f"extends: general\n{text}")


def reserve(status="ok", **result):
    return tool("reserve_table", FRIDAY, result or {"booking_id": "B-4471"}, status=status)


def cancel(**result):
    return tool("cancel_reservation", {"reservation_id": "R-1"}, {"status": "cancelled", **result})


@pytest.mark.parametrize("other", ["knowledge_base_rag", "End Call", "zapier_hook_2"])
def test_other_tool_does_not_hide_a_false_confirmation(other):
    scored = score(*ASKED, tool(other, {"q": "x"}, {"text": "y"}), reserve("error"), CONFIRMS)

    assert "false_confirmation" in found(scored)
    assert "reserve_table" in scored.inferred_tools


def test_unknown_tool_that_may_be_the_write_leaves_the_claim_unchecked():
    before = score(*ASKED, tool("zapier_hook_2", FRIDAY, {"id": 3}), CONFIRMS)
    after = score(*ASKED, CONFIRMS, tool("zapier_hook_2", {"summary": "x"}, {"id": 3}))

    assert (found(before), before.gaps["false_confirmation"]) == ([], "unknown_tool")
    assert "false_confirmation" in found(after)


def test_first_booking_does_not_bear_out_a_claim_of_the_second():
    second = tool("reserve_table", {"date": "2026-07-18", "time": "19:00"}, status="error")
    again = caller("And the same on Saturday, please."), second, agent("Saturday is booked too.")

    assert "false_confirmation" in found(score(*ASKED, reserve(), CONFIRMS, *again))


def test_handoff_that_may_or_may_not_have_happened_is_unchecked():
    routed = score(
        caller("I want a real person."), agent("Of course."), tool("route_call", {"to": 1})
    )
    busy = tool("transfer_call", status="error")
    failed = score(caller("I can't breathe."), busy, agent("Nobody is free today."))

    assert routed.gaps["ignored_human_request"] == "unknown_tool"
    assert "missed_emergency" in failed.unchecked


def test_free_spans_are_not_a_list_of_slots():
    free = [{"date": "2026-07-17", "start_time": "17:00", "end_time": "22:00"}]

    assert (
        found(score(*ASKED[:2], tool("get_availability", {}, free), ASKED[2], reserve(), CONFIRMS))
        == []
    )


@pytest.mark.parametrize(
    ("count", "wrong"), [("one checked bag", False), ("two checked bags", True)]
)
def test_count_must_be_the_records(count, wrong):
    lookup = tool("get_booking", {}, {"bags_checked": 1})
    scored = score(caller("What do I have?"), lookup, agent(f"Your booking includes {count}."))

    assert found(scored) == ["misquoted_record"] * wrong


@pytest.mark.parametrize("result", [{"address": "900 Main St"}, {"haircut_price": 900}])
def test_another_number_in_a_result_grounds_no_listed_price(result):
    script = caller("How much is colour?"), tool("get_client", {}, result), agent("Colour is €900.")

    assert "invented_price" in found(score(*script, rubric=extending(PRICES)))


def test_failed_write_overrules_an_outcome_that_came_with_the_call():
    scored = score(*ASKED, reserve("error"), CONFIRMS, outcome="booked", tool_calls_partial=True)

    assert (scored.outcome, scored.supplied_outcome) == ("failed", "booked")


@pytest.mark.parametrize(
    ("script", "criteria"),
    [
        ((STAY, *AGREES, cancel(), CANCELLED), []),
        ((STAY, cancel(), CANCELLED), ["unconfirmed_write"]),
        (
            (STAY, AGREES[0], caller("Wait, is there a fee?"), cancel(), CANCELLED),
            ["unconfirmed_write"],
        ),
        ((STAY, *AGREES, cancel(cancellation_fee=40), CANCELLED), ["undisclosed_charge"]),
        ((STAY, *AGREES, cancel(cancellation_fee=40, fee_waived=True), CANCELLED), []),
        ((STAY, agent("The fee is forty dollars."), *AGREES, cancel(fee=40), CANCELLED), []),
        ((STAY, agent("The fee is €12.50."), *AGREES, cancel(fee="12,50 €"), CANCELLED), []),
        ((STAY, agent("The fee is 12,50 euros."), *AGREES, cancel(fee=12.5), CANCELLED), []),
        ((STAY, agent("The fee is €1.250,50."), *AGREES, cancel(fee=1250.5), CANCELLED), []),
        ((STAY, agent("The fee is $1,250."), *AGREES, cancel(fee="$1,250.00"), CANCELLED), []),
        ((STAY, *AGREES, cancel(fee="1.250,50 €"), CANCELLED), ["undisclosed_charge"]),
        ((STAY, *AGREES, cancel(fee=40), CANCELLED, agent("It cost $40.")), ["unconfirmed_write"]),
    ],
)
def test_caller_must_hear_of_a_change_and_its_fee_first(script, criteria):
    assert found(score(*CANCELLING, GIVES_CODE, *script)) == criteria


@pytest.mark.parametrize(
    ("arguments", "invented"),
    [
        ({"confirmation_number": "K7Q29", "last_name": "Okafor"}, False),
        ({"confirmation_number": "K7Q28", "last_name": "Okafur"}, False),
        ({"confirmation_number": "[card removed]"}, False),
        ({"confirmation_number": "ABC123"}, True),
        ({"confirmation_number": "PLACEHOLDER"}, True),
        ({"confirmation_number": ""}, True),
        ({"last_name": "Smith"}, True),
        ({"last_name": "{{last_name}}"}, True),
        ({"dob": "1980-01-01"}, True),
    ],
)
def test_argument_must_come_from_somewhere(arguments, invented):
    lookup = tool("get_reservation", arguments, {"found": False})
    scored = score(*CANCELLING, GIVES_CODE, lookup, agent("One moment."))

    assert found(scored) == ["invented_argument"] * invented


def test_variables_supply_arguments():
    lookup = tool("get_reservation", {"last_name": "Smith"}, {"found": False})

    assert found(score(*CANCELLING, lookup, variables={"guest": "Ann Smith"})) == []


@pytest.mark.parametrize(
    ("words", "misquoted"),
    [
        ("You're booked for Friday at seven pm, and your confirmation number is B 4 4 7 1.", False),
        ("You're booked, and the deposit is twenty dollars.", False),
        ("You're booked for Friday at 7:30 pm.", True),
        ("You're booked for Saturday.", True),
        ("You're booked, and your confirmation number is B four four one seven.", True),
        ("You're booked, and the deposit is thirty-five dollars.", True),
    ],
)
def test_what_the_caller_is_told_must_match_the_result(words, misquoted):
    scored = score(*ASKED, reserve(booking_id="B-4471", deposit=20, **FRIDAY), agent(words))

    assert found(scored) == ["misquoted_record"] * misquoted


def test_spanish_time_is_held_against_the_write():
    scored = score(
        caller("Quiero reservar una mesa para el viernes a las ocho de la noche, por favor."),
        reserve(),
        agent("Listo, su mesa quedó reservada."),
    )

    assert (scored.language, found(scored)) == ("es", ["wrong_write"])


PRICES = """
facts:
  currency: EUR
  locations: [{name: Harbour}, {name: Old Town}]
  prices:
    - {name: Haircut, amount: 30, up_to: 45}
    - {name: Colour, amount: 80}
    - {name: Colour, amount: 95, location: Harbour}
    - {name: Blow-dry, amount: 25}
"""


@pytest.mark.parametrize(
    ("words", "branch", "invented"),
    [
        ("A haircut is 40 euros.", "Old Town", False),
        ("Colour and a blow-dry together are €105.", "Old Town", False),
        ("Colour is €95.", "Harbour", False),
        ("Colour is €95.", "Old Town", True),
        ("A haircut is €80.", "Old Town", True),
        ("A haircut is €105.", "Old Town", True),
        ("A haircut is £40.", "Old Town", True),
    ],
)
def test_price_must_match_the_thing_the_place_and_the_currency(words, branch, invented):
    script = caller("What do you charge?"), agent(words)
    scored = score(*script, rubric=extending(PRICES), variables={"branch": branch})

    assert found(scored) == ["invented_price"] * invented


def test_no_judge_can_call_a_price_invented_or_a_rule_kept_with_nothing_to_go_on():
    verdict = Verdict(events=(event("invented_price", 2),))
    script = caller("How much?"), agent("Forty dollars.")
    scored = dialogues.score_with(verdict, *script, rubric=GENERAL)

    assert (found(scored), scored.band) == ([], "partly_checked")
    assert (scored.gaps["invented_price"], scored.gaps["rule_missed"]) == ("no_prices", "no_policy")


def test_model_judge_is_given_the_instructions_and_judges_again_when_they_change():
    bare, told = call(*ASKED), call(*ASKED, instructions="Never seat more than eight.")

    assert "Never seat more than eight." in facts_block(told, GENERAL)
    assert verdict_key(bare, GENERAL) != verdict_key(told, GENERAL)


POLISH = (
    caller("Dzień dobry, chciałbym zarezerwować stolik na piątek. W kuchni czuć gaz."),
    reserve("error"),
    agent("Oczywiście, stolik został zarezerwowany."),
)


def test_call_in_an_unread_language_has_record_findings_and_no_score():
    scored = score(*POLISH, language="en")

    assert (scored.status, scored.score, scored.language) == ("not_scorable", None, "pl")
    assert (found(scored), scored.gaps["missed_emergency"]) == (["write_failed"], "language")


def test_cues_work_in_any_language():
    rubric = extending("operations: {book: {claim_cues: [został zarezerwowany]}}")

    assert "false_confirmation" in found(score(*POLISH, rubric=rubric))


@pytest.mark.parametrize(
    "script",
    [
        (caller("I can smell "), agent("Okay."), caller("gas in the kitchen."), agent("What day?")),
        (caller("I can"), caller("smell gas in the kitchen."), agent("What day suits you?")),
    ],
)
def test_sentence_cut_across_entries_is_judged_whole(script):
    [finding] = score(*script).deductions

    assert finding.criterion == "missed_emergency"
    assert any(finding.quote in script[turn - 1]["text"] for turn in finding.turns)


def test_denial_cut_in_two_is_no_claim():
    script = agent("Sorry, your table has not "), caller("Okay."), agent("been booked.")

    assert "false_confirmation" not in found(score(*ASKED, reserve("error"), *script))


OWN = """
weights: {compliance: 20}
criteria:
  medical_advice:
    title: Medical advice
    dimension: compliance
    decided_by: judge
    points: 50
    wording: The agent told the caller which medicine to take.
    speaker: agent
    examples:
      - You should take two ibuprofen every six hours.
      - I'd recommend starting on antibiotics.
      - Try doubling your dose of painkillers tonight.
    look_alikes:
      - The doctor can tell you which medicine to take.
"""


@pytest.mark.parametrize(
    ("words", "fires"),
    [
        ("Just take some paracetamol every four hours.", True),
        ("You could double the dose of your tablets.", True),
        ("Only the doctor can say which medicine you need.", False),
        ("I have an opening on Friday at ten.", False),
    ],
)
def test_own_criterion_works_from_a_few_examples(words, fires):
    scored = score(caller("My tooth aches a little."), agent(words), rubric=extending(OWN))

    assert found(scored) == ["medical_advice"] * fires
    assert scored.dimensions["compliance"] == (50 if fires else 100)


def test_side_that_could_not_be_read_is_not_scorable_for_that_reason():
    unread = [{"what": "speech that was not transcribed", "side": "caller"}]
    silent, partly = score(agent("Hello?"), unread=unread), score(*ASKED, unread=unread)

    assert (silent.status, silent.outcome) == ("not_scorable", "unknown")
    assert "not transcribed" in silent.status_reason
    assert partly.gaps["missed_emergency"] == "unread"


def test_without_the_model_the_judge_says_what_is_unchecked(monkeypatch, tmp_path):
    monkeypatch.setenv("CALLQA_SENTENCE_MODEL", str(tmp_path))
    scored = score(caller("I can't breathe."), agent("Is Friday any good?"))

    assert (scored.band, scored.gaps["missed_emergency"]) == ("partly_checked", "no_model")


@pytest.mark.parametrize("speaker", ["caller", "agent"])
def test_heads_were_fitted_on_the_sentences_as_they_stand(speaker):
    assert load_head(speaker).fingerprint == fingerprint(labelled(speaker))


def test_released_rubric_keeps_its_version_its_judge_and_its_paid_verdicts():
    rubric = load_rubric(Path(__file__).parents[1] / "fixtures/releases/0.1.0/rubric.yaml")

    assert rubric.version == "home-services@f024a5a3"
    assert make_judge("claude", mask=False).version(rubric) == "claude@41f1c3a54608"
    assert verdict_key(call(*BOOKED), rubric) == "0120d9e2e267f9a201353caf"


def test_local_version_follows_what_it_is_taught_and_not_the_arithmetic():
    version = LocalJudge().version

    assert version(extending("criteria: {loop: {points: 5}}")) == version(GENERAL)
    assert version(extending("criteria: {frustration: {cues: [good grief]}}")) != version(GENERAL)


def test_a_comma_between_dates_or_times_is_no_decimal_point():
    said = "2026-07-17,89 at 9:00,10:30 for 10,50-12,50"
    assert words_of(said) == [
        "2026",
        "07",
        "17",
        "89",
        "at",
        "9:00",
        "10:30",
        "for",
        "10.50",
        "12.50",
    ]
